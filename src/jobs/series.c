#include "jobs/series.h"

#include "base/limits.h"
#include "engine/table.h"

enum { STRIP = 32 };

bool kf_series_init(kf_series *series, const kf_stats_job *job, kf_error *error) {
    *series = (kf_series){.job = job, .labels.scheme = &job->scheme};
    return (series->results = KF_NEW(kf_result, job->columns * job->chosen_count, error)) &&
           (series->previous = KF_NEW(kf_result, job->columns * job->chosen_count, error));
}

void kf_series_release(kf_series *series) {
    kf_labels_release(&series->labels);
    kf_free(series->results);
    kf_free(series->previous);
    kf_buffer_release(&series->cells);
    kf_buffer_release(&series->cell_ends);
}

/* Takes up to KF_DECIMAL_TEXT bytes and the style's widest. */
KF_INLINE char *put_result(char *out, const kf_stats_job *job, const kf_cell_style *style, const kf_result *result) {
    if (result->kind == KF_RESULT_EMPTY || (result->kind == KF_RESULT_TIME && result->time.seconds == KF_NO_TIME))
        return kf_put_brief(kf_put_brief(out, style->before), style->empty);
    out = kf_put_brief(out, style->before_plain);
    if (result->kind == KF_RESULT_ROUNDED)
        out = kf_put_fixed(out, result->rounded, (int)job->decimals);
    else if (result->kind == KF_RESULT_EXACT)
        out = kf_put_decimal(out, result->exact.digits, result->exact.exponent);
    else if (result->kind == KF_RESULT_COUNT)
        out = kf_put_count(out, result->count);
    else if (result->kind == KF_RESULT_COMPUTED)
        out = kf_put_ratio(out, &result->computed, (int)job->decimals);
    else
        out = kf_put_time(out, result->time, &job->scheme.plan->clock);
    return kf_put_brief(out, style->after_plain);
}

KF_INLINE void add_result(const kf_stats_job *job, const kf_result *result, kf_rows *rows) {
    char *out = kf_buffer_room(&rows->bytes, KF_DECIMAL_TEXT + rows->style->widest);
    if (out)
        kf_buffer_end_at(&rows->bytes, put_result(out, job, &rows->style->cells[rows->column++], result));
}

/* False if it is not a number that sums can take. */
static bool to_ratio(const kf_result *result, kf_ratio *ratio) {
    kf_int128 units;
    if (result->kind == KF_RESULT_COMPUTED)
        *ratio = result->computed;
    if (result->kind != KF_RESULT_EXACT || !kf_decimal_to_units(result->exact, &units))
        return result->kind == KF_RESULT_COMPUTED;
    kf_big_set(&ratio->numerator, units);
    kf_big_set(&ratio->denominator, 1);
    ratio->places = KF_SUM_PLACES;
    return true;
}

/* The empty periods from `first` up to `end`, which is a real row's period if `has_next`. */
typedef struct {
    int64_t first, end;
    bool has_next;
} gap;

static void make_filler(const kf_series *series, size_t cell, int64_t period, gap between, kf_result *filler) {
    const kf_stats_job *job = series->job;
    const kf_statistic *statistic = job->chosen[cell % job->chosen_count].statistic;
    const kf_grid *grid = &series->labels.windows.starts;
    bool is_carried = series->has_previous && !(statistic->traits & KF_IS_NOT_CARRIED);
    kf_ratio before, after;
    filler->kind = KF_RESULT_EMPTY;
    if (statistic->kind == KF_RESULT_COUNT) {
        filler->kind = KF_RESULT_COUNT;
        filler->count = 0;
    } else if (job->fill == KF_FILL_PREVIOUS && is_carried) {
        *filler = series->previous[cell];
    } else if (job->fill == KF_FILL_NUMBER && statistic->kind != KF_RESULT_TIME) {
        filler->kind = KF_RESULT_EXACT;
        filler->exact = job->fill_number;
        (void)to_ratio(filler, &filler->computed);
        filler->kind = statistic->kind;
    } else if (job->fill == KF_FILL_LINEAR && is_carried && between.has_next &&
               to_ratio(&series->previous[cell], &before) && to_ratio(&series->results[cell], &after)) {
        int64_t start = kf_grid_start(grid, series->previous_period);
        filler->kind = KF_RESULT_COMPUTED;
        kf_ratio_interpolate(&filler->computed, &before, &after, kf_grid_start(grid, period) - start,
                             kf_grid_start(grid, between.end) - start);
    }
}

/* One stray timestamp must not fill the disk. */
static bool check_length(const kf_grid *grid, gap between, kf_error *error) {
    int64_t period = between.first;
    for (size_t count = 0; between.end - between.first > KF_MAX_FILL && period < between.end; count++) {
        if (count == KF_MAX_FILL) {
            char from[KF_TIME_TEXT + KF_SLACK], to[KF_TIME_TEXT + KF_SLACK];
            *kf_put_period(from, grid, between.first) = *kf_put_period(to, grid, between.end) = '\0';
            return kf_fail(error, "--fill would add more than the limit of a million periods in a row, from %s to %s",
                           from, to) ||
                   kf_hint(error, "--max-gap leaves long gaps unfilled; --from and --to leave stray times out");
        }
        period = kf_grid_next(grid, period);
    }
    return true;
}

static bool fill(const kf_series *series, gap between, kf_outlet *outlet, kf_error *error) {
    const kf_stats_job *job = series->job;
    const kf_grid *grid = &series->labels.windows.starts;
    kf_length max_gap = job->scheme.max_gap;
    if (between.first >= between.end ||
        (kf_is_given(max_gap) &&
         kf_grid_start(grid, between.end) > kf_add_length(kf_grid_start(grid, between.first), max_gap)))
        return true;
    bool ok = kf_is_given(max_gap) || check_length(grid, between, error);
    for (int64_t period = between.first; ok && period < between.end; period = kf_grid_next(grid, period)) {
        kf_labels_begin_row(&series->labels, period, &outlet->rows);
        for (size_t cell = 0; cell < job->columns * job->chosen_count; cell++) {
            kf_result filler;
            make_filler(series, cell, period, between, &filler);
            add_result(job, &filler, &outlet->rows);
        }
        kf_rows_end_row(&outlet->rows);
        ok = kf_outlet_poll(outlet, error);
    }
    return ok;
}

static bool fill_before(const kf_series *series, int64_t period, kf_outlet *outlet, kf_error *error) {
    const kf_plan *plan = series->job->scheme.plan;
    const kf_grid *grid = &series->labels.windows.starts;
    if (series->has_previous)
        return fill(series, (gap){kf_grid_next(grid, series->previous_period), period, true}, outlet, error);
    if (!plan->has_range || plan->from.seconds == -KF_NO_TIME)
        return true;
    int64_t first = kf_is_given(series->job->scheme.every)
                        ? kf_windows_first(&series->labels.windows, plan->from.seconds)
                        : kf_grid_find(grid, plan->from.seconds);
    return fill(series, (gap){first, period, true}, outlet, error);
}

bool kf_series_end_key(kf_series *series, kf_outlet *outlet, kf_error *error) {
    const kf_plan *plan = series->job->scheme.plan;
    const kf_grid *grid = &series->labels.windows.starts;
    bool ok = true;
    if (series->has_previous && plan->has_range && plan->until.seconds != KF_NO_TIME) {
        int64_t last = kf_grid_find(grid, plan->until.seconds - !plan->until.nanos);
        ok = fill(series, (gap){kf_grid_next(grid, series->previous_period), kf_grid_next(grid, last), false}, outlet,
                  error);
    }
    series->has_previous = false;
    return ok;
}

KF_INLINE bool work_out(const kf_stats_job *job, const void *totals, size_t column, const kf_chosen *chosen,
                        kf_result *result, kf_error *error) {
    const kf_basics *basics = kf_totals_column(job, totals, column);
    bool has_enough = basics->count && basics->count >= job->min_count;
    result->kind = has_enough || chosen->statistic->kind == KF_RESULT_COUNT ? chosen->statistic->kind : KF_RESULT_EMPTY;
    return !result->kind || chosen->statistic->finish(basics, kf_state_of(basics, chosen), &chosen->argument, result) ||
           kf_fail(error, "column %s: the %s is too large: the limit is 10^18",
                   KF_SHOW_STRING(kf_value_name(job, column)), chosen->name);
}

KF_INLINE bool work_out_row(const kf_series *series, const void *totals, kf_error *error) {
    const kf_stats_job *job = series->job;
    for (size_t column = 0, cell = 0; column < job->columns; column++)
        for (size_t i = 0; i < job->chosen_count; i++)
            if (!work_out(job, totals, column, &job->chosen[i], &series->results[cell++], error))
                return false;
    return true;
}

bool kf_series_add(kf_series *series, int64_t period, const void *totals, kf_outlet *outlet, kf_error *error) {
    const kf_stats_job *job = series->job;
    kf_result *results = series->results;
    if (!work_out_row(series, totals, error))
        return false;
    if (job->fill && !fill_before(series, period, outlet, error))
        return false;
    kf_labels_begin_row(&series->labels, period, &outlet->rows);
    if (kf_is_given(job->scheme.session)) {
        kf_rows_add_time(&outlet->rows, series->session.first, &job->scheme.plan->clock);
        kf_rows_add_time(&outlet->rows, series->session.last, &job->scheme.plan->clock);
    }
    for (size_t cell = 0; cell < job->columns * job->chosen_count; cell++)
        add_result(job, &results[cell], &outlet->rows);
    kf_rows_end_row(&outlet->rows);
    outlet->counters.groups++;
    if (job->fill) {
        series->results = series->previous;
        series->previous = results;
        series->previous_period = period;
        series->has_previous = true;
    }
    return kf_outlet_poll(outlet, error);
}

/* Two short loops, since the processor overlaps their rounds, and so the divisions. Notes where each cell ends. */
KF_HOT static bool format_cells(kf_series *series, const char *page, const uint16_t *pieces, size_t count, size_t cell,
                                size_t *ends, kf_error *error) {
    const kf_stats_job *job = series->job;
    const kf_row_style *style = series->labels.cells.style;
    const kf_chosen *chosen = &job->chosen[cell % job->chosen_count];
    const size_t piece_size = job->columns * job->column_size, column = cell / job->chosen_count;
    kf_result results[STRIP];
    for (size_t i = 0; i < count; i++) {
        if (!work_out(job, page + pieces[i] * piece_size, column, chosen, &results[i], error))
            return false;
        if (results[i].kind == KF_RESULT_COMPUTED &&
            kf_ratio_round(&results[i].computed, (int)job->decimals, &results[i].rounded))
            results[i].kind = KF_RESULT_ROUNDED;
    }
    char *out = kf_buffer_room(&series->cells, count * (KF_DECIMAL_TEXT + style->widest));
    if (!out)
        return kf_out_of_memory(error);
    const char *start = series->cells.data;
    const kf_cell_style around = style->cells[series->labels.cells.column + kf_is_given(job->scheme.per) + cell];
    for (size_t i = 0; i < count; i++) {
        out = put_result(out, job, &around, &results[i]);
        ends[i] = (size_t)(out - start);
    }
    kf_buffer_end_at(&series->cells, out);
    return true;
}

/* Where pages end depends on the threads, so the failure to report is the first by row, not by column. */
static bool blame_first_row(const kf_series *series, const char *page, const uint16_t *pieces, size_t count,
                            kf_error *error) {
    for (size_t row = 0; row < count; row++)
        if (!work_out_row(series, kf_totals_column(series->job, page, pieces[row] * series->job->columns), error))
            break;
    return false;
}

KF_HOT bool kf_series_add_page(kf_series *series, kf_page page, const uint16_t *pieces, size_t count, kf_outlet *outlet,
                               kf_error *error) {
    const size_t width = series->job->columns * series->job->chosen_count, cell_count = width * count;
    size_t *ends = kf_array_cover(&series->cell_ends, cell_count, sizeof *ends, error);
    series->cells.size = 0;
    if (!ends)
        return false;
    for (size_t cell = 0; cell < width; cell++)
        for (size_t row = 0; row < count; row += STRIP)
            if (!format_cells(series, page.totals, pieces + row, KF_MIN(STRIP, count - row), cell,
                              ends + 1 + cell * count + row, error))
                return blame_first_row(series, page.totals, pieces, count, error);
    kf_label_texts labels = kf_labels_texts(&series->labels);
    const char *keys = labels.key.data;
    const kf_text row_end = outlet->rows.style->row_end, cells = kf_buffer_text(&series->cells);
    for (size_t row = 0; row < count; row++) {
        char *out = kf_buffer_room(&outlet->rows.bytes, labels.most + cells.size + row_end.size);
        if (!out)
            return kf_out_of_memory(error);
        if (page.key_starts)
            labels.key = kf_text_between(keys + page.key_starts[pieces[row]], keys + page.key_starts[pieces[row] + 1]);
        out = kf_put_labels(out, &labels, page.first_period + pieces[row]);
        for (size_t cell = row; cell < cell_count; cell += count)
            out = kf_put_brief(out, (kf_text){cells.data + ends[cell], ends[cell + 1] - ends[cell]});
        __builtin_prefetch(out + 1024, 1);
        kf_buffer_end_at(&outlet->rows.bytes, kf_put_brief(out, row_end));
        if (!kf_outlet_poll(outlet, error))
            return false;
    }
    outlet->rows.count += count;
    outlet->counters.groups += count;
    return true;
}
