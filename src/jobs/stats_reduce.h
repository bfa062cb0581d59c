/* What a reducer of `keyfold stats` holds. */
#ifndef KF_JOBS_STATS_REDUCE_H
#define KF_JOBS_STATS_REDUCE_H

#include "base/limits.h"
#include "jobs/pile.h"
#include "jobs/series.h"
#include "jobs/sliding.h"

typedef struct {
    const kf_stats_job *job;
    kf_series series;
    kf_buffer page_key;
    char *page, *window_totals, *unpacked;
    uint8_t filled[KF_PAGE]; /* the pieces of the page that have totals; the others are zero */
    kf_stretch stretch;      /* of the page, under --session, when `window_totals` has the session so far */
    bool has_session;
    kf_sliding sliding;
    int64_t window; /* the next to print, if `sliding` has pieces */
    kf_spool *piles;
    kf_jumble *jumbles;                  /* before the piles, if a page has several pieces */
    uint64_t pile_starts[KF_MAX_FIELDS]; /* of the page */
    kf_picker picker;
    kf_pick *picks;
} kf_stats_reducer;

KF_INLINE char *kf_piece_totals(const kf_stats_reducer *reducer, size_t piece) {
    return reducer->page + piece * reducer->job->columns * reducer->job->column_size;
}

/* Takes all records with the current key, whose pieces go into the page from `first_piece` on. */
bool kf_stats_read_page(kf_stats_reducer *reducer, size_t first_piece, kf_merger *in, kf_error *error);

#endif
