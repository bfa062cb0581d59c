/* Reads the dealt runs of a merger as one sorted stream: it collects a bucket from all of them, and sorts that. */
#ifndef KF_ENGINE_BUCKETS_H
#define KF_ENGINE_BUCKETS_H

#include "engine/run.h"

/* Set the fields above the gap, and zero the rest. */
typedef struct {
    const kf_order *order;
    kf_cursor *cursors;
    size_t cursor_count;

    const kf_sort_entry *at, *end; /* what is left of the current bucket; the caller moves `at` on */
    kf_buffer records, entries;
    size_t sorted; /* the bucket that those hold */
    kf_text low, high;
    size_t next, first, last;
} kf_buckets;

/* What sorting a bucket of this size takes. */
static inline size_t kf_bucket_memory(kf_bucket_size size) {
    return size.bytes + 2 * sizeof(kf_sort_entry) * size.records;
}

/* Starts on the keys from `low` up to `high`, as kf_cursor_open has them. Both must last while it is read. */
void kf_buckets_open(kf_buckets *buckets, kf_text low, kf_text high);
/* Afterwards at < end, unless no record is left. */
bool kf_buckets_refill(kf_buckets *buckets, kf_error *error);
void kf_buckets_release(kf_buckets *buckets);

#endif
