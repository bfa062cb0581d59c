/* Times, lengths and zones from their text, for tests that are about something else. */
#ifndef KF_TESTS_TIMES_H
#define KF_TESTS_TIMES_H

#include "support.h"
#include "types/period.h"

static kf_arena zone_arena;

/* The teardown of a group of tests. */
static inline int release_zones(void **) {
    kf_arena_release(&zone_arena);
    return 0;
}

/* Null gives no zone. */
static inline const kf_zone *zone_named(const char *name) {
    kf_error error;
    const kf_zone *zone = name ? kf_zone_load(name, &zone_arena, &error) : nullptr;
    if (name && !zone)
        fail_msg("%s", error.message);
    return zone;
}

static inline int64_t seconds_at(const char *text) {
    kf_time time;
    assert_true(kf_time_parse(kf_text_of(text), &time));
    return time.seconds;
}

/* Null gives no length. */
static inline kf_length length_of(const char *text) {
    kf_length length = {};
    assert_true(!text || kf_length_parse(kf_text_of(text), &length));
    return length;
}

static inline void assert_shown(int64_t instant, const kf_zone *zone, const char *expected) {
    char text[KF_TIME_TEXT];
    assert_written(text, kf_put_time(text, (kf_time){instant, 0}, &(kf_clock){.zone = zone}), expected);
}

#endif
