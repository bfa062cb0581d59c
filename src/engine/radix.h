/* Sorts the records of one buffer. */
#ifndef KF_ENGINE_RADIX_H
#define KF_ENGINE_RADIX_H

#include "engine/record.h"

/* 12 bytes of a record's key, above its offset in the buffer. */
typedef kf_uint128 kf_sort_entry;

/* `entries` has room for twice as many as there are records. Afterwards, its first half lists them in order. */
void kf_radix_sort(const kf_order *order, kf_text records, kf_sort_entry *entries);

/* The same in steps, for records that arrive in pieces. */
typedef struct {
    kf_sort_entry *entries;
    size_t depth; /* all keys have the same first so many bytes */
    size_t size, count, longest;
} kf_sort_list;

/* Adds the records past those listed so far, and meanwhile prefetches as many bytes from `upcoming`. */
void kf_radix_list(kf_sort_list *list, kf_text records, const char *upcoming);
void kf_radix_sort_list(const kf_order *order, const char *records, const kf_sort_list *list);

static inline const char *kf_entry_record(const char *records, kf_sort_entry entry) {
    return records + (uint32_t)entry;
}

static inline kf_text kf_entry_key(const char *records, kf_sort_entry entry) {
    return kf_pair_key(kf_pair_at(kf_entry_record(records, entry)));
}

#endif
