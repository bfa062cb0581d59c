/* Count, sum and, if they are wanted, extremes of narrow numbers, for each slot. Most readings have few digits, so the
 * four are 32-bit numbers where that is safe: twice as many then fit the cache, and one vector updates them all. */
#ifndef KF_JOBS_TALLIES_H
#define KF_JOBS_TALLIES_H

#include "base/buffer.h"

typedef struct {
    int64_t count, sum, min, max;
} kf_tally;

/* Set `has_extremes`, and zero the rest. */
typedef struct {
    bool has_extremes, is_small;
    size_t size; /* of each; 0 until they have been made ready */
    kf_buffer slots;

    /* The rest is private. */
    uint64_t rows;
    kf_int128 spent;   /* no sum is larger, either way */
    int64_t magnitude; /* nor is any value */
    uint32_t counts;   /* the bits of all small counts, so at least the highest */
    bool stays_large;
} kf_tallies;

/* Whether they could take so many more values of this magnitude. If not, the caller must emit and clear them; and if
 * small ones have run out too soon, they are large from then on. */
bool kf_tallies_ask_for_room(kf_tallies *tallies, int64_t magnitude, size_t count);
void kf_tallies_make_ready(kf_tallies *tallies, int64_t magnitude, size_t count);
bool kf_tallies_add(kf_tallies *tallies, size_t highest_slot, const uint32_t *slots, const int64_t *values,
                    size_t count, kf_error *error);
void kf_tallies_clear(kf_tallies *tallies);

/* Extremes are kept as distances from a far bound, so that both are maxima and zero means none. */
enum { KF_SMALL_BOUND = 1 << 30 };
constexpr int64_t KF_LARGE_BOUND = INT64_C(1) << 62;

static inline void *kf_tally_address(const kf_tallies *tallies, size_t slot) {
    return tallies->slots.data + slot * tallies->size;
}

KF_INLINE kf_tally kf_tally_at(const kf_tallies *tallies, size_t slot) {
    const int32_t *small = kf_tally_address(tallies, slot);
    const int64_t *large = kf_tally_address(tallies, slot);
    kf_tally tally = {tallies->is_small ? small[0] : large[0], tallies->is_small ? small[1] : large[1]};
    if (tallies->has_extremes) {
        tally.min = tallies->is_small ? KF_SMALL_BOUND - small[2] : KF_LARGE_BOUND - large[2];
        tally.max = tallies->is_small ? small[3] - KF_SMALL_BOUND : large[3] - KF_LARGE_BOUND;
    }
    return tally;
}

#endif
