/* Sorts the records of one buffer. */
#ifndef KF_ENGINE_RADIX_H
#define KF_ENGINE_RADIX_H

#include "engine/record.h"

/* 12 bytes of a record's key, above its offset in the buffer. */
typedef kf_uint128 kf_sort_entry;

/* `entries` has room for twice `count`. Afterwards, its first half lists the records in order. All keys have the same
 * first `depth` bytes. */
void kf_radix_sort(const kf_order *order, const char *records, size_t count, size_t depth, kf_sort_entry *entries);

static inline const char *kf_entry_record(const char *records, kf_sort_entry entry) {
    return records + (uint32_t)entry;
}

static inline kf_text kf_entry_key(const char *records, kf_sort_entry entry) {
    return kf_pair_key(kf_pair_at(kf_entry_record(records, entry)));
}

#endif
