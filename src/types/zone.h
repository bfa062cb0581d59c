/* Time zones, from the system's zoneinfo (or $TZDIR), as tables of transitions. A zone is immutable and shared by
 * threads. Wherever a zone is taken, null is a clock that never shifts and has offset 0. */
#ifndef KF_TYPES_ZONE_H
#define KF_TYPES_ZONE_H

#include "base/memory.h"
#include "types/calendar.h"

typedef struct kf_zone kf_zone;

/* `Europe/Paris`, `UTC` or `+05:30`. An unknown name is a wrong call. */
const kf_zone *kf_zone_load(const char *name, kf_arena *arena, kf_error *error);

/* A stretch of instants, start <= t < end, with one offset. */
typedef struct {
    int64_t start, end;
    int offset;
} kf_zone_span;

kf_zone_span kf_zone_find(const kf_zone *zone, int64_t instant);
/* The earlier instant at which the wall clock reads `wall`; false if it never does. */
bool kf_zone_to_instant(const kf_zone *zone, int64_t wall, int64_t *instant);
/* Likewise, but a name such as `CEST` chooses the instant; false if the zone did not go by that name then. */
bool kf_zone_to_named_instant(const kf_zone *zone, int64_t wall, kf_text name, int64_t *instant);
/* The first instant at which the wall clock reaches or passes `wall`. */
int64_t kf_zone_reach(const kf_zone *zone, int64_t wall);

/* The latest time that the wall clock has shown, up to and at this instant. */
int64_t kf_zone_highest_wall(const kf_zone *zone, int64_t instant);
/* False if the offset never changes. */
bool kf_zone_shifts(const kf_zone *zone);

/* How a job's times are shown. */
typedef struct {
    const kf_zone *zone; /* set if they are instants, which print with an offset */
    bool dates_only;     /* midnight prints as a date */
} kf_clock;

/* Needs KF_TIME_TEXT bytes; returns the end. */
char *kf_put_time(char *out, kf_time time, const kf_clock *clock);

#endif
