/* Slots for sessions, found without sorting the readings.
 *
 * Each key has an open stretch, which takes any reading from its start until one pause after its latest. Any other
 * reading opens a new one. Whatever the order of the input, a stretch lies within one session, so the reducer only has
 * to join stretches that are no more than a pause apart. */
#ifndef KF_JOBS_SESSIONS_H
#define KF_JOBS_SESSIONS_H

#include "jobs/scheme.h"

/* The times of the first and last reading. If there is none, `first` is after `last`. */
typedef struct {
    kf_time first, last;
} kf_stretch;

#define KF_NO_STRETCH ((kf_stretch){{KF_NO_TIME, 0}, {-KF_NO_TIME, 0}})

typedef struct {
    kf_stretch stretch;
    int64_t start; /* the second that names it */
    uint32_t key;
} kf_session_slot;

/* Set the pause, and zero the rest. */
typedef struct {
    kf_length pause;
    size_t count;
    kf_buffer slots, open;
} kf_sessions;

static inline void kf_stretch_widen(kf_stretch *stretch, kf_stretch more) {
    if (kf_time_order(more.first, stretch->first) < 0)
        stretch->first = more.first;
    if (kf_time_order(more.last, stretch->last) > 0)
        stretch->last = more.last;
}

static inline bool kf_ends_session(kf_length pause, kf_time last, kf_time next) {
    return kf_time_order(next, (kf_time){kf_add_length(last.seconds, pause), last.nanos}) > 0;
}

/* A month after 31 January 01:00 is earlier than a month after 30 January 23:00, so a reading that a stretch has not
 * seen could end its session. Stretches therefore count a month as 28 days, and leave the rest to the reducer. */
static inline kf_length kf_least_pause(kf_length pause) {
    return (kf_length){.seconds = pause.seconds + pause.months * 28 * KF_DAY};
}

static inline kf_session_slot *kf_session_at(const kf_sessions *sessions, size_t slot) {
    return (kf_session_slot *)sessions->slots.data + slot;
}

/* Null keys are all 0. A batch that brings its periods names its sessions by them. */
bool kf_sessions_find(kf_sessions *sessions, const kf_batch *batch, const uint32_t *keys, size_t key_count,
                      uint32_t *slots, kf_error *error);
void kf_sessions_clear(kf_sessions *sessions);
void kf_sessions_release(kf_sessions *sessions);

#endif
