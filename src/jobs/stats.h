/* `keyfold stats`. A *piece* is a group, or under --every a part of one. A record's key names a *page* of neighbouring
 * pieces, so that one record can carry readings of many. Its value is one of:
 *
 *   KF_TOTALS | piece | a session's stretch | for each value column: tag, narrow tally, general totals
 *   KF_TALLIES | column | places | how many | a width and a list of each: count * KF_PAGE + piece, sum, min, max
 *   KF_READINGS | column | places | width | value * KF_PAGE + piece, and its second and position if times are used ...
 *   KF_VALUES | column | places | value * 2, or that + 1 and a count ...
 *   KF_VALUES | column | KF_SUM_PLACES + 1 | one value in units
 *
 * Readings are sent when totals would hardly be fewer. Values are for percentiles, and narrow ones take the place of a
 * tally. If such a job has pages, a key goes on with the piece of its values, or else with KF_WHOLE_PAGE, so that a
 * reducer holds one piece's values at a time. */
#ifndef KF_JOBS_STATS_H
#define KF_JOBS_STATS_H

#include "jobs/scheme.h"
#include "jobs/statistics.h"
#include "jobs/tallies.h"

/* A tag's low bits say what follows; the rest are the tally's places. */
enum {
    KF_HAS_ONE = 1,     /* a value */
    KF_HAS_TALLY = 2,   /* count and sum, and min and max if they are used */
    KF_HAS_GENERAL = 4, /* the totals as they are in memory */
    KF_PLACES_SHIFT = 3,
    KF_ONE_WIDE_TAG = 0xfe, /* a kf_decimal, and nothing else */
};

enum { KF_TOTALS, KF_TALLIES, KF_READINGS, KF_VALUES };

enum { KF_PAGE_BITS = 8, KF_PAGE = 1 << KF_PAGE_BITS, KF_WHOLE_PAGE = -1 };

typedef enum { KF_NO_FILL, KF_FILL_EMPTY, KF_FILL_PREVIOUS, KF_FILL_LINEAR, KF_FILL_NUMBER } kf_fill;

typedef struct {
    kf_scheme scheme;
    kf_chosen *chosen;
    size_t chosen_count;
    unsigned traits; /* of them all */
    bool has_states; /* that are fed readings */
    size_t columns, column_size;
    bool has_parts;
    unsigned page_bits; /* KF_PAGE_BITS or 0 */
    bool has_key_pages; /* there are no periods, and the reducer fills a page with keys */
    uint64_t decimals, min_count;
    kf_fill fill;
    kf_decimal fill_number;
    kf_arena arena;
} kf_stats_job;

static inline bool kf_has_only_tallies(const kf_stats_job *job) {
    return !job->has_states && !(job->traits & KF_USES_RANKS);
}

static inline bool kf_has_piece_keys(const kf_stats_job *job) {
    return job->page_bits && job->traits & KF_USES_RANKS;
}

static inline kf_basics *kf_totals_column(const kf_stats_job *job, const void *totals, size_t column) {
    return (kf_basics *)((char *)totals + column * job->column_size);
}

static inline void *kf_state_of(const kf_basics *basics, const kf_chosen *chosen) {
    return (char *)basics + chosen->offset;
}

/* Gives it to each statistic with a state; `feed` is KF_USES_HOLDS for how long a value held, and otherwise 0. */
KF_INLINE void kf_feed_states(const kf_stats_job *job, kf_basics *basics, const kf_observation *reading,
                              unsigned feed) {
    for (const kf_chosen *chosen = job->chosen; chosen < job->chosen + job->chosen_count; chosen++)
        if (chosen->statistic->add && (chosen->statistic->traits & KF_USES_HOLDS) == feed)
            chosen->statistic->add(kf_state_of(basics, chosen), reading, &chosen->argument);
}

static inline const char *kf_value_name(const kf_stats_job *job, size_t column) {
    return job->scheme.plan->fields[job->scheme.plan->values.items[column].field].name;
}

static inline kf_int128 kf_narrow_to_units(int64_t narrow, unsigned places) {
    return (kf_int128)narrow * (int64_t)kf_powers_of_ten[KF_SUM_PLACES - places];
}

void kf_column_totals_merge(const kf_stats_job *job, kf_basics *basics, const kf_basics *more);
void kf_totals_merge(const kf_stats_job *job, void *totals, const void *more);

void kf_stats_set_mapper(kf_engine_job *job);
void kf_stats_set_reducer(kf_engine_job *job);

#endif
