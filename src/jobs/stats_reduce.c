/* Walks the pages, slides windows over their pieces under --every, joins sessions, and hands on each row. */
#include "jobs/stats_reduce.h"

#include "base/flags.h"

enum { FEWEST_AT_ONCE = 16, KEYS_AT_ONCE = 64, MOST_KEY_TEXT = 16 << 10 };

static kf_spool spool_within(kf_space space) {
    return (kf_spool){.limit = space.stress ? space.stress : space.memory, .temp_dir = space.temp_dir};
}

static bool reducer_init(const void *context, void *state, kf_space space, kf_error *error) {
    kf_stats_reducer *reducer = state;
    const kf_stats_job *job = reducer->job = context;
    size_t pieces = job->has_key_pages ? KEYS_AT_ONCE : (size_t)1 << job->page_bits;
    reducer->sliding =
        (kf_sliding){.job = job, .memory = job->traits & KF_USES_RANKS ? space.memory / 4 : space.memory};
    reducer->picker.space = kf_space_share(space, 1, 2);
    if (!(reducer->piles = KF_NEW(kf_spool, job->columns, error)) ||
        (kf_has_piece_keys(job) && !(reducer->jumbles = KF_NEW(kf_jumble, job->columns, error))))
        return false;
    /* The piles have a quarter. Jumbles take the sliding window's, or share that of the piles if there is a window. */
    const size_t halves = reducer->jumbles && kf_is_given(job->scheme.every) ? 2 : 1;
    for (size_t i = 0; i < job->columns; i++) {
        reducer->piles[i] = spool_within(kf_space_share(space, 1, 4 * halves * job->columns));
        if (reducer->jumbles)
            reducer->jumbles[i].layers = spool_within(kf_space_share(space, 1, 12 * halves * job->columns));
    }
    return kf_series_init(&reducer->series, job, error) &&
           (reducer->picks = KF_NEW(kf_pick, job->chosen_count, error)) &&
           (reducer->page = kf_allocate(job->columns * pieces, job->column_size, error)) &&
           (reducer->window_totals = kf_allocate(job->columns, job->column_size, error)) &&
           (reducer->unpacked = kf_allocate(1, job->column_size, error));
}

static void reducer_release(void *state) {
    kf_stats_reducer *reducer = state;
    for (size_t i = 0; reducer->piles && i < reducer->job->columns; i++)
        kf_spool_release(&reducer->piles[i]);
    for (size_t i = 0; reducer->jumbles && i < reducer->job->columns; i++)
        kf_jumble_release(&reducer->jumbles[i]);
    kf_free(reducer->piles);
    kf_free(reducer->jumbles);
    kf_free(reducer->picks);
    kf_free(reducer->page);
    kf_free(reducer->window_totals);
    kf_free(reducer->unpacked);
    kf_series_release(&reducer->series);
    kf_buffer_release(&reducer->record_key);
    kf_buffer_release(&reducer->page_key);
    kf_buffer_release(&reducer->sliding.pieces);
    kf_buffer_release(&reducer->picker.values);
}

static bool pick_percentiles(kf_stats_reducer *reducer, char *totals, kf_outlet *outlet, kf_error *error) {
    const kf_stats_job *job = reducer->job;
    for (size_t column = 0; job->traits & KF_USES_RANKS && column < job->columns; column++) {
        kf_basics *basics = kf_totals_column(job, totals, column);
        size_t count = 0;
        for (const kf_chosen *chosen = job->chosen; basics->count && chosen < job->chosen + job->chosen_count; chosen++)
            if (chosen->statistic->traits & KF_USES_RANKS)
                reducer->picks[count++] =
                    (kf_pick){kf_percentile_rank(&chosen->argument, basics->count), kf_state_of(basics, chosen)};
        if (count && !kf_pile_pick(&reducer->picker, &reducer->piles[column], basics, reducer->picks, count,
                                   &outlet->counters, error))
            return false;
    }
    return true;
}

static bool add_picked_row(kf_stats_reducer *reducer, int64_t period, char *totals, kf_outlet *outlet,
                           kf_error *error) {
    return !kf_series_accepts(&reducer->series, totals) ||
           kf_series_add(&reducer->series, period, totals, outlet, error);
}

static bool add_row(kf_stats_reducer *reducer, int64_t period, char *totals, kf_outlet *outlet, kf_error *error) {
    return pick_percentiles(reducer, totals, outlet, error) && add_picked_row(reducer, period, totals, outlet, error);
}

/* Prints the windows that have pieces and end by this time. */
static bool slide_to(kf_stats_reducer *reducer, int64_t time, kf_outlet *outlet, kf_error *error) {
    const kf_windows *windows = &reducer->series.labels.windows;
    while (!kf_sliding_is_empty(&reducer->sliding) && kf_windows_end(windows, reducer->window) <= time) {
        kf_sliding_total(&reducer->sliding, reducer->window_totals);
        if (!add_row(reducer, reducer->window, reducer->window_totals, outlet, error))
            return false;
        reducer->window = kf_grid_next(&windows->starts, reducer->window);
        kf_sliding_drop_before(&reducer->sliding, kf_grid_start(&windows->starts, reducer->window));
    }
    return true;
}

static bool add_piece(kf_stats_reducer *reducer, int64_t piece, const char *totals, kf_outlet *outlet,
                      kf_error *error) {
    const kf_windows *windows = &reducer->series.labels.windows;
    int64_t start = kf_grid_start(&windows->pieces, piece);
    if (!slide_to(reducer, start, outlet, error))
        return false;
    if (kf_sliding_is_empty(&reducer->sliding))
        reducer->window = kf_windows_first(windows, start);
    bool is_between_windows = start < kf_grid_start(&windows->starts, reducer->window);
    return is_between_windows || kf_sliding_push(&reducer->sliding, start, totals, error);
}

KF_INLINE void clear_pieces(kf_stats_reducer *reducer, size_t first, size_t count) {
    memset(kf_piece_totals(reducer, first), 0, count * reducer->job->columns * reducer->job->column_size);
    memset(reducer->filled + first, false, count);
}

static bool add_page(kf_stats_reducer *reducer, kf_page page, uint16_t *pieces, size_t count, kf_outlet *outlet,
                     kf_error *error) {
    size_t lowest = pieces[0], highest = pieces[count - 1], kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kf_series_accepts(&reducer->series, kf_piece_totals(reducer, pieces[i])))
            pieces[kept++] = pieces[i];
    bool ok = kf_series_add_page(&reducer->series, page, pieces, kept, outlet, error);
    clear_pieces(reducer, lowest, highest + 1 - lowest);
    return ok;
}

/* For a job with percentiles, whose piles take a piece at a time. That is then in its windows, or has its picks. */
static bool rank_piece(kf_stats_reducer *reducer, int64_t first, size_t piece, kf_merger *in, kf_outlet *outlet,
                       kf_error *error) {
    const int64_t period = first + (int64_t)piece;
    char *totals = kf_piece_totals(reducer, piece);
    if (!kf_is_given(reducer->job->scheme.every))
        return kf_stats_read_piece(reducer, piece, in, error) && pick_percentiles(reducer, totals, outlet, error);
    /* Sliding first may empty the window, and so let the piles be cleared. */
    return slide_to(reducer, kf_grid_start(&reducer->series.labels.windows.pieces, period), outlet, error) &&
           kf_stats_read_piece(reducer, piece, in, error) && add_piece(reducer, period, totals, outlet, error);
}

/* Of the current record, or KF_PAGE if that is not of the page. */
static int64_t piece_in_key(const kf_stats_reducer *reducer, const kf_merger *in) {
    if (!in->has_record || !kf_key_starts_with(in->key, kf_buffer_text(&reducer->page_key)))
        return KF_PAGE;
    return kf_get_integer(&(const uint8_t *){(const uint8_t *)in->key.data + reducer->page_key.size});
}

static bool rank_page(kf_stats_reducer *reducer, int64_t first, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    const kf_stats_job *job = reducer->job;
    if (!job->page_bits)
        return rank_piece(reducer, first, 0, in, outlet, error);
    const kf_text page_key = {in->key.data, kf_labels_period(&reducer->series.labels, in->key).size};
    bool ok = kf_key_remember(&reducer->page_key, page_key, error);
    if (ok && piece_in_key(reducer, in) == KF_WHOLE_PAGE)
        ok = kf_stats_read_records(reducer, 0, in, error);
    for (size_t column = 0; ok && column < job->columns; column++)
        ok = kf_jumble_order(&reducer->jumbles[column], error);
    for (int64_t piece = 0, next = ok ? piece_in_key(reducer, in) : 0; ok && piece < KF_PAGE; piece++) {
        if (piece == next || reducer->filled[piece])
            ok = rank_piece(reducer, first, (size_t)piece, piece == next ? in : nullptr, outlet, error);
        if (ok && piece == next)
            next = piece_in_key(reducer, in);
    }
    for (size_t column = 0; column < job->columns; column++)
        kf_jumble_clear(&reducer->jumbles[column]);
    return ok;
}

static bool reduce_page(kf_stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    const kf_stats_job *job = reducer->job;
    int64_t first = kf_labels_period(&reducer->series.labels, in->key).period * (1 << job->page_bits);
    uint16_t pieces[KF_PAGE];
    pieces[0] = 0;
    bool overlaps = kf_is_given(job->scheme.every), has_ranks = job->traits & KF_USES_RANKS;
    bool ok = has_ranks ? rank_page(reducer, first, in, outlet, error) : kf_stats_read_records(reducer, 0, in, error);
    size_t count = job->page_bits ? kf_list_rows(reducer->filled, KF_PAGE, true, pieces) : 1;
    if (count >= FEWEST_AT_ONCE && !overlaps && !job->fill)
        return ok && add_page(reducer, (kf_page){reducer->page, first}, pieces, count, outlet, error);
    for (const uint16_t *piece = pieces; ok && piece < pieces + count; piece++) {
        char *totals = kf_piece_totals(reducer, *piece);
        ok = overlaps ? has_ranks || add_piece(reducer, first + *piece, totals, outlet, error)
                      : add_picked_row(reducer, first + *piece, totals, outlet, error);
        clear_pieces(reducer, *piece, 1);
    }
    return ok;
}

/* A key with a single row leaves the processor little to overlap, so several are added up, and then printed. */
static bool reduce_keys(kf_stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    kf_labels *labels = &reducer->series.labels;
    uint16_t pieces[KEYS_AT_ONCE];
    size_t starts[KEYS_AT_ONCE + 1], count = 0;
    starts[0] = labels->cells.bytes.size = 0;
    do {
        if (!kf_labels_add_key(labels, in->key, outlet->rows.style, error) ||
            !kf_stats_read_piece(reducer, count, in, error) ||
            !pick_percentiles(reducer, kf_piece_totals(reducer, count), outlet, error))
            return false;
        pieces[count] = (uint16_t)count;
        starts[++count] = labels->cells.bytes.size;
    } while (in->has_record && count < KEYS_AT_ONCE && starts[count] < MOST_KEY_TEXT);
    return add_page(reducer, (kf_page){reducer->page, .key_starts = starts}, pieces, count, outlet, error);
}

/* Prints the session so far if a reading at this time would start another. */
static bool end_session(kf_stats_reducer *reducer, kf_time next, kf_outlet *outlet, kf_error *error) {
    if (!reducer->has_session || !kf_ends_session(reducer->job->scheme.session, reducer->series.session.last, next))
        return true;
    reducer->has_session = false;
    return add_row(reducer, 0, reducer->window_totals, outlet, error);
}

/* The key tells the stretch's first second, which is mostly enough to end the session before the piles grow. */
static bool reduce_stretch(kf_stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    size_t size = reducer->job->columns * reducer->job->column_size;
    reducer->stretch = KF_NO_STRETCH;
    if (!end_session(reducer, (kf_time){kf_labels_period(&reducer->series.labels, in->key).period, 0}, outlet, error) ||
        !kf_stats_read_piece(reducer, 0, in, error) || !end_session(reducer, reducer->stretch.first, outlet, error))
        return false;
    if (reducer->has_session) {
        kf_totals_merge(reducer->job, reducer->window_totals, reducer->page);
        kf_stretch_widen(&reducer->series.session, reducer->stretch);
    } else {
        memcpy(reducer->window_totals, reducer->page, size);
        reducer->series.session = reducer->stretch;
    }
    memset(reducer->page, 0, size);
    return reducer->has_session = true;
}

static bool reduce_key(kf_stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    kf_labels *labels = &reducer->series.labels;
    bool ok = kf_labels_set_key(labels, in->key, outlet->rows.style, error);
    while (ok && in->has_record && kf_labels_have_key(labels, in->key))
        ok = (kf_is_given(reducer->job->scheme.session) ? reduce_stretch : reduce_page)(reducer, in, outlet, error);
    return ok && end_session(reducer, (kf_time){KF_NO_TIME, 0}, outlet, error) &&
           slide_to(reducer, INT64_MAX, outlet, error) && kf_series_end_key(&reducer->series, outlet, error);
}

static bool reduce(void *state, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    kf_stats_reducer *reducer = state;
    bool ok = true;
    while (ok && in->has_record)
        ok = (reducer->job->has_key_pages ? reduce_keys : reduce_key)(reducer, in, outlet, error);
    return ok;
}

void kf_stats_set_reducer(kf_engine_job *job) {
    job->reducer_size = sizeof(kf_stats_reducer);
    job->reducer_init = reducer_init;
    job->reduce = reduce;
    job->reducer_release = reducer_release;
}
