/* One thread's sort of any number of records in bounded memory.
 *
 * Records collect in a buffer, which takes up to half of the memory. A full buffer is sorted or dealt into a run, which
 * stays in memory while there is room and otherwise goes to the sorter's one spill file. Whenever the file has as many
 * runs of one generation as can be read at once, they are merged into one of the next. */
#ifndef KF_ENGINE_SORTER_H
#define KF_ENGINE_SORTER_H

#include "engine/dealer.h"
#include "engine/merger.h"

#include <keyfold/settings.h>

typedef struct {
    const kf_order *order;
    void *worker; /* for the order's `combine` */
    kf_dealer dealer;
    kf_space space;
    kf_counters counters; /* records, runs and spills */

    /* The rest is private. */
    kf_pages buffer;
    char *at;
    size_t capacity, count, room, key_offset;
    kf_buffer runs;
    kf_file spill;
    uint64_t spill_size;
} kf_sorter;

/* A sorter must not move once it has records. */
void kf_sorter_init(kf_sorter *sorter, const kf_order *order, kf_space space);
void kf_sorter_release(kf_sorter *sorter);

bool kf_refuse_large_record(kf_error *error);
bool kf_sorter_make_room(kf_sorter *sorter, size_t size, kf_error *error);
bool kf_sorter_end_unusual(kf_sorter *sorter, size_t key_size, size_t value_size, kf_error *error);

enum { KF_RECORD_OVERHEAD = KF_LONG_HEADER + KF_PART_SIZE + 2 * sizeof(kf_sort_entry) };

/* Where to write a key and then its value, `most` bytes in all and followed by KF_SLACK; null on failure. */
KF_INLINE uint8_t *kf_sorter_begin(kf_sorter *sorter, size_t most, kf_error *error) {
    if (KF_UNLIKELY(most + KF_RECORD_OVERHEAD > sorter->room) && !kf_sorter_make_room(sorter, most, error))
        return nullptr;
    return (uint8_t *)sorter->at + sorter->key_offset;
}

KF_INLINE void kf_sorter_keep(kf_sorter *sorter, const char *end) {
    sorter->room -= (size_t)(end - sorter->at) + 2 * sizeof(kf_sort_entry);
    sorter->at += end - sorter->at;
    sorter->count++;
    __builtin_prefetch(end + 1024, 1);
}

KF_INLINE bool kf_sorter_end(kf_sorter *sorter, const uint8_t *key_end, const uint8_t *value_end, kf_error *error) {
    char *record = sorter->at;
    size_t key_size = (size_t)((const char *)key_end - record) - KF_SHORT_HEADER,
           value_size = (size_t)(value_end - key_end);
    if (KF_UNLIKELY((key_size >= KF_LONG_RECORD) | (value_size > UINT8_MAX) | (sorter->key_offset != KF_SHORT_HEADER)))
        return kf_sorter_end_unusual(sorter, key_size, value_size, error);
    kf_sorter_keep(sorter, (const char *)value_end);
    kf_put_record_header(record, key_size, value_size);
    return true;
}

/* Adds a record for each key and value, which need KF_SLACK. */
bool kf_sorter_add_all(kf_sorter *sorter, const kf_text *keys, const kf_text *values, size_t count, kf_error *error);
/* Adds a record of a run, whose key has its part already. */
bool kf_sorter_add_pair(kf_sorter *sorter, kf_pair pair, kf_error *error);

/* Turns what is left into a run, and merges until the spilled runs can be read at once within `window_memory`. */
bool kf_sorter_finish(kf_sorter *sorter, size_t window_memory, kf_error *error);
/* Finishes, and opens a merger on all of the records. Release the merger whether this succeeds or not. */
bool kf_sorter_read(kf_sorter *sorter, kf_merger *merger, kf_error *error);
/* What its runs take. */
size_t kf_sorter_memory(const kf_sorter *sorter);
static inline kf_sorted_run *kf_sorter_runs(const kf_sorter *sorter, size_t *count) {
    *count = sorter->runs.size / sizeof(kf_sorted_run);
    return (kf_sorted_run *)sorter->runs.data;
}

#endif
