/* A run: sorted records, in memory or in a spill file, in one format.
 *
 * It is a row of blocks, each a checksum, a size and whole records. The checksum is filled in when a block leaves
 * memory. Beside it are marks, the first keys of evenly spaced blocks, by which the key space is split and a cursor
 * finds its place. When the marks outgrow their memory, every other one is dropped.
 *
 * A *dealt* run is sorted only as far as its job's buckets: it has a block for each, with a count and then records in
 * no order. Its marks are the splitters. */
#ifndef KF_ENGINE_RUN_H
#define KF_ENGINE_RUN_H

#include "base/file.h"
#include "base/memory.h"
#include "engine/splitters.h"

enum { KF_BLOCK_HEADER = 12, KF_BUCKET_HEADER = 4, KF_BLOCK_SIZE = 8 << 10 };

typedef struct {
    uint64_t block;
    uint32_t key_offset, key_size;
} kf_mark;

typedef struct {
    kf_pages pages;      /* if it is in memory */
    const kf_file *file; /* otherwise */
    uint64_t offset, size;
    size_t largest_block;
    unsigned merges; /* that its records have been through */
    kf_buffer marks, mark_keys;
    const kf_splitters *splitters; /* if it is dealt, these two take the place of the marks */
    uint32_t *starts;
} kf_sorted_run;

void kf_run_release(kf_sorted_run *run);

static inline size_t kf_run_mark_count(const kf_sorted_run *run) {
    return run->splitters ? run->splitters->count : run->marks.size / sizeof(kf_mark);
}

static inline kf_text kf_run_mark_key(const kf_sorted_run *run, size_t index) {
    if (run->splitters)
        return kf_splitter(run->splitters, index);
    const kf_mark *mark = (const kf_mark *)run->marks.data + index;
    return (kf_text){run->mark_keys.data + mark->key_offset, mark->key_size};
}

/* Where the stretch that follows so many marks starts. */
static inline uint64_t kf_run_offset(const kf_sorted_run *run, size_t marks) {
    if (!marks || marks > kf_run_mark_count(run))
        return marks ? run->size : 0;
    return run->splitters ? run->starts[marks] : ((const kf_mark *)run->marks.data)[marks - 1].block;
}

static inline size_t kf_run_mark_memory(const kf_sorted_run *run) {
    return run->splitters ? run->splitters->count * sizeof *run->starts : run->marks.capacity + run->mark_keys.capacity;
}

size_t kf_run_marks_before(const kf_sorted_run *run, const kf_order *order, kf_text bound);

/* Records with their buckets, as kf_splitters_classify has them. */
typedef struct {
    const char *records;
    size_t count;
    const uint16_t *buckets;
    const kf_bucket_size *sizes;
} kf_classified;

static inline size_t kf_dealt_size(const kf_splitters *splitters, size_t record_bytes) {
    return record_bytes + (splitters->count + 1) * (KF_BLOCK_HEADER + KF_BUCKET_HEADER);
}

/* The run has its splitters and size set, and its file and offset if it is to be spilled; `spare` then has room for
 * it. The run is the caller's to release, also after a failure. */
bool kf_run_deal(kf_sorted_run *run, const kf_classified *from, char *spare, kf_error *error);

/* Set the fields above the gap, and zero the rest. The run is the caller's to release, also after a failure. */
typedef struct {
    kf_sorted_run *run; /* with its file and offset if it is to be spilled */
    size_t block_size, mark_memory;

    kf_pages pages;
    char *block, *at, *block_full;
    uint64_t blocks, blocks_per_mark;
} kf_run_writer;

/* `size` is about that of the records. */
bool kf_run_writer_start(kf_run_writer *writer, uint64_t size, kf_error *error);
bool kf_run_writer_next_block(kf_run_writer *writer, kf_pair first, kf_error *error);
/* Call it even if `ok` is false. */
bool kf_run_writer_finish(kf_run_writer *writer, bool ok, kf_error *error);

KF_INLINE bool kf_run_writer_add(kf_run_writer *writer, kf_pair pair, kf_error *error) {
    size_t size = (size_t)pair.key_size + pair.value_size;
    if (KF_UNLIKELY(writer->block_full - writer->at < (ptrdiff_t)size) &&
        !kf_run_writer_next_block(writer, pair, error))
        return false;
    __builtin_prefetch(writer->at + 1024, 1);
    writer->at = kf_copy_short(kf_put_record_header(writer->at, pair.key_size, pair.value_size), pair.key, size);
    return true;
}

/* Reads a stretch of a run. */
typedef struct {
    const char *at, *end; /* what is left of the current block */
    const kf_sorted_run *run;
    uint64_t next_block, stop; /* offsets in the run */
    uint64_t sought;           /* where the last seek began; one for a later bound begins no earlier */
    size_t discarded;
    uint64_t read_limit; /* no block that is wanted ends after it */
    char *window;        /* on a spilled run; holds at least its largest block */
    size_t window_capacity, window_size;
    uint64_t window_offset;
} kf_cursor;

/* Places it at the first record from `low` on, to stop at `high`; a bound without data is the run's end. Records
 * that must be together with a bound count as equal to it. It is at its end when at == end. */
bool kf_cursor_open(kf_cursor *cursor, const kf_order *order, kf_text low, kf_text high, kf_error *error);
/* Places it before the blocks from `first` to `last` of a dealt run. */
void kf_cursor_open_blocks(kf_cursor *cursor, size_t first, size_t last);
/* Frees the memory or cache that the run holds before where it was last opened, in round stretches. */
void kf_cursor_discard_earlier(kf_cursor *cursor, bool makes_holes);
/* Call when at == end. */
bool kf_cursor_next_block(kf_cursor *cursor, kf_error *error);

#endif
