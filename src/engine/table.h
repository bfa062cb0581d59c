/* Numbers the distinct texts, or the distinct (parent, number) pairs, of a batch at a time: the hash table by which
 * jobs combine early. Numbers start at 1 and are dense, so a job keeps its partial results in plain arrays.
 *
 * A key may get a second number, which costs only a second partial result. That is how probing is bounded, so that
 * keys made to collide cannot slow it down. */
#ifndef KF_ENGINE_TABLE_H
#define KF_ENGINE_TABLE_H

#include "base/buffer.h"
#include "base/memory.h"
#include "engine/record.h"
#include "simd/kernels.h"

typedef struct {
    int64_t number;
    uint32_t parent;
} kf_table_pair;

/* Start from {}. One table takes texts or pairs, not both. */
typedef struct {
    size_t count; /* the highest number given out */
    /* The rows of the last batch that brought new keys; the last of them has `count`. */
    const uint16_t *newcomers;
    size_t newcomer_count;
    bool is_roomy; /* set by its owner: a few texts may have indexes of up to 1.5 MiB, to be found sooner */

    /* The rest is private. */
    uint32_t *index;
    unsigned index_bits;
    kf_pages entries; /* aligned, so that none lies across two cache lines */
    size_t entry_size;
    kf_buffer long_texts, hashes, pending, row_hashes, places;
    uint32_t *recent;   /* ids, by parent or else by the number's low bits */
    uint32_t *numbered; /* ids of texts that are digits, by their numbers from `least_number` on */
    uint32_t least_number;
    bool is_scattered;
    size_t rest;  /* batches until either is tried again, if it was of little use */
    size_t trial; /* the count at which to ask whether it still pays */
    uint64_t rows_seen;
} kf_table;

void kf_table_release(kf_table *table);
void kf_table_clear(kf_table *table);

bool kf_table_add_texts(kf_table *table, const kf_kernels *kernels, const kf_cells *cells, uint32_t *ids,
                        kf_error *error);
/* Null parents are all 0. `ids` is not `parents`. */
bool kf_table_add_pairs(kf_table *table, const uint32_t *parents, const int64_t *numbers, size_t count, uint32_t *ids,
                        kf_error *error);

static inline kf_table_pair kf_table_pair_of(const kf_table *table, size_t id) {
    return ((const kf_table_pair *)table->entries.data)[id];
}

size_t kf_table_memory(const kf_table *table);
/* Whether the table has left the cache without reducing enough to pay for that, judged by the last batch's ids. */
bool kf_table_is_spent(kf_table *table, const uint32_t *ids, size_t count);

/* Zeroed room in `array` for an element of each id up to `count`, keeping those that it has; null on failure. */
void *kf_array_cover(kf_buffer *array, size_t count, size_t element_size, kf_error *error);

#endif
