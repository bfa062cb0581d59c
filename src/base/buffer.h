/* Growable bytes, always followed by KF_SLACK. Start from {}.
 * A buffer remembers running out of memory, so a run of appends needs one kf_buffer_check at its end. */
#ifndef KF_BASE_BUFFER_H
#define KF_BASE_BUFFER_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} kf_buffer;

bool kf_buffer_grow(kf_buffer *buffer, size_t more);

/* Where `more` bytes can be written, or null. Follow with kf_buffer_end_at. */
static inline char *kf_buffer_room(kf_buffer *buffer, size_t more) {
    if (KF_UNLIKELY(more >= buffer->capacity - buffer->size) && !kf_buffer_grow(buffer, more))
        return nullptr;
    return buffer->data + buffer->size;
}

static inline void kf_buffer_end_at(kf_buffer *buffer, const void *end) {
    buffer->size = (size_t)((const char *)end - buffer->data);
}

static inline void kf_buffer_add(kf_buffer *buffer, const void *bytes, size_t size) {
    char *out = kf_buffer_room(buffer, size);
    if (out && size) {
        memcpy(out, bytes, size);
        buffer->size += size;
    }
}

static inline void kf_buffer_add_text(kf_buffer *buffer, kf_text text) {
    kf_buffer_add(buffer, text.data, text.size);
}

static inline void kf_buffer_add_byte(kf_buffer *buffer, char byte) {
    kf_buffer_add(buffer, &byte, 1);
}

static inline kf_text kf_buffer_text(const kf_buffer *buffer) {
    return (kf_text){buffer->data ? buffer->data : "", buffer->size};
}

static inline bool kf_buffer_check(const kf_buffer *buffer, kf_error *error) {
    return !buffer->failed || kf_out_of_memory(error);
}

/* These leave a NUL after the end. */
KF_PRINTF(2) void kf_buffer_printf(kf_buffer *buffer, const char *format, ...);
void kf_buffer_printf_list(kf_buffer *buffer, const char *format, va_list arguments);
/* Gives back the room that is not in use, if it can. */
void kf_buffer_shrink(kf_buffer *buffer);
void kf_buffer_release(kf_buffer *buffer);

#endif
