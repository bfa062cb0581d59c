/* How a command's readings fall into groups, and how a group is written at the front of a record's key:
 *
 *   key columns, as ordered text | the grid's origin, under --align first | the period, or the session's start */
#ifndef KF_JOBS_SCHEME_H
#define KF_JOBS_SCHEME_H

#include "jobs/run.h"
#include "types/ordered.h"
#include "types/period.h"

#include <keyfold/commands.h>

/* A command's job starts with one of these, so that the order's callbacks can be shared. */
typedef struct {
    kf_length per, offset, every, session, max_gap;
    bool is_aligned;
    enum { KF_KEEP_DUPLICATES, KF_FIRST_DUPLICATE, KF_LAST_DUPLICATE } dedupe;
    bool has_other_grid; /* that --grid-offset can shift */
    bool has_holds;      /* a statistic needs to know how long each reading held */
    bool spans_periods;  /* the reducer needs all of a key's periods */

    /* Set by kf_scheme_prepare. */
    const kf_plan *plan;
    kf_windows windows; /* without --every, its two grids are the same */
} kf_scheme;

static inline bool kf_is_given(kf_length length) {
    return length.months || length.seconds;
}

static inline int64_t kf_add_length(int64_t seconds, kf_length length) {
    return length.months ? kf_add_months(seconds, length.months) : seconds + length.seconds;
}

static inline bool kf_scheme_has_period(const kf_scheme *scheme) {
    return kf_is_given(scheme->per) || kf_is_given(scheme->session);
}

/* Leaves the length alone if `text` is null. */
bool kf_parse_length_option(const char *option, const char *text, kf_length *length, kf_error *error);
bool kf_parse_count_option(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *count,
                           kf_error *error);
/* Asks for what cutting time at this length needs. */
void kf_request_length(kf_request *request, kf_length length);

/* Set `every` first, if there is one. */
bool kf_scheme_parse(kf_scheme *scheme, const kf_grouping *grouping, kf_request *request, kf_error *error);
/* Sets the job's context and its order. */
bool kf_scheme_prepare(kf_scheme *scheme, const kf_plan *plan, kf_engine_job *job, kf_error *error);

/* Moves a copy of the scheme's windows to a key's origin. */
void kf_scheme_align(const kf_scheme *scheme, kf_windows *windows, int64_t origin);

/* The size of the key columns at the front of a key. */
size_t kf_scheme_key_size(const kf_scheme *scheme, kf_text key);
/* Likewise, with the origin and the period. */
size_t kf_scheme_group_size(const kf_scheme *scheme, kf_text key);
int64_t kf_hash_to_part(kf_text bytes, size_t parts);

/* The key columns and the period's. There must be room for two more than the keys. Returns how many. */
size_t kf_scheme_columns(const kf_scheme *scheme, kf_result_column *columns);

#endif
