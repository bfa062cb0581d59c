#include "jobs/pile.h"

#include "base/counters.h"
#include "jobs/selection.h"
#include "types/ordered.h"

enum { READ_AT_ONCE = 512, FEW = 12, BAND_BITS = 6, BANDS = 1 << BAND_BITS };

constexpr kf_uint128 SIGN_BIT = (kf_uint128)1 << 127;
constexpr kf_int128 NONE = (kf_int128)(SIGN_BIT - 1);

KF_INLINE bool is_below(const void *value, const void *pivot) {
    return ((const kf_piled *)value)->units < ((const kf_piled *)pivot)->units;
}

KF_INLINE bool is_equal(const void *value, const void *pivot) {
    return ((const kf_piled *)value)->units == ((const kf_piled *)pivot)->units;
}

static uint64_t count_times(const kf_piled *values, size_t count) {
    uint64_t times = 0;
    for (size_t i = 0; i < count; i++)
        times += values[i].times;
    return times;
}

/* `next` is the least value above those still in play. */
static kf_ranked select_rank(kf_picker *picker, kf_piled *values, size_t count, uint64_t rank) {
    for (kf_int128 next = NONE;;) {
        kf_piled pivot = values[kf_pick_pivot(&picker->random, count)];
        size_t below = kf_partition(values, count, sizeof *values, is_below, &pivot);
        uint64_t times = count_times(values, below);
        if (rank < times) {
            count = below;
            next = pivot.units;
            continue;
        }
        size_t equal = kf_partition(values + below, count - below, sizeof *values, is_equal, &pivot);
        times += count_times(values + below, equal);
        values += below + equal;
        count -= below + equal;
        if (rank >= times) {
            rank -= times;
            continue;
        }
        for (size_t i = 0; rank + 1 == times && i < count; i++)
            next = KF_MIN(next, values[i].units);
        return (kf_ranked){pivot.units, rank + 1 < times || next == NONE ? pivot.units : next};
    }
}

/* How many values lie in each of a few equal bands, which spares quickselect all but one or two of them. */
typedef struct {
    kf_int128 least;
    unsigned shift;
    uint64_t times[BANDS];
} histogram;

KF_INLINE size_t band_of(const histogram *bands, const kf_piled *value) {
    return (size_t)((kf_uint128)(value->units - bands->least) >> bands->shift);
}

KF_INLINE histogram count_bands(const kf_piled *values, size_t count) {
    kf_int128 least = values->units, most = least;
    for (size_t i = 1; i < count; i++) {
        least = KF_MIN(least, values[i].units);
        most = KF_MAX(most, values[i].units);
    }
    kf_uint128 range = (kf_uint128)(most - least) | (BANDS - 1);
    int bits = range >> 64 ? 128 - __builtin_clzll((uint64_t)(range >> 64)) : 64 - __builtin_clzll((uint64_t)range);
    histogram bands = {least, (unsigned)bits - BAND_BITS, {}};
    for (size_t i = 0; i < count; i++)
        bands.times[band_of(&bands, &values[i])] += values[i].times;
    return bands;
}

KF_INLINE void pick_from_few(kf_piled *values, size_t count, const kf_pick *picks, size_t pick_count) {
    for (size_t i = 1; i < count; i++) {
        kf_piled value = values[i], *at = values + i;
        for (; at > values && value.units < at[-1].units; at--)
            *at = at[-1];
        *at = value;
    }
    for (const kf_pick *pick = picks; pick < picks + pick_count; pick++) {
        size_t below = 0, above = 0;
        uint64_t passed = 0;
        for (size_t i = 0; i + 1 < count; i++) {
            passed += values[i].times;
            below += passed <= pick->rank;
            above += passed <= pick->rank + 1;
        }
        *pick->found = (kf_ranked){values[below].units, values[above].units};
    }
}

KF_HOT static void pick_in_memory(kf_picker *picker, kf_piled *values, size_t count, const kf_pick *picks,
                                  size_t pick_count) {
    const histogram bands = count_bands(values, count);
    for (const kf_pick *pick = picks; pick < picks + pick_count; pick++) {
        uint64_t rank = pick->rank;
        size_t first = 0, kept = 0;
        while (rank >= bands.times[first])
            rank -= bands.times[first++];
        size_t last = first + (rank + 1 == bands.times[first]); /* the next value is in the next band that has any */
        while (last < BANDS && !bands.times[last])
            last++;
        for (size_t i = 0; i < count; i++)
            if (KF_UNLIKELY(band_of(&bands, &values[i]) - first <= last - first)) {
                kf_piled wanted = values[i];
                values[i] = values[kept];
                values[kept++] = wanted;
            }
        *pick->found = select_rank(picker, values, kept, rank);
    }
}

static bool sort_stretch(kf_sorter *sorter, const kf_spool *pile, const kf_basics *basics, kf_error *error) {
    kf_piled values[READ_AT_ONCE];
    for (uint64_t at = basics->pile_start; at < basics->pile_end; at += sizeof values) {
        size_t size = (size_t)KF_MIN(sizeof values, basics->pile_end - at);
        if (!kf_spool_read(pile, at, values, size, error))
            return false;
        for (size_t i = 0; i < size / sizeof *values; i++) {
            uint8_t *key = kf_sorter_begin(sorter, 2 * (size_t)KF_ORDERED_MOST, error);
            uint8_t *value =
                key ? kf_put_ordered_decimal(key, kf_decimal_reduce((kf_decimal){values[i].units, -KF_SUM_PLACES}))
                    : nullptr;
            if (!key || !kf_sorter_end(sorter, value, kf_put_integer(value, (int64_t)values[i].times), error))
                return false;
        }
    }
    return true;
}

static bool walk_sorted(kf_merger *in, const kf_pick *picks, size_t count, kf_error *error) {
    bool ok = true;
    for (uint64_t passed = 0; ok && in->has_record; ok = kf_merger_advance(in, error)) {
        const uint8_t *at = (const uint8_t *)in->value.data;
        uint64_t end = passed + (uint64_t)kf_get_integer(&at);
        for (const kf_pick *pick = picks; pick < picks + count; pick++) {
            if (pick->rank + 1 < passed || pick->rank >= end)
                continue;
            kf_int128 units = 0;
            at = (const uint8_t *)in->key.data;
            (void)kf_decimal_to_units(kf_get_ordered_decimal(&at, 0), &units);
            *pick->found = (kf_ranked){pick->rank < passed ? pick->found->below : units, units};
        }
        passed = end;
    }
    return ok;
}

bool kf_pile_pick(kf_picker *picker, const kf_spool *pile, const kf_basics *basics, const kf_pick *picks, size_t count,
                  kf_counters *counters, kf_error *error) {
    uint64_t size = basics->pile_end - basics->pile_start;
    if (size <= (picker->space.stress ? picker->space.stress : picker->space.memory / 2)) {
        kf_piled *values = (kf_piled *)kf_buffer_room(&picker->values, size);
        if (!kf_buffer_check(&picker->values, error) || !kf_spool_read(pile, basics->pile_start, values, size, error))
            return false;
        if (size <= FEW * sizeof *values)
            pick_from_few(values, size / sizeof *values, picks, count);
        else
            pick_in_memory(picker, values, size / sizeof *values, picks, count);
        return true;
    }
    kf_buffer_release(&picker->values);
    const kf_order by_bytes = {.parts = 1};
    kf_sorter sorter;
    kf_merger in = {};
    kf_sorter_init(&sorter, &by_bytes, picker->space);
    bool ok = sort_stretch(&sorter, pile, basics, error) && kf_sorter_read(&sorter, &in, error) &&
              walk_sorted(&in, picks, count, error);
    kf_merger_release(&in);
    kf_counters_add(counters, &sorter.counters);
    kf_sorter_release(&sorter);
    return ok;
}
