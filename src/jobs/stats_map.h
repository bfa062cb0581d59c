/* What the mapper of `keyfold stats` holds between two flushes. */
#ifndef KF_JOBS_STATS_MAP_H
#define KF_JOBS_STATS_MAP_H

#include "jobs/lattice.h"
#include "jobs/stats.h"

typedef struct {
    kf_tallies tallies;
    unsigned places;                       /* of those */
    kf_buffer general;                     /* for each slot */
    kf_buffer listed_slots, listed_values; /* for each reading, if they are needed */
} kf_partials;

typedef struct {
    kf_mapping mapping;
    const kf_stats_job *job;
    /* If it has a shift, slots are pages: readings are only listed, as the last totals were hardly fewer. */
    kf_groups groups;
    kf_lattice lattice; /* in place of the groups' own slots, if it has a width */
    kf_lattice pages;   /* likewise, while readings are listed */
    size_t rows, listings;
    kf_partials *columns;
    kf_buffer ordered, ends, counts;
    uint32_t present_slots[KF_BATCH_ROWS];
} kf_stats_mapper;

enum { KF_TIMED_READING = 3 };

/* How many numbers each reading has in `listed_values`. */
static inline size_t kf_listed_width(const kf_stats_mapper *mapper) {
    return mapper->groups.shift && mapper->job->traits & KF_USES_TIME ? KF_TIMED_READING : 1;
}

/* Turns it all into records, and starts afresh. */
bool kf_stats_flush(void *state, kf_error *error);
bool kf_stats_emit_wide_value(kf_stats_mapper *mapper, size_t slot, size_t column, kf_int128 units, kf_error *error);

#endif
