/* What a reducer of `keyfold stats` holds. */
#ifndef KF_JOBS_STATS_REDUCE_H
#define KF_JOBS_STATS_REDUCE_H

#include "jobs/jumble.h"
#include "jobs/series.h"
#include "jobs/sliding.h"

typedef struct {
    const kf_stats_job *job;
    kf_series series;
    kf_buffer record_key, page_key;
    char *page, *window_totals, *unpacked;
    uint8_t filled[KF_PAGE]; /* the pieces of the page that have totals; the others are zero */
    kf_stretch stretch;      /* of the page, under --session, when `window_totals` has the session so far */
    bool has_session;
    kf_sliding sliding;
    int64_t window; /* the next to print, if `sliding` has pieces */
    kf_spool *piles;
    kf_jumble *jumbles; /* for listed readings, if there are piece keys */
    kf_picker picker;
    kf_pick *picks;
} kf_stats_reducer;

KF_INLINE char *kf_piece_totals(const kf_stats_reducer *reducer, size_t piece) {
    return reducer->page + piece * reducer->job->columns * reducer->job->column_size;
}

/* Takes all records with the current key: those of a page, or of a group that is to be this piece of the page. */
bool kf_stats_read_records(kf_stats_reducer *reducer, size_t piece, kf_merger *in, kf_error *error);
/* Likewise, unless `in` is null, and piles the piece's values up, with those in the jumbles. */
bool kf_stats_read_piece(kf_stats_reducer *reducer, size_t piece, kf_merger *in, kf_error *error);

#endif
