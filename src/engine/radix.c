/* Most significant digit first, on small fixed entries. Each digit starts at the highest bit in which its bucket's
 * entries differ, so bytes that they share cost nothing. Entries that tie are reloaded with the next 12 bytes.
 *
 * A job's own comparator is called only afterwards, and only on distinct keys: the radix sort has already brought
 * equal ones together, in input order. */
#include "engine/radix.h"

#include <stdlib.h>

enum { KEY_BYTES = 12, OFFSET_BITS = 32, MOST_DIGIT_BITS = 11, FEW = 32, PLACE_BITS = 5, CACHED = 4096 };

/* The number of low bits outside of which all keys agree, or 0 if they agree in all. */
KF_INLINE unsigned varying_bits(const kf_sort_entry *entries, size_t count) {
    kf_uint128 differences = 0;
    for (size_t i = 1; i < count; i++)
        differences |= entries[i] ^ entries[0];
    uint64_t high = (uint64_t)(differences >> 64), low = (uint64_t)differences;
    if (high)
        return 128 - (unsigned)__builtin_clzll(high);
    return low >> OFFSET_BITS ? 64 - (unsigned)__builtin_clzll(low) : 0;
}

typedef struct {
    size_t byte;
    unsigned shift;
    uint32_t mask;
} digit;

KF_INLINE uint32_t digit_of(const kf_sort_entry *entry, digit place) {
    uint32_t bits;
    memcpy(&bits, (const char *)entry + place.byte, sizeof bits);
    return bits >> place.shift & place.mask;
}

KF_INLINE void count_lower(int64_t *restrict ranks, const int64_t *restrict keys, size_t count, size_t width) {
    for (size_t i = 0; i < width; i++)
        ranks[i] = keys[0] < keys[i];
    for (size_t other = 1; other < count; other++)
        for (size_t i = 0; i < width; i++)
            ranks[i] += keys[other] < keys[i];
}

/* Up to FEW entries, which agree above their `top` bits. Counting, for all at once, how many have a lower short key
 * places them without the mispredicted branch that insertion pays for each. Returns whether any keys tie. */
KF_INLINE bool sort_few(kf_sort_entry *to, const kf_sort_entry *from, size_t count, unsigned top) {
    int64_t keys[FEW], ranks[FEW];
    kf_sort_entry copy[FEW];
    size_t byte = KF_MAX((top + 7) / 8, 12) - 8;
    if (from == to)
        from = memcpy(copy, from, count * sizeof *from);
    for (size_t i = 0; i < FEW; i++)
        keys[i] = (int64_t)i;
    for (size_t i = 0; i < count; i++)
        keys[i] = (int64_t)(kf_load64((const char *)&from[i] + byte) >> 1 >> PLACE_BITS << PLACE_BITS | i);
    if (count <= FEW / 2)
        count_lower(ranks, keys, count, FEW / 2);
    else
        count_lower(ranks, keys, count, FEW);
    for (size_t i = 0; i < count; i++)
        to[ranks[i]] = from[i];
    bool has_ties = false;
    for (size_t i = 1; i < count; i++) {
        if (KF_LIKELY((kf_load64((char *)&to[i] + byte) ^ kf_load64((char *)&to[i - 1] + byte)) >> (PLACE_BITS + 1)))
            continue;
        kf_sort_entry entry = to[i];
        size_t at = i;
        for (; at && to[at - 1] > entry; at--)
            to[at] = to[at - 1];
        to[at] = entry;
        has_ties |= at && !((to[at - 1] ^ entry) >> OFFSET_BITS);
    }
    return has_ties;
}

/* Returns whether any keys tie. `warm` has room for CACHED entries, unless it is NULL. */
KF_HOT static bool sort_entries(kf_sort_entry *from, kf_sort_entry *spare, kf_sort_entry *result, size_t count,
                                kf_sort_entry *warm) {
    unsigned top = varying_bits(from, count);
    if (!top) {
        if (result != from)
            memcpy(result, from, count * sizeof *from);
        return count > 1;
    }
    if (count <= FEW)
        return sort_few(result, from, count, top);
    if (warm && count <= CACHED)
        spare = warm, warm = NULL;
    unsigned width = KF_MIN(MOST_DIGIT_BITS, 63 - (unsigned)__builtin_clzll(count));
    width = KF_MIN(width, top - OFFSET_BITS); /* so that equal keys stay in one bucket */
    digit place = {(top - 1) / 8 - 3, 0, (1U << width) - 1};
    place.shift = top - width - 8 * (unsigned)place.byte;
    uint32_t ends[1 << MOST_DIGIT_BITS];
    memset(ends, 0, sizeof *ends << width);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        ends[digit_of(&from[i], place)]++;
    uint32_t sizes[(1 << MOST_DIGIT_BITS) + 1];
    size_t buckets = 0;
#pragma GCC unroll 4
    for (uint32_t bucket = 0, total = 0; bucket <= place.mask; bucket++) {
        uint32_t size = sizes[buckets] = ends[bucket];
        buckets += size != 0;
        ends[bucket] = total;
        total += size;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        kf_sort_entry *to = &spare[ends[digit_of(&from[i], place)]++];
        *to = from[i];
        if (count > CACHED)
            __builtin_prefetch(to + 8, 1);
    }

    /* Small buckets are sorted together, as many as make a few entries. */
    bool has_ties = false;
    for (size_t bucket = 0, start = 0, size; bucket < buckets; start += size) {
        size = sizes[bucket++];
        while (bucket < buckets && size + sizes[bucket] <= FEW)
            size += sizes[bucket++];
        has_ties |= size <= FEW ? sort_few(result + start, spare + start, size, top)
                                : sort_entries(spare + start, from + start, result + start, size, warm);
    }
    return has_ties;
}

KF_INLINE kf_sort_entry make_entry(kf_pair pair, size_t depth, uint32_t offset) {
    return kf_key_prefix(pair, depth) >> OFFSET_BITS << OFFSET_BITS | offset;
}

/* The entries hold their keys' bytes from `depth` on. */
static void sort_from(const char *records, kf_sort_entry *entries, kf_sort_entry *spare, size_t count, size_t depth,
                      size_t longest, kf_sort_entry *warm) {
    if (!sort_entries(entries, spare, entries, count, warm))
        return;
    depth += KEY_BYTES;
    for (size_t start = 0, end; depth < longest && start + 1 < count; start = end) {
        for (end = start + 1; end < count && !((entries[end] ^ entries[start]) >> OFFSET_BITS);)
            end++;
        if (end - start == 1 || kf_pair_at(kf_entry_record(records, entries[start])).key_size <= depth)
            continue;
        bool is_rising = true; /* as it is if only positions are left */
        for (size_t i = start; i < end; i++) {
            __builtin_prefetch(kf_entry_record(records, entries[KF_MIN(i + 16, count - 1)]) + depth);
            entries[i] = make_entry(kf_pair_at(kf_entry_record(records, entries[i])), depth, (uint32_t)entries[i]);
            is_rising &= i == start || entries[i - 1] >> OFFSET_BITS < entries[i] >> OFFSET_BITS;
        }
        if (!is_rising)
            sort_from(records, entries + start, spare + start, end - start, depth, longest, warm);
    }
}

typedef struct {
    uint32_t record, first, count;
} equal_keys;

typedef struct {
    const kf_order *order;
    const char *records;
} comparing;

static int compare_equal_keys(const void *a, const void *b, void *context) {
    const comparing *with = context;
    return kf_order_compare(with->order, kf_entry_key(with->records, ((const equal_keys *)a)->record),
                            kf_entry_key(with->records, ((const equal_keys *)b)->record));
}

static void reorder(const kf_order *order, const char *records, kf_sort_entry *entries, size_t count) {
    equal_keys *sets = (equal_keys *)(entries + count);
    uint32_t *offsets = (uint32_t *)(sets + count);
    size_t set_count = 0;
    kf_text last = {0};
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(kf_entry_record(records, entries[KF_MIN(i + 16, count - 1)]));
        kf_text key = kf_key_without_tail(kf_entry_key(records, entries[i]));
        offsets[i] = (uint32_t)entries[i];
        if (!set_count || !kf_text_equal(key, last))
            sets[set_count++] = (equal_keys){offsets[i], (uint32_t)i, 0};
        sets[set_count - 1].count++;
        last = key;
    }
    qsort_r(sets, set_count, sizeof *sets, compare_equal_keys, &(comparing){order, records});
    for (size_t set = 0; set < set_count; set++)
        for (size_t i = 0; i < sets[set].count; i++)
            *entries++ = offsets[sets[set].first + i];
}

KF_HOT void kf_radix_sort(const kf_order *order, const char *records, size_t count, size_t depth,
                          kf_sort_entry *entries) {
    size_t longest = 0;
    const char *at = records;
    for (size_t i = 0; i < count; i++) {
        kf_pair pair = kf_pair_at(at);
        entries[i] = make_entry(pair, depth, (uint32_t)(at - records));
        longest = KF_MAX(longest, pair.key_size);
        at = kf_pair_end(pair);
        __builtin_prefetch(at + 1024);
    }
    kf_sort_entry warm[CACHED];
    sort_from(records, entries, entries + count, count, depth, longest, warm);
    if (order->compare)
        reorder(order, records, entries, count);
}
