/* Prints rows of statistics in order, and under --fill the empty periods between those of a key. */
#ifndef KF_JOBS_SERIES_H
#define KF_JOBS_SERIES_H

#include "jobs/labels.h"
#include "jobs/sessions.h"
#include "jobs/stats.h"

typedef struct {
    const kf_stats_job *job;
    kf_labels labels;
    kf_stretch session;            /* of the row to be added, under --session */
    kf_result *results, *previous; /* for each printed cell */
    bool has_previous;
    int64_t previous_period;
    kf_buffer cells, cell_ends; /* of a page, by column */
} kf_series;

bool kf_series_init(kf_series *series, const kf_stats_job *job, kf_error *error);
void kf_series_release(kf_series *series);

/* Whether these totals make a row. */
static inline bool kf_series_accepts(const kf_series *series, const void *totals) {
    for (size_t column = 0; column < series->job->columns; column++) {
        const kf_basics *basics = kf_totals_column(series->job, totals, column);
        if (basics->count >= series->job->min_count && basics->count + basics->missing)
            return true;
    }
    return false;
}
bool kf_series_add(kf_series *series, int64_t period, const void *totals, kf_outlet *outlet, kf_error *error);

/* The pieces of a page are one key's periods, or else keys without a period. */
typedef struct {
    const char *totals;
    int64_t first_period;
    const size_t *key_starts; /* of each piece's cells among the labels', and the last one's end; or null */
} kf_page;

/* Adds several pieces of a page, without --fill, and is quicker. */
bool kf_series_add_page(kf_series *series, kf_page page, const uint16_t *pieces, size_t count, kf_outlet *outlet,
                        kf_error *error);
bool kf_series_end_key(kf_series *series, kf_outlet *outlet, kf_error *error);

#endif
