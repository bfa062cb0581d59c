/* What a zone holds, and the look-up that loops over rows inline. Private to this folder.
 *
 * The table has every span that the file lists, then those of its closing rule for one 400-year cycle of the
 * calendar. A later instant is looked up a whole number of cycles earlier. */
#ifndef KF_TYPES_ZONE_TABLE_H
#define KF_TYPES_ZONE_TABLE_H

#include "types/civil.h"
#include "types/zone.h"

/* Beyond any time, yet safe to add an offset to. */
constexpr int64_t KF_FOREVER = INT64_MAX / 2;

enum {
    KF_BUCKET_BITS = 22, /* 48 days: few buckets hold two transitions */
    KF_MAX_OFFSET = 26 * KF_HOUR,
    KF_ZONE_NAME_SIZE = 12,
};

typedef struct {
    int64_t end;  /* it starts where the one before ends */
    int64_t peak; /* the latest wall time before it started */
    int offset;
    char name[KF_ZONE_NAME_SIZE];
} kf_zone_entry;

struct kf_zone {
    const kf_zone_entry *entries;
    size_t count;
    int highest_offset;
    int64_t cycle_end;       /* KF_FOREVER if there is no rule */
    int64_t first_bucket;    /* its start */
    int64_t last_bucket;     /* its number */
    const uint16_t *buckets; /* the entry at the start of each */
};

/* The entry of `instant - *skipped`, where `skipped` is a whole number of cycles. */
KF_INLINE const kf_zone_entry *kf_zone_look_up(const kf_zone *zone, int64_t instant, int64_t *skipped) {
    const int64_t cycle = (int64_t)KF_CYCLE_DAYS * KF_DAY;
    *skipped = KF_UNLIKELY(instant >= zone->cycle_end) ? ((instant - zone->cycle_end) / cycle + 1) * cycle : 0;
    instant -= *skipped;
    int64_t bucket = (instant - zone->first_bucket) >> KF_BUCKET_BITS;
    bucket = KF_MAX(bucket, 0);
    const kf_zone_entry *entry = zone->entries + zone->buckets[KF_MIN(bucket, zone->last_bucket)];
    entry += instant >= entry->end;
    while (KF_UNLIKELY(instant >= entry->end))
        entry++;
    return entry;
}

KF_INLINE int kf_zone_offset(const kf_zone *zone, int64_t instant) {
    int64_t skipped;
    return zone ? kf_zone_look_up(zone, instant, &skipped)->offset : 0;
}

KF_INLINE kf_zone_span kf_zone_span_at(const kf_zone *zone, int64_t instant) {
    int64_t skipped;
    const kf_zone_entry *entry = kf_zone_look_up(zone, instant, &skipped);
    /* The first entry is only there to end where time starts. */
    return (kf_zone_span){entry[-1].end + skipped, entry->end + skipped, entry->offset};
}

KF_INLINE int64_t kf_zone_peak(const kf_zone *zone, int64_t instant) {
    int64_t skipped;
    const kf_zone_entry *entry = kf_zone_look_up(zone, instant, &skipped);
    return KF_MAX(instant + entry->offset, entry->peak + skipped);
}

#endif
