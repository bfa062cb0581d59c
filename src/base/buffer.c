#include "base/buffer.h"

#include "base/limits.h"
#include "base/memory.h"

#include <stdio.h>

bool kf_buffer_grow(kf_buffer *buffer, size_t more) {
    size_t capacity = KF_MAX(buffer->size + more + 64, buffer->capacity * 2);
    char *data = buffer->failed ? nullptr : kf_reallocate(buffer->data, capacity + KF_SLACK);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void kf_buffer_printf_list(kf_buffer *buffer, const char *format, va_list arguments) {
    for (size_t needed = 0; kf_buffer_room(buffer, needed);) {
        size_t room = buffer->capacity - buffer->size;
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(buffer->data + buffer->size, room, format, copy);
        va_end(copy);
        buffer->failed |= length < 0;
        needed = length < 0 ? 0 : (size_t)length;
        if (needed < room) {
            buffer->size += needed;
            return;
        }
    }
}

void kf_buffer_printf(kf_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    kf_buffer_printf_list(buffer, format, arguments);
    va_end(arguments);
}

void kf_buffer_shrink(kf_buffer *buffer) {
    char *data = buffer->data ? kf_reallocate(buffer->data, buffer->size + 1 + KF_SLACK) : nullptr;
    if (data) {
        buffer->data = data;
        buffer->capacity = buffer->size + 1;
    }
}

void kf_buffer_release(kf_buffer *buffer) {
    kf_free(buffer->data);
    *buffer = (kf_buffer){};
}
