/* Questions to a zone. zone_file.c makes one. */
#include "types/digits.h"
#include "types/zone_table.h"

kf_zone_span kf_zone_find(const kf_zone *zone, int64_t instant) {
    return zone ? kf_zone_span_at(zone, instant) : (kf_zone_span){-KF_FOREVER, KF_FOREVER, 0};
}

int64_t kf_zone_highest_wall(const kf_zone *zone, int64_t instant) {
    return zone ? kf_zone_peak(zone, instant) : instant;
}

bool kf_zone_shifts(const kf_zone *zone) {
    return zone && zone->count > 2;
}

/* The first span in which the wall clock reads `wall` or later. */
KF_INLINE kf_zone_span find_reaching(const kf_zone *zone, int64_t wall) {
    kf_zone_span span = kf_zone_span_at(zone, wall - zone->highest_offset);
    while (KF_UNLIKELY(wall - span.offset >= span.end))
        span = kf_zone_span_at(zone, span.end);
    return span;
}

int64_t kf_zone_reach(const kf_zone *zone, int64_t wall) {
    if (!zone)
        return wall;
    kf_zone_span span = find_reaching(zone, wall);
    return KF_MAX(span.start, wall - span.offset);
}

static bool goes_by(const kf_zone *zone, int64_t instant, kf_text name) {
    int64_t skipped;
    return kf_text_is(name, kf_zone_look_up(zone, instant, &skipped)->name);
}

/* Tries every span that could show `wall`. A null name matches any. */
static bool search(const kf_zone *zone, int64_t wall, const kf_text *name, int64_t *instant) {
    for (kf_zone_span span = find_reaching(zone, wall);; span = kf_zone_span_at(zone, span.end)) {
        *instant = wall - span.offset;
        if (*instant >= span.start && *instant < span.end && (!name || goes_by(zone, *instant, *name)))
            return true;
        if (span.end > wall + KF_MAX_OFFSET)
            return false;
    }
}

bool kf_zone_to_instant(const kf_zone *zone, int64_t wall, int64_t *instant) {
    kf_zone_span span = zone ? find_reaching(zone, wall) : kf_zone_find(nullptr, wall);
    *instant = wall - span.offset;
    return KF_LIKELY(*instant >= span.start) || (zone && search(zone, wall, nullptr, instant));
}

bool kf_zone_to_named_instant(const kf_zone *zone, int64_t wall, kf_text name, int64_t *instant) {
    return zone && search(zone, wall, &name, instant);
}

static char *put_offset(char *out, int offset) {
    unsigned size = (unsigned)(offset < 0 ? -offset : offset);
    out = kf_put_marked_pair(out, offset < 0 ? '-' : '+', size / KF_HOUR);
    out = kf_put_marked_pair(out, ':', size / KF_MINUTE % 60);
    return size % 60 ? kf_put_marked_pair(out, ':', size % 60) : out;
}

char *kf_put_time(char *out, kf_time time, const kf_clock *clock) {
    int offset = kf_zone_offset(clock->zone, time.seconds);
    time.seconds += offset;
    if (clock->dates_only && time.nanos == 0 && kf_second_of_day(time.seconds) == 0)
        return kf_put_date(out, kf_day_of(time.seconds));
    out = kf_put_wall_time(out, time);
    return clock->zone ? put_offset(out, offset) : out;
}
