/* A radix sort of small fixed entries. Each digit starts at a bit in which the entries differ, so bytes that they share
 * cost nothing. They are split by their first digit until they fit the cache. Two more digits, the lower one first,
 * then leave few out of order. Entries that tie are reloaded with the next 12 bytes.
 *
 * A job's own comparator is called only afterwards, and only on distinct keys: the radix sort has already brought
 * equal ones together, in input order. */
#include "engine/radix.h"

#include <stdlib.h>

enum { KEY_BYTES = 12, OFFSET_BITS = 32, MOST_DIGIT_BITS = 11, FEW = 8, SMALL = 48 };
enum { CACHED = 4096, CACHED_DIGIT_BITS = 9 };

/* The bits in which the keys differ. */
KF_INLINE kf_uint128 find_differences(const kf_sort_entry *entries, size_t count) {
    typedef uint64_t two [[gnu::vector_size(16), gnu::may_alias]];
    const two *words = (const two *)entries;
    two even = {}, odd = {};
#pragma GCC unroll 4
    for (size_t i = count % 2; i < count; i += 2)
        even |= words[i] ^ *words, odd |= words[i + 1] ^ *words;
    return (kf_uint128)(even[1] | odd[1]) << 64 | (even[0] | odd[0]) >> OFFSET_BITS << OFFSET_BITS;
}

typedef struct {
    size_t byte;
    unsigned shift, lowest_bit;
    uint32_t mask;
} digit;

/* Takes the highest of the differences, and up to `width` bits with it. */
KF_INLINE digit take_digit(kf_uint128 *differences, unsigned width) {
    uint64_t high = (uint64_t)(*differences >> 64), low = (uint64_t)*differences | UINT64_C(1) << OFFSET_BITS;
    unsigned top = (unsigned)(high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll(low));
    unsigned lowest_bit = KF_MAX(top - width, OFFSET_BITS), byte = (top - 1) / 8 - 3;
    *differences &= ((kf_uint128)1 << lowest_bit) - 1;
    return (digit){byte, lowest_bit - 8 * byte, lowest_bit, (1U << (top - lowest_bit)) - 1};
}

KF_INLINE uint32_t digit_of(const kf_sort_entry *entry, digit place) {
    uint32_t bits;
    memcpy(&bits, (const char *)entry + place.byte, sizeof bits);
    return bits >> place.shift & place.mask;
}

KF_INLINE void counts_to_starts(uint32_t *counts, digit place) {
#pragma GCC unroll 8
    for (uint32_t value = 0, total = 0; value <= place.mask; value++) {
        uint32_t count = counts[value];
        counts[value] = total;
        total += count;
    }
}

KF_INLINE void distribute(kf_sort_entry *to, const kf_sort_entry *from, size_t count, digit place, uint32_t *starts,
                          bool is_cached) {
    counts_to_starts(starts, place);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        kf_sort_entry *next = &to[starts[digit_of(&from[i], place)]++];
        *next = from[i];
        if (!is_cached)
            __builtin_prefetch(next + 8, 1);
    }
}

/* This and the other sorts return whether any keys tie. */
KF_INLINE bool sort_few(kf_sort_entry *to, const kf_sort_entry *from, size_t count) {
    bool has_ties = false;
    for (size_t i = 0; i < count; i++) {
        kf_sort_entry entry = from[i];
        size_t at = i;
        for (; at && to[at - 1] > entry; at--)
            to[at] = to[at - 1];
        to[at] = entry;
        has_ties |= at && !((to[at - 1] ^ entry) >> OFFSET_BITS);
    }
    return has_ties;
}

KF_INLINE bool keep_tied(kf_sort_entry *to, const kf_sort_entry *from, size_t count) {
    if (to != from)
        memcpy(to, from, count * sizeof *from);
    return true;
}

/* Both `count` and the room in `warm` are CACHED at most. */
KF_HOT static bool sort_cached(kf_sort_entry *to, const kf_sort_entry *from, size_t count, kf_sort_entry *warm) {
    if (count <= FEW)
        return sort_few(to, from, count);
    kf_uint128 differences = find_differences(from, count);
    if (!differences)
        return keep_tied(to, from, count);
    unsigned width = (70 - (unsigned)__builtin_clzll(count)) / 2; /* two have about 100 values for each entry */
    const digit high = take_digit(&differences, width), low = take_digit(&differences, width);
    uint32_t highs[1 << CACHED_DIGIT_BITS], lows[1 << CACHED_DIGIT_BITS];
    memset(highs, 0, sizeof *highs << width);
    memset(lows, 0, sizeof *lows << width);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        highs[digit_of(&from[i], high)]++, lows[digit_of(&from[i], low)]++;
    distribute(warm, from, count, low, lows, true);
    distribute(to, warm, count, high, highs, true);

    const kf_uint128 sorted_bits = ~(kf_uint128)0 << low.lowest_bit;
    bool has_ties = false;
    for (kf_sort_entry *at = to + 1, *end = to + count; at < end; at++) {
        if (KF_LIKELY(*at > (at[-1] | (has_ties ? 0 : UINT32_MAX)))) /* only the first tie needs a look */
            continue;
        kf_sort_entry *first = at - 1;
        while (first > to && !((first[-1] ^ *first) & sorted_bits))
            first--;
        while (++at < end && !((*at ^ *first) & sorted_bits))
            ;
        has_ties |= sort_cached(first, first, (size_t)(at - first), warm);
    }
    return has_ties;
}

/* `to` is `from` or `spare`. */
KF_HOT static bool sort_entries(kf_sort_entry *to, kf_sort_entry *from, kf_sort_entry *spare, size_t count,
                                kf_sort_entry *warm) {
    if (count <= CACHED)
        return sort_cached(to, from, count, warm);
    kf_uint128 differences = find_differences(from, count);
    if (!differences)
        return keep_tied(to, from, count);
    const digit place = take_digit(&differences, MOST_DIGIT_BITS);
    uint32_t ends[1 << MOST_DIGIT_BITS] = {};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        ends[digit_of(&from[i], place)]++;
    distribute(spare, from, count, place, ends, false);

    /* Small buckets are sorted together. */
    bool has_ties = false;
    for (size_t value = 0, start = 0, end; start < count; start = end) {
        do
            end = ends[value++];
        while (value <= place.mask && ends[value] - start <= SMALL);
        has_ties |= sort_entries(to + start, spare + start, from + start, end - start, warm);
    }
    return has_ties;
}

KF_INLINE kf_sort_entry make_entry(kf_pair pair, size_t depth, uint32_t offset) {
    return kf_key_prefix(pair, depth) >> OFFSET_BITS << OFFSET_BITS | offset;
}

/* The entries hold their keys' bytes from `depth` on. */
static void sort_from(const char *records, kf_sort_entry *entries, kf_sort_entry *spare, size_t count, size_t depth,
                      size_t longest, kf_sort_entry *warm) {
    if (!sort_entries(entries, entries, spare, count, warm))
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
    kf_text last = {};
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

KF_HOT void kf_radix_list(kf_sort_list *list, kf_text records, const char *upcoming) {
    kf_sort_list local = *list;
    for (const char *at = records.data + local.size, *start = at; at < records.data + records.size;) {
        __builtin_prefetch(upcoming + (at - start));
        kf_pair pair = kf_pair_at(at);
        local.entries[local.count++] = make_entry(pair, local.depth, (uint32_t)(at - records.data));
        local.longest = KF_MAX(local.longest, pair.key_size);
        at = kf_pair_end(pair);
    }
    local.size = records.size;
    *list = local;
}

void kf_radix_sort_list(const kf_order *order, const char *records, const kf_sort_list *list) {
    kf_sort_entry warm[CACHED];
    sort_from(records, list->entries, list->entries + list->count, list->count, list->depth, list->longest, warm);
    if (order->compare)
        reorder(order, records, list->entries, list->count);
}

void kf_radix_sort(const kf_order *order, kf_text records, kf_sort_entry *entries) {
    kf_sort_list list = {entries};
    kf_radix_list(&list, records, records.data + 1024);
    kf_radix_sort_list(order, records.data, &list);
}
