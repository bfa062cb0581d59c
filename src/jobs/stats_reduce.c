/* Adds up each piece's partial totals, slides windows over the pieces under --every, and hands on each row. */
#include "base/flags.h"
#include "base/limits.h"
#include "jobs/pile.h"
#include "jobs/series.h"
#include "jobs/sliding.h"

enum { PILED_AT_ONCE = 256, FEWEST_AT_ONCE = 16, KEYS_AT_ONCE = 64, MOST_KEY_TEXT = 16 << 10 };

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
} stats_reducer;

static bool reducer_init(const void *context, void *state, kf_space space, kf_error *error) {
    stats_reducer *reducer = state;
    const kf_stats_job *job = reducer->job = context;
    size_t pieces = job->has_key_pages ? KEYS_AT_ONCE : (size_t)1 << job->page_bits;
    reducer->sliding =
        (kf_sliding){.job = job, .memory = job->traits & KF_USES_RANKS ? space.memory / 4 : space.memory};
    reducer->picker.space = kf_space_share(space, 1, 2);
    bool has_jumbles = job->page_bits && job->traits & KF_USES_RANKS;
    if (!(reducer->piles = KF_NEW(kf_spool, job->columns, error)) ||
        (has_jumbles && !(reducer->jumbles = KF_NEW(kf_jumble, job->columns, error))))
        return false;
    const kf_spool empty = {.limit = space.stress ? space.stress : space.memory / (has_jumbles ? 8 : 4) / job->columns,
                            .temp_dir = space.temp_dir};
    for (size_t i = 0; i < job->columns; i++) {
        reducer->piles[i] = empty;
        if (has_jumbles)
            reducer->jumbles[i].values = empty;
    }
    return kf_series_init(&reducer->series, job, error) &&
           (reducer->picks = KF_NEW(kf_pick, job->chosen_count, error)) &&
           (reducer->page = kf_allocate(job->columns * pieces, job->column_size, error)) &&
           (reducer->window_totals = kf_allocate(job->columns, job->column_size, error)) &&
           (reducer->unpacked = kf_allocate(1, job->column_size, error));
}

static void reducer_release(void *state) {
    stats_reducer *reducer = state;
    for (size_t i = 0; reducer->piles && i < reducer->job->columns; i++)
        kf_spool_release(&reducer->piles[i]);
    for (size_t i = 0; reducer->jumbles && i < reducer->job->columns; i++)
        kf_spool_release(&reducer->jumbles[i].values);
    kf_free(reducer->piles);
    kf_free(reducer->jumbles);
    kf_free(reducer->picks);
    kf_free(reducer->page);
    kf_free(reducer->window_totals);
    kf_free(reducer->unpacked);
    kf_series_release(&reducer->series);
    kf_buffer_release(&reducer->page_key);
    kf_buffer_release(&reducer->sliding.pieces);
    kf_buffer_release(&reducer->picker.values);
}

KF_INLINE char *piece_totals(const stats_reducer *reducer, size_t piece) {
    return reducer->page + piece * reducer->job->columns * reducer->job->column_size;
}

KF_INLINE void add_narrow(kf_basics *basics, const kf_tally *tally, unsigned places, bool with_extremes) {
    kf_decimal min = {tally->min, -(int)places}, max = {tally->max, -(int)places};
    if (with_extremes && (!basics->count || kf_decimal_order(&min, &basics->min) < 0))
        basics->min = min;
    if (with_extremes && (!basics->count || kf_decimal_order(&max, &basics->max) > 0))
        basics->max = max;
    basics->count += (uint64_t)tally->count;
    kf_sum_add_units(&basics->sum, kf_narrow_to_units(tally->sum, places));
}

KF_INLINE void add_tally(const kf_stats_job *job, kf_basics *basics, uint8_t tag, const uint8_t **at) {
    bool has_several = tag & KF_HAS_TALLY, with_extremes = job->traits & KF_USES_EXTREMES;
    kf_tally tally = {.count = has_several ? kf_get_integer(at) : 1};
    tally.min = tally.max = tally.sum = kf_get_integer(at);
    if (has_several && with_extremes) {
        tally.min = kf_get_integer(at);
        tally.max = kf_get_integer(at);
    }
    add_narrow(basics, &tally, tag >> KF_PLACES_SHIFT, with_extremes);
}

typedef struct {
    const uint8_t *at;
    size_t width;
} packed_list;

KF_INLINE packed_list take_list(const uint8_t **at, size_t count) {
    packed_list list = {*at + 1, **at};
    *at = list.at + count * list.width;
    return list;
}

KF_INLINE int64_t take_number(packed_list *list) {
    size_t unused = 64 - 8 * list->width;
    list->at += list->width;
    return (int64_t)(kf_load64(list->at - list->width) << unused) >> unused;
}

KF_INLINE void add_pieces(stats_reducer *reducer, const uint8_t *at, const uint8_t *end, bool are_tallies,
                          bool with_extremes) {
    const kf_stats_job *job = reducer->job;
    char *first = (char *)kf_totals_column(job, reducer->page, (size_t)kf_get_integer(&at));
    const size_t piece_size = job->columns * job->column_size;
    const unsigned places = (unsigned)kf_get_integer(&at);
    size_t count = are_tallies ? (size_t)kf_get_integer(&at) : (size_t)(end - at - 1) / *at;
    packed_list lists[4] = {take_list(&at, count)};
    for (size_t i = 1; are_tallies && i < (with_extremes ? 4 : 2); i++)
        lists[i] = take_list(&at, count);
    while (count--) {
        size_t piece = *lists->at;
        int64_t number = take_number(lists) >> KF_PAGE_BITS;
        kf_tally tally = {1, number, number, number};
        if (are_tallies)
            tally.count = number, tally.sum = take_number(&lists[1]);
        if (are_tallies && with_extremes)
            tally.min = take_number(&lists[2]), tally.max = take_number(&lists[3]);
        reducer->filled[piece] = true;
        add_narrow((kf_basics *)(first + piece * piece_size), &tally, places, with_extremes);
    }
}

static void add_one_wide(kf_basics *basics, const uint8_t **at) {
    kf_basics one = {.count = 1};
    memcpy(&one.min, *at, sizeof one.min);
    *at += sizeof one.min;
    one.max = one.min;
    (void)kf_sum_add(&one.sum, one.min); /* the mapper has refused a value that is too large, if sums are used */
    kf_basics_merge(basics, &one);
}

KF_INLINE void add_totals(stats_reducer *reducer, size_t first_piece, const uint8_t *at) {
    const kf_stats_job *job = reducer->job;
    char *totals = piece_totals(reducer, first_piece + *at);
    reducer->filled[*at++] = true;
    if (kf_is_given(job->scheme.session)) {
        kf_time first = kf_get_ordered_time(&at, 0);
        kf_stretch_widen(&reducer->stretch, (kf_stretch){first, kf_get_ordered_time(&at, 0)});
    }
    for (size_t column = 0; column < job->columns; column++) {
        kf_basics *basics = kf_totals_column(job, totals, column);
        uint8_t tag = *at++;
        if (KF_UNLIKELY(tag == KF_ONE_WIDE_TAG)) {
            add_one_wide(basics, &at);
            continue;
        }
        if (tag & (KF_HAS_ONE | KF_HAS_TALLY))
            add_tally(job, basics, tag, &at);
        if (tag & KF_HAS_GENERAL) {
            memcpy(reducer->unpacked, at, job->column_size);
            kf_column_totals_merge(job, basics, (const kf_basics *)reducer->unpacked);
            at += job->column_size;
        }
    }
}

/* All of one piece. */
KF_INLINE bool pile_up(stats_reducer *reducer, size_t column, const kf_piled *values, size_t count, kf_error *error) {
    kf_jumble *jumble = reducer->jumbles ? &reducer->jumbles[column] : nullptr;
    if (jumble)
        jumble->counts[values->piece] += count;
    return kf_spool_add(jumble ? &jumble->values : &reducer->piles[column], values, count * sizeof *values, error);
}

KF_HOT static bool pile_readings(stats_reducer *reducer, const uint8_t *at, const uint8_t *end, kf_error *error) {
    kf_jumble *jumble = &reducer->jumbles[kf_get_integer(&at)];
    const unsigned places = (unsigned)kf_get_integer(&at);
    kf_piled values[PILED_AT_ONCE];
    for (packed_list list = take_list(&at, 0); list.at < end;) {
        size_t count = 0;
        for (; list.at < end && count < PILED_AT_ONCE; count++) {
            int64_t number = take_number(&list);
            values[count] = (kf_piled){kf_narrow_to_units(number >> KF_PAGE_BITS, places), 1, number & (KF_PAGE - 1)};
            jumble->counts[values[count].piece]++;
        }
        if (!kf_spool_add(&jumble->values, values, count * sizeof *values, error))
            return false;
    }
    return true;
}

KF_HOT static bool add_values(stats_reducer *reducer, size_t first_piece, const uint8_t *at, const uint8_t *end,
                              kf_error *error) {
    const size_t column = (size_t)kf_get_integer(&at);
    const unsigned places = (unsigned)kf_get_integer(&at), piece = *at++;
    kf_piled values[PILED_AT_ONCE];
    if (places > KF_SUM_PLACES) {
        *values = (kf_piled){.times = 1, .piece = piece};
        memcpy(values, at, sizeof values->units);
        return pile_up(reducer, column, values, 1, error);
    }
    kf_tally tally = {.min = INT64_MAX, .max = INT64_MIN};
    while (at < end) {
        size_t count = 0;
        for (; at < end && count < PILED_AT_ONCE; count++) {
            int64_t doubled = kf_get_integer(&at), value = doubled >> 1, times = doubled & 1 ? kf_get_integer(&at) : 1;
            values[count] = (kf_piled){kf_narrow_to_units(value, places), (uint32_t)times, piece};
            tally = (kf_tally){tally.count + times, tally.sum + value * times, KF_MIN(tally.min, value),
                               KF_MAX(tally.max, value)};
        }
        if (!pile_up(reducer, column, values, count, error))
            return false;
    }
    reducer->filled[piece] = true;
    add_narrow(kf_totals_column(reducer->job, piece_totals(reducer, first_piece + piece), column), &tally, places,
               reducer->job->traits & KF_USES_EXTREMES);
    return true;
}

/* Tells each piece where its values are. */
static bool finish_pile(stats_reducer *reducer, size_t first_piece, size_t column, kf_error *error) {
    kf_jumble *jumble = reducer->jumbles ? &reducer->jumbles[column] : nullptr;
    kf_spool *pile = &reducer->piles[column];
    uint64_t at = reducer->pile_starts[column];
    if (jumble && !kf_jumble_unload(jumble, pile, &reducer->picker, error))
        return false;
    for (size_t piece = 0; at < kf_spool_size(pile); piece++) {
        if (jumble && !jumble->counts[piece])
            continue;
        kf_basics *basics = kf_totals_column(reducer->job, piece_totals(reducer, first_piece + piece), column);
        basics->pile_start = at;
        basics->pile_end = at = jumble ? at + jumble->counts[piece] * sizeof(kf_piled) : kf_spool_size(pile);
        if (jumble)
            jumble->counts[piece] = 0;
    }
    return true;
}

KF_HOT static bool read_page(stats_reducer *reducer, size_t first_piece, kf_merger *in, kf_error *error) {
    const kf_stats_job *job = reducer->job;
    size_t piled = job->traits & KF_USES_RANKS ? job->columns : 0;
    for (size_t column = 0; column < piled; column++) {
        if (kf_sliding_is_empty(&reducer->sliding) && !reducer->has_session)
            kf_spool_clear(&reducer->piles[column]);
        reducer->pile_starts[column] = kf_spool_size(&reducer->piles[column]);
    }

    if (!kf_key_remember(&reducer->page_key, in->key, error))
        return false;
    do {
        const uint8_t *value = (const uint8_t *)in->value.data, *end = value + in->value.size;
        if (*value == KF_TOTALS)
            add_totals(reducer, first_piece, value + 1);
        else if (*value == KF_TALLIES && !(job->traits & KF_USES_EXTREMES))
            add_pieces(reducer, value + 1, nullptr, true, false);
        else if (*value == KF_READINGS && !(job->traits & KF_USES_EXTREMES))
            add_pieces(reducer, value + 1, end, false, false);
        else if (*value != KF_VALUES)
            add_pieces(reducer, value + 1, end, *value == KF_TALLIES, true);
        else if (!add_values(reducer, first_piece, value + 1, end, error))
            return false;
        if ((piled && *value == KF_READINGS && !pile_readings(reducer, value + 1, end, error)) ||
            !kf_merger_advance(in, error))
            return false;
    } while (in->has_record && kf_key_starts_with(in->key, (kf_text){reducer->page_key.data, reducer->page_key.size}));
    for (size_t column = 0; column < piled; column++)
        if (!finish_pile(reducer, first_piece, column, error))
            return false;
    return true;
}

static bool pick_percentiles(stats_reducer *reducer, char *totals, kf_outlet *outlet, kf_error *error) {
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

static bool add_row(stats_reducer *reducer, int64_t period, char *totals, kf_outlet *outlet, kf_error *error) {
    return !kf_series_accepts(&reducer->series, totals) ||
           (pick_percentiles(reducer, totals, outlet, error) &&
            kf_series_add(&reducer->series, period, totals, outlet, error));
}

/* Prints the windows that have pieces and end by this time. */
static bool slide_to(stats_reducer *reducer, int64_t time, kf_outlet *outlet, kf_error *error) {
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

static bool add_piece(stats_reducer *reducer, int64_t piece, const char *totals, kf_outlet *outlet, kf_error *error) {
    const kf_windows *windows = &reducer->series.labels.windows;
    int64_t start = kf_grid_start(&windows->pieces, piece);
    if (!slide_to(reducer, start, outlet, error))
        return false;
    if (kf_sliding_is_empty(&reducer->sliding))
        reducer->window = kf_windows_first(windows, start);
    bool is_between_windows = start < kf_grid_start(&windows->starts, reducer->window);
    return is_between_windows || kf_sliding_push(&reducer->sliding, start, totals, error);
}

KF_INLINE void clear_pieces(stats_reducer *reducer, size_t first, size_t count) {
    memset(piece_totals(reducer, first), 0, count * reducer->job->columns * reducer->job->column_size);
    memset(reducer->filled + first, false, count);
}

static bool add_page(stats_reducer *reducer, kf_page page, uint16_t *pieces, size_t count, kf_outlet *outlet,
                     kf_error *error) {
    size_t lowest = pieces[0], highest = pieces[count - 1], kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kf_series_accepts(&reducer->series, piece_totals(reducer, pieces[i])))
            pieces[kept++] = pieces[i];
    bool ok = kf_series_add_page(&reducer->series, page, pieces, kept, outlet, error);
    clear_pieces(reducer, lowest, highest + 1 - lowest);
    return ok;
}

static bool reduce_page(stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    const kf_stats_job *job = reducer->job;
    int64_t first = kf_labels_period(&reducer->series.labels, in->key) * (1 << job->page_bits);
    uint16_t pieces[KF_PAGE];
    pieces[0] = 0;
    bool overlaps = kf_is_given(job->scheme.every);
    /* Sliding first may empty the window, and so let the piles be cleared. */
    bool ok = (!overlaps || job->page_bits ||
               slide_to(reducer, kf_grid_start(&reducer->series.labels.windows.pieces, first), outlet, error)) &&
              read_page(reducer, 0, in, error);
    size_t count = job->page_bits ? kf_list_rows(reducer->filled, KF_PAGE, true, pieces) : 1;
    if (count >= FEWEST_AT_ONCE && !overlaps && !job->fill) {
        for (size_t i = 0; ok && job->traits & KF_USES_RANKS && i < count; i++)
            ok = pick_percentiles(reducer, piece_totals(reducer, pieces[i]), outlet, error);
        return ok && add_page(reducer, (kf_page){reducer->page, first}, pieces, count, outlet, error);
    }
    for (const uint16_t *piece = pieces; ok && piece < pieces + count; piece++) {
        char *totals = piece_totals(reducer, *piece);
        ok = overlaps ? add_piece(reducer, first + *piece, totals, outlet, error)
                      : add_row(reducer, first + *piece, totals, outlet, error);
        clear_pieces(reducer, *piece, 1);
    }
    return ok;
}

/* A key with a single row leaves the processor little to overlap, so several are added up, and then printed. */
static bool reduce_keys(stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    kf_labels *labels = &reducer->series.labels;
    uint16_t pieces[KEYS_AT_ONCE];
    size_t starts[KEYS_AT_ONCE + 1], count = 0;
    starts[0] = labels->cells.bytes.size = 0;
    do {
        if (!kf_labels_add_key(labels, in->key, outlet->rows.style, error) || !read_page(reducer, count, in, error) ||
            !pick_percentiles(reducer, piece_totals(reducer, count), outlet, error))
            return false;
        pieces[count] = (uint16_t)count;
        starts[++count] = labels->cells.bytes.size;
    } while (in->has_record && count < KEYS_AT_ONCE && starts[count] < MOST_KEY_TEXT);
    return add_page(reducer, (kf_page){reducer->page, .key_starts = starts}, pieces, count, outlet, error);
}

/* Prints the session so far if a reading at this time would start another. */
static bool end_session(stats_reducer *reducer, kf_time next, kf_outlet *outlet, kf_error *error) {
    if (!reducer->has_session || !kf_ends_session(reducer->job->scheme.session, reducer->series.session.last, next))
        return true;
    reducer->has_session = false;
    return add_row(reducer, 0, reducer->window_totals, outlet, error);
}

/* The key tells the stretch's first second, which is mostly enough to end the session before the piles grow. */
static bool reduce_stretch(stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    size_t size = reducer->job->columns * reducer->job->column_size;
    reducer->stretch = KF_NO_STRETCH;
    if (!end_session(reducer, (kf_time){kf_labels_period(&reducer->series.labels, in->key), 0}, outlet, error) ||
        !read_page(reducer, 0, in, error) || !end_session(reducer, reducer->stretch.first, outlet, error))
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

static bool reduce_key(stats_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    kf_labels *labels = &reducer->series.labels;
    bool ok = kf_labels_set_key(labels, in->key, outlet->rows.style, error);
    while (ok && in->has_record && kf_labels_have_key(labels, in->key))
        ok = (kf_is_given(reducer->job->scheme.session) ? reduce_stretch : reduce_page)(reducer, in, outlet, error);
    return ok && end_session(reducer, (kf_time){KF_NO_TIME, 0}, outlet, error) &&
           slide_to(reducer, INT64_MAX, outlet, error) && kf_series_end_key(&reducer->series, outlet, error);
}

static bool reduce(void *state, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    stats_reducer *reducer = state;
    bool ok = true;
    while (ok && in->has_record)
        ok = (reducer->job->has_key_pages ? reduce_keys : reduce_key)(reducer, in, outlet, error);
    return ok;
}

void kf_stats_set_reducer(kf_engine_job *job) {
    job->reducer_size = sizeof(stats_reducer);
    job->reducer_init = reducer_init;
    job->reduce = reduce;
    job->reducer_release = reducer_release;
}
