/* Reads several runs as one sorted stream.
 *
 *   for (ok = kf_merger_open(...); ok && merger.has_record; ok = kf_merger_advance(&merger, error))
 *       use(merger.key, merger.value);
 *
 * A record lasts until the next advance. The stream pauses where a part ends, until kf_merger_resume. */
#ifndef KF_ENGINE_MERGER_H
#define KF_ENGINE_MERGER_H

#include "engine/buckets.h"

enum { KF_MOST_RUNS = 0x7fff, KF_MERGED_AT_ONCE = 128, KF_LOOKAHEAD = 12, KF_LEAST_WINDOW = 2 * KF_BLOCK_SIZE + 4096 };

typedef struct {
    bool has_record;
    kf_text key, value; /* the key is without its part; both are followed by KF_SLACK */
    size_t part;

    /* The rest is private. */
    const kf_order *order;
    void *worker;
    kf_cursor *cursors; /* those on dealt runs come last */
    size_t cursor_count;
    kf_buckets buckets;
    kf_pages windows;
    struct kf_player *players; /* for the cursors that have records in this range */
    uint64_t *tree;
    size_t player_count, leaves, part_size;
    size_t depth, wanted_depth;     /* the size of the stem, which a short key may have cut */
    size_t served, ties, tie_depth; /* since the tree was built */
    size_t patience;                /* ties for each player before the stem grows */
    bool is_paused, is_plain;
    struct kf_player *stalled; /* at the end of its block, which stays until its records have been read */
    const char *winners[KF_MERGED_AT_ONCE],
        *merged[KF_MERGED_AT_ONCE + KF_LOOKAHEAD]; /* of the tree; of that and the buckets */
    size_t winner_count, winners_taken, merged_count, taken;
    kf_buffer combined, stem, last_key;
} kf_merger;

/* What reading this run takes at least. */
size_t kf_merger_window(const kf_sorted_run *run);

/* `worker` is for the order's `combine`. Release the merger whether this succeeds or not. */
bool kf_merger_init(kf_merger *merger, const kf_order *order, void *worker, const kf_sorted_run *runs, size_t count,
                    size_t memory, kf_error *error);
void kf_merger_release(kf_merger *merger);

/* Starts on the keys from `low` up to `high`, as kf_cursor_open has them. */
bool kf_merger_open(kf_merger *merger, kf_text low, kf_text high, kf_error *error);
bool kf_merger_advance_slowly(kf_merger *merger, kf_error *error);

KF_INLINE bool kf_merger_advance(kf_merger *merger, kf_error *error) {
    if (KF_UNLIKELY(merger->taken == merger->merged_count || !merger->is_plain))
        return kf_merger_advance_slowly(merger, error);
    kf_prefetch_record(merger->merged[merger->taken + KF_LOOKAHEAD]);
    kf_pair pair = kf_pair_at(merger->merged[merger->taken++]);
    merger->key = kf_pair_key(pair);
    merger->value = (kf_text){pair.key + pair.key_size, pair.value_size};
    return true;
}

/* For a tight loop: the records after the current one that are ready, as kf_pair_at reads them. KF_LOOKAHEAD more may
 * be prefetched. The next advance passes over as many as are then given to kf_merger_skip. */
static inline const char *const *kf_merger_ready(const kf_merger *merger, size_t *count) {
    *count = merger->is_plain ? merger->merged_count - merger->taken : 0;
    return merger->merged + merger->taken;
}

static inline void kf_merger_skip(kf_merger *merger, size_t count) {
    merger->taken += count;
}

/* Frees the memory and cache that the runs hold before this range, which nobody may read again. */
void kf_merger_discard_earlier(kf_merger *merger, bool makes_holes);
/* Whether another part follows; if so, the stream goes on with it. */
bool kf_merger_resume(kf_merger *merger);

/* The current record with its part, as it stands in a run. */
static inline kf_pair kf_merger_pair(const kf_merger *merger) {
    return (kf_pair){merger->key.data - merger->part_size, (uint32_t)(merger->key.size + merger->part_size),
                     (uint32_t)merger->value.size};
}

#endif
