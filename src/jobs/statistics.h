/* The statistics. To add one, add its entry to the table in statistics.c, and its functions above it.
 *
 * A group's totals are, for each value column, a kf_basics followed by the state of each statistic that has one. All
 * zero bytes is the state of no readings, and states merge exactly, in any order. */
#ifndef KF_JOBS_STATISTICS_H
#define KF_JOBS_STATISTICS_H

#include "base/error.h"
#include "types/calendar.h"
#include "types/ratio.h"

typedef struct {
    uint64_t count, missing;
    kf_sum sum;
    kf_decimal min, max;
    uint64_t pile_start, pile_end; /* where the reducer has put the values, for percentiles */
} kf_basics;

void kf_basics_merge(kf_basics *basics, const kf_basics *more);

typedef struct {
    kf_decimal value;
    kf_int128 units; /* the value in 10^-18, if the job has KF_USES_UNITS */
    kf_time time;
    uint64_t position;
    kf_int128 weight; /* 0 if it is missing */
} kf_observation;

typedef enum {
    KF_RESULT_EMPTY,
    KF_RESULT_COUNT,
    KF_RESULT_EXACT,
    KF_RESULT_COMPUTED,
    KF_RESULT_ROUNDED,
    KF_RESULT_TIME
} kf_result_kind;

typedef struct {
    kf_result_kind kind;
    uint64_t count;
    kf_decimal exact;
    kf_time time;
    kf_int128 rounded; /* the digits of a computed result, as printed */
    kf_ratio computed;
} kf_result;

enum {
    KF_USES_UNITS = 1,
    KF_USES_EXTREMES = 2,
    KF_USES_TIME = 4,
    KF_USES_WEIGHT = 8,
    KF_USES_HOLDS = 16, /* it is fed how long values held, as weights, in place of readings */
    KF_USES_MISSING = 32,
    KF_USES_RANKS = 64, /* its state is a kf_ranked, which the reducer fills in */
    KF_NEEDS_NO_NEGATIVES = 128,
    KF_IS_NOT_CARRIED = 256, /* by --fill previous or linear */
};

typedef struct {
    const char *name; /* ending in ':' if a number follows */
    kf_result_kind kind;
    unsigned traits;
    size_t state_size;
    void (*add)(void *state, const kf_observation *reading, const kf_decimal *argument);
    void (*merge)(void *state, const void *more);
    /* The result has the statistic's kind, which this may change to empty. Only counts are asked of no readings.
     * False if the result is out of range. */
    bool (*finish)(const kf_basics *basics, const void *state, const kf_decimal *argument, kf_result *result);
} kf_statistic;

typedef struct {
    const kf_statistic *statistic;
    const char *name; /* as typed */
    kf_decimal argument;
    size_t offset; /* of its state, from the kf_basics */
} kf_chosen;

bool kf_statistic_parse(kf_text name, kf_chosen *chosen, kf_error *error);

/* Allows a result that is rounded at once, which is quicker for a mean and a standard deviation. */
void kf_statistic_round_early(kf_chosen *chosen, int decimals);

/* The two values that a percentile lies between, in units. */
typedef struct [[gnu::packed, gnu::aligned(8)]] {
    kf_int128 below, above;
} kf_ranked;

/* From 0: the place in the sorted values of the one below. */
uint64_t kf_percentile_rank(const kf_decimal *percent, uint64_t count);

#endif
