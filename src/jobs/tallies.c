#include "jobs/tallies.h"

#include "engine/table.h"
#include "table/batch.h"

enum {
    SMALL_MAGNITUDE = INT32_MAX / KF_BATCH_ROWS, /* of which a batch fits a small sum */
    LEAST_ROUND = 1 << 19,
    ROWS_PER_SLOT = 64,
    CACHED = 4 << 20,
    PREFETCH_DISTANCE = 32
};

bool kf_tallies_ask_for_room(kf_tallies *tallies, int64_t magnitude, size_t count) {
    if (!tallies->is_small)
        return tallies->spent + (kf_int128)magnitude * count <= INT64_MAX;
    bool has_room = magnitude < SMALL_MAGNITUDE &&
                    (uint64_t)KF_MAX(magnitude, tallies->magnitude) * (tallies->counts + count) <= INT32_MAX;
    tallies->stays_large |=
        !has_room && tallies->rows < LEAST_ROUND + ROWS_PER_SLOT * tallies->slots.size / tallies->size;
    return has_room;
}

void kf_tallies_make_ready(kf_tallies *tallies, int64_t magnitude, size_t count) {
    tallies->rows += count;
    tallies->spent += (kf_int128)magnitude * count;
    tallies->magnitude = KF_MAX(tallies->magnitude, KF_MAX(magnitude, 1));
    if (tallies->size)
        return;
    tallies->is_small = !tallies->stays_large && magnitude < SMALL_MAGNITUDE;
    tallies->size = (tallies->is_small ? sizeof(int32_t) : sizeof(int64_t)) * (tallies->has_extremes ? 4 : 2);
}

void kf_tallies_clear(kf_tallies *tallies) {
    tallies->slots.size = 0;
    *tallies = (kf_tallies){tallies->has_extremes, .slots = tallies->slots, .stays_large = tallies->stays_large};
}

typedef int32_t four_small [[gnu::vector_size(16), gnu::may_alias]];
typedef uint32_t four_wrapping [[gnu::vector_size(16)]];
typedef int64_t two_large [[gnu::vector_size(16), gnu::may_alias]];

/* The count and sum are added to, and the distances from the bound are raised. */
KF_INLINE four_small add_small_four(four_small *tally, int32_t value) {
    const four_small more = value * (four_small){0, 1, -1, 1} + (four_small){1, 0, KF_SMALL_BOUND, KF_SMALL_BOUND};
    four_small held = *tally, sums = (four_small)((four_wrapping)held + (four_wrapping)more), raised;
#pragma GCC unroll 1
    for (size_t i = 0; i < 4; i++)
        raised[i] = KF_MAX(held[i], more[i]);
    return *tally = __builtin_shufflevector(sums, raised, 0, 1, 6, 7);
}

KF_INLINE void add_large(int64_t *tally, int64_t value, bool has_extremes) {
    *(two_large *)tally += (two_large){1, value};
    if (has_extremes) {
        tally[2] = KF_MAX(tally[2], KF_LARGE_BOUND - value);
        tally[3] = KF_MAX(tally[3], KF_LARGE_BOUND + value);
    }
}

/* Returns the bits of all the small counts that it has changed. */
KF_INLINE uint32_t add_all(char *tallies, const uint32_t *slots, const int64_t *values, size_t count, bool is_small,
                           bool has_extremes, bool is_cached) {
    const size_t size = (size_t)8 << !is_small << has_extremes;
    four_small fours = {};
    uint64_t twos = 0;
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++) {
        if (!is_cached)
            __builtin_prefetch(tallies + slots[KF_MIN(row + PREFETCH_DISTANCE, count - 1)] * size, 1);
        void *tally = tallies + slots[row] * size;
        if (!is_small)
            add_large(tally, values[row], has_extremes);
        else if (has_extremes)
            fours |= add_small_four(tally, (int32_t)values[row]);
        else
            twos |= *(uint64_t *)tally += ((uint64_t)values[row] << 32) + 1;
    }
    return (uint32_t)fours[0] | (uint32_t)twos;
}

KF_INLINE uint32_t add_as(const kf_tallies *tallies, const uint32_t *slots, const int64_t *values, size_t count,
                          bool is_small, bool has_extremes) {
    return tallies->slots.size <= CACHED
               ? add_all(tallies->slots.data, slots, values, count, is_small, has_extremes, true)
               : add_all(tallies->slots.data, slots, values, count, is_small, has_extremes, false);
}

KF_HOT bool kf_tallies_add(kf_tallies *tallies, size_t highest_slot, const uint32_t *slots, const int64_t *values,
                           size_t count, kf_error *error) {
    if (!kf_array_cover(&tallies->slots, highest_slot, tallies->size, error))
        return false;
    bool has_extremes = tallies->has_extremes;
    if (tallies->is_small)
        tallies->counts |= has_extremes ? add_as(tallies, slots, values, count, true, true)
                                        : add_as(tallies, slots, values, count, true, false);
    else if (has_extremes)
        (void)add_as(tallies, slots, values, count, false, true);
    else
        (void)add_as(tallies, slots, values, count, false, false);
    return true;
}
