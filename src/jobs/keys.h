/* Gives each row of a batch the number of its key. Cells are hashed as they stand; trimming, unquoting, checking and
 * encoding happen once for each distinct one. Two spellings of a key get two numbers, and meet again in the sort. */
#ifndef KF_JOBS_KEYS_H
#define KF_JOBS_KEYS_H

#include "base/limits.h"
#include "engine/job.h"
#include "engine/table.h"

/* Set `uses`, and zero the rest. */
typedef struct {
    kf_uses uses;
    const uint32_t *ids; /* of the last batch; null if there are no key columns, and every row has key 0 */
    size_t count;        /* the highest number given out */

    /* The rest is private. */
    kf_table *tables; /* for each column: its texts, and its pairs with the columns before */
    kf_table *last;
    const kf_mapping *mapping;
    uint32_t *scratch_ids;
    kf_buffer encoded, ends, scratch;
} kf_keys;

void kf_keys_release(kf_keys *keys);
void kf_keys_clear(kf_keys *keys);
bool kf_keys_find(kf_keys *keys, const kf_mapping *mapping, const kf_batch *batch, kf_error *error);
/* The same for the group's key columns, which a batch may bring encoded already. */
bool kf_keys_find_grouping(kf_keys *keys, const kf_mapping *mapping, const kf_batch *batch, kf_error *error);

size_t kf_keys_memory(const kf_keys *keys);
/* Whether to clear them before the next batch. */
bool kf_keys_are_spent(kf_keys *keys, size_t rows, size_t memory);

/* Followed by KF_SLACK. */
static inline kf_text kf_keys_encoded(const kf_keys *keys, size_t id) {
    static const char none[KF_SLACK];
    const size_t *ends = (const size_t *)keys->ends.data;
    return id ? (kf_text){keys->encoded.data + ends[id - 1], ends[id] - ends[id - 1]} : (kf_text){none, 0};
}

static inline kf_text kf_keys_of_row(const kf_keys *keys, size_t row) {
    return kf_keys_encoded(keys, keys->ids ? keys->ids[row] : 0);
}

/* For a loop over `count` rows. A key is two reads away. */
KF_INLINE void kf_keys_prefetch(const kf_keys *keys, size_t row, size_t count) {
    if (!keys->ids || row + 16 >= count)
        return;
    __builtin_prefetch((const size_t *)keys->ends.data + keys->ids[row + 16] - 1);
    __builtin_prefetch(kf_keys_of_row(keys, row + 8).data);
}

bool kf_refuse_long_key(kf_error *error);

#endif
