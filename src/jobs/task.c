/* The calls that a job's callbacks make. */
#include "jobs/task.h"

#include "base/limits.h"
#include "jobs/keys.h"
#include "types/ordered.h"

void *kf_task_context(const kf_task *task) {
    return task->job->context;
}

void **kf_task_state(kf_task *task) {
    return &task->state;
}

bool kf_task_fail(kf_task *task, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    kf_error_set_list(&task->error, KF_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

static uint8_t *begin_field(kf_task *task, int tag, kf_direction direction, size_t most) {
    uint8_t *out = (uint8_t *)kf_buffer_room(&task->key, 1 + most);
    if (!out)
        return nullptr;
    *out = (uint8_t)(tag + (direction == KF_DESCENDING));
    return out + 1;
}

static void end_field(kf_task *task, uint8_t *start, const uint8_t *end) {
    if (start[-1] & 1)
        kf_invert(start, end);
    kf_buffer_end_at(&task->key, end);
}

void kf_key_add_integer(kf_task *task, int64_t value, kf_direction direction) {
    uint8_t *out = begin_field(task, KF_TAG_INTEGER, direction, KF_ORDERED_MOST);
    if (out)
        end_field(task, out, kf_put_integer(out, value));
}

void kf_key_add_decimal(kf_task *task, kf_decimal value, kf_direction direction) {
    uint8_t *out = begin_field(task, KF_TAG_DECIMAL, direction, 2 * (size_t)KF_ORDERED_MOST);
    if (out)
        end_field(task, out, kf_put_ordered_decimal(out, value));
}

void kf_key_add_time(kf_task *task, kf_time value, kf_direction direction) {
    uint8_t *out = begin_field(task, KF_TAG_TIME, direction, KF_ORDERED_MOST);
    if (out)
        end_field(task, out, kf_put_ordered_time(out, value));
}

void kf_key_add_text(kf_task *task, kf_text value, kf_direction direction) {
    task->key_text += value.size;
    uint8_t *out = task->key_text > KF_MAX_KEY
                       ? nullptr
                       : begin_field(task, KF_TAG_TEXT, direction, kf_ordered_text_most(value.size));
    if (out)
        end_field(task, out, kf_put_ordered_text(out, value));
}

void kf_key_mark_group(kf_task *task) {
    kf_buffer_add_byte(&task->key, KF_TAG_MARK);
}

/* With a combiner, equal keys must stay equal, so the tail is bare. */
bool kf_emit(kf_task *task, kf_text value) {
    kf_sorter *sorter = task->mapping.sorter;
    kf_text key = kf_buffer_text(&task->key);
    bool is_too_long = task->key_text > KF_MAX_KEY || key.size > 4 * (size_t)KF_MAX_KEY;
    task->key.size = task->key_text = 0;
    if (!sorter)
        return kf_fail(&task->error, "kf_emit is for setup, map and cleanup");
    if (is_too_long)
        return kf_refuse_long_key(&task->error);
    if (value.size > KF_MAX_RECORD)
        return kf_refuse_large_record(&task->error);
    uint8_t *out = kf_buffer_check(&task->key, &task->error)
                       ? kf_sorter_begin(sorter, key.size + KF_ORDERED_MOST + value.size, &task->error)
                       : nullptr;
    if (!out)
        return false;
    uint8_t *tail = key.size ? kf_copy_short(out, key.data, key.size) : out;
    *tail = KF_TAG_END;
    out = task->job->combine
              ? tail + 1
              : kf_put_integer(kf_put_integer(tail + 1, (int64_t)task->position), (int64_t)task->emitted++);
    *out = (uint8_t)(out + 1 - tail);
    return kf_sorter_end(sorter, out + 1, value.size ? mempcpy(out + 1, value.data, value.size) : out + 1,
                         &task->error);
}

/* Moves past the tag, and gives what to flip the field's bytes by. */
KF_INLINE bool enter_field(kf_key *key, int tag, uint64_t *flip) {
    while (key->at < key->end && *key->at == KF_TAG_MARK)
        key->at++;
    if (KF_UNLIKELY(key->at >= key->end || (*key->at & ~1) != tag)) {
        key->at = key->end;
        return false;
    }
    *flip = 0 - (uint64_t)(*key->at++ & 1);
    return true;
}

int64_t kf_key_next_integer(kf_key *key) {
    uint64_t flip;
    return enter_field(key, KF_TAG_INTEGER, &flip) ? kf_get_flipped_integer(&key->at, flip) : 0;
}

kf_decimal kf_key_next_decimal(kf_key *key) {
    uint64_t flip;
    return enter_field(key, KF_TAG_DECIMAL, &flip) ? kf_get_ordered_decimal(&key->at, flip) : (kf_decimal){};
}

kf_time kf_key_next_time(kf_key *key) {
    uint64_t flip;
    return enter_field(key, KF_TAG_TIME, &flip) ? kf_get_ordered_time(&key->at, flip) : (kf_time){};
}

size_t kf_key_next_text(kf_key *key, char *out, size_t size) {
    uint64_t flip;
    return enter_field(key, KF_TAG_TEXT, &flip) ? kf_get_ordered_text(&key->at, flip, out, size) : 0;
}

size_t kf_key_group_size(kf_text key) {
    kf_key rest = kf_key_of(key);
    while (*rest.at > KF_TAG_MARK) {
        int tag = *rest.at & ~1;
        if (tag == KF_TAG_INTEGER)
            (void)kf_key_next_integer(&rest);
        else if (tag == KF_TAG_DECIMAL)
            (void)kf_key_next_decimal(&rest);
        else if (tag == KF_TAG_TIME)
            (void)kf_key_next_time(&rest);
        else
            (void)kf_key_next_text(&rest, nullptr, 0);
    }
    return (size_t)((const char *)rest.at + 1 - key.data);
}

bool kf_combined(kf_task *task, kf_text value) {
    task->combined.size = 0;
    if (value.size > KF_MAX_RECORD)
        return kf_refuse_large_record(&task->error);
    kf_buffer_add_text(&task->combined, value);
    return kf_buffer_check(&task->combined, &task->error);
}

static bool can_write(kf_task *task) {
    return task->outlet || kf_fail(&task->error, "kf_write and kf_printf are for reduce");
}

static bool end_write(kf_task *task) {
    return !task->error.status && kf_buffer_check(&task->outlet->rows.bytes, &task->error) &&
           kf_outlet_poll(task->outlet, &task->error);
}

bool kf_write(kf_task *task, kf_text bytes) {
    if (!can_write(task))
        return false;
    kf_buffer_add_text(&task->outlet->rows.bytes, bytes);
    return end_write(task);
}

bool kf_printf(kf_task *task, const char *format, ...) {
    if (!can_write(task))
        return false;
    va_list arguments;
    va_start(arguments, format);
    kf_buffer_printf_list(&task->outlet->rows.bytes, format, arguments);
    va_end(arguments);
    return end_write(task);
}
