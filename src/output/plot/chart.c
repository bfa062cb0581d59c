#include "output/plot/chart.h"

#include "types/timestamp.h"

#include <math.h>

static bool is_statistic(const kf_result_column *column, const char *name) {
    return column->statistic && strcmp(column->statistic, name) == 0;
}

/* Whether it lies among the readings, as a mean does and a sum does not, and so can share their axis. */
static bool is_level(const kf_result_column *column) {
    static const char *const OTHERS[] = {"count", "sum", "missing", "above", "below", "stddev"};
    for (size_t i = 0; column->statistic && i < KF_COUNT(OTHERS); i++)
        if (strncmp(column->statistic, OTHERS[i], strlen(OTHERS[i])) == 0)
            return false;
    return true;
}

static bool measures(const kf_result_column *column, const char *measure) {
    return column->kind == KF_CELL_NUMBER && column->measure && strcmp(column->measure, measure) == 0;
}

static void add_trace(kf_chart *chart, const kf_result_column *column, int role) {
    chart->traces[chart->trace_count++] = (kf_trace){column, chart->panel_count, role};
}

static void add_panel(kf_chart *chart, const kf_result_column *first) {
    const kf_result_column *end = chart->columns.items + chart->columns.count, *low = nullptr, *high = nullptr;
    for (const kf_result_column *column = first; column < end; column++) {
        if (measures(column, first->measure) && (chart->rank || is_statistic(column, "min")) && !low)
            low = column;
        if (measures(column, first->measure) && (chart->rank || is_statistic(column, "max")) && !high)
            high = column;
    }
    bool has_band = low && high;
    size_t start = chart->trace_count;
    for (const kf_result_column *column = first; column < end && !chart->rank; column++)
        if (measures(column, first->measure) && is_level(column) && !(has_band && (column == low || column == high)) &&
            chart->trace_count - start < KF_MOST_LINES)
            add_trace(chart, column, KF_LINE);
    if (chart->trace_count == start)
        add_trace(chart, has_band ? high : first, KF_LINE);
    if (has_band) {
        add_trace(chart, low, KF_BAND_LOW);
        add_trace(chart, high, KF_BAND_HIGH);
    }
    chart->panel_count++;
}

static bool has_panel(const kf_chart *chart, const char *measure) {
    for (size_t i = 0; i < chart->trace_count; i++)
        if (measures(chart->traces[i].column, measure))
            return true;
    return false;
}

static const kf_result_column *first_of_kind(const kf_chart *chart, kf_cell_kind kind) {
    for (size_t i = 0; i < chart->columns.count; i++)
        if (chart->columns.items[i].kind == kind)
            return &chart->columns.items[i];
    return nullptr;
}

bool kf_chart_init(kf_chart *chart, kf_error *error) {
    chart->period = first_of_kind(chart, KF_CELL_PERIOD);
    chart->rank = first_of_kind(chart, KF_CELL_RANK);
    /* A single ranking is drawn with a line for each of its readings. */
    if (chart->rank && !chart->period && !first_of_kind(chart, KF_CELL_KEY))
        chart->label_kind = first_of_kind(chart, KF_CELL_TIME) ? KF_CELL_TIME : KF_CELL_RANK;
    chart->stride = 1;
    chart->first_time = INFINITY;
    chart->last_time = -INFINITY;
    for (size_t i = 0; i < chart->columns.count; i++) {
        const kf_result_column *column = &chart->columns.items[i];
        if (column->kind != KF_CELL_NUMBER || !column->measure || has_panel(chart, column->measure))
            continue;
        if (chart->panel_count < KF_MOST_PANELS)
            add_panel(chart, column);
        else
            chart->lacks_panels = true;
    }
    return chart->panel_count || kf_wrong_call(error, "--plot: the result has no numbers to draw") ||
           kf_hint(error, "it draws the readings of top, and statistics such as mean");
}

static void release_curves(kf_series *series, size_t from) {
    for (size_t i = from; i < KF_MOST_TRACES; i++)
        kf_buffer_release(&series->curves[i].points);
}

static void release_series(kf_series *series) {
    release_curves(series, 0);
    kf_buffer_release(&series->label);
}

static void drop_every_second_series(kf_chart *chart) {
    for (size_t i = 0; i < chart->series_count; i++) {
        if (i % 2)
            release_series(&chart->series[i]);
        else
            chart->series[i / 2] = chart->series[i];
    }
    chart->series_count = (chart->series_count + 1) / 2;
    chart->stride *= 2;
}

static kf_point_merge merge_of(const kf_trace *trace) {
    if (trace->role == KF_BAND_LOW || is_statistic(trace->column, "min"))
        return KF_KEEP_LEAST;
    return trace->role == KF_BAND_HIGH || is_statistic(trace->column, "max") ? KF_KEEP_MOST : KF_KEEP_MEAN;
}

static bool begin_key(kf_chart *chart, kf_error *error) {
    uint64_t number = chart->keys++;
    for (size_t i = 0; number == KF_FEW_SERIES && kf_chart_is_heat_map(chart) && i < chart->series_count; i++)
        release_curves(&chart->series[i], 1);
    if (number % chart->stride == 0 && chart->series_count == chart->most_series)
        drop_every_second_series(chart);
    if (number % chart->stride)
        return true;
    kf_series *series = &chart->series[chart->series_count++];
    *series = (kf_series){};
    for (size_t i = 0; i < chart->trace_count; i++)
        series->curves[i].merge = merge_of(&chart->traces[i]);
    kf_buffer_add(&series->label, chart->key.data, KF_MIN(chart->key.size, (size_t)8 * KF_LABEL_WIDTH));
    return kf_buffer_check(&series->label, error);
}

static bool follow_key(kf_chart *chart, const kf_cell *row, kf_error *error) {
    kf_buffer previous = chart->key;
    chart->key = chart->previous_key;
    chart->previous_key = previous;
    chart->key.size = 0;
    for (size_t i = 0, taken = 0; i < chart->columns.count; i++) {
        if (chart->columns.items[i].kind == chart->label_kind) {
            kf_buffer_add(&chart->key, ", ", taken++ ? 2 : 0);
            kf_buffer_add_text(&chart->key, row[i].text);
        }
    }
    bool is_same = chart->keys && chart->label_kind == KF_CELL_KEY &&
                   kf_text_equal(kf_buffer_text(&chart->key), kf_buffer_text(&previous));
    return kf_buffer_check(&chart->key, error) && (is_same || begin_key(chart, error));
}

static kf_text text_in(const kf_chart *chart, const kf_cell *row, const kf_result_column *column) {
    return row[column - chart->columns.items].text;
}

static bool read_number(kf_text text, double *number) {
    kf_decimal value;
    if (!text.size || !kf_decimal_parse(text, &value))
        return false;
    *number = (double)((long double)value.digits * powl(10, value.exponent));
    return fabs(*number) < 1e300;
}

/* Points stand at their wall time, but gaps are judged in real time, so that a change of clocks makes none. */
static void add_points(kf_chart *chart, const kf_cell *row, double wall, double real) {
    kf_series *series = &chart->series[chart->series_count - 1];
    bool leads = !chart->rank || chart->label_kind != KF_CELL_KEY ||
                 kf_text_equal(text_in(chart, row, chart->rank), kf_text_of("1"));
    for (size_t i = 0; i < (kf_chart_is_heat_map(chart) ? 1 : chart->trace_count); i++) {
        kf_point point = {.x = wall, .weight = 1};
        if ((chart->traces[i].role == KF_LINE && !leads) ||
            !read_number(text_in(chart, row, chart->traces[i].column), &point.y))
            continue;
        point.follows_gap = real - chart->previous_time[i] > 1.5 * chart->period_seconds;
        chart->previous_time[i] = real;
        kf_curve_add(&series->curves[i], point, chart->period_seconds);
        chart->key.failed |= series->curves[i].points.failed;
        chart->first_time = fmin(chart->first_time, wall);
        chart->last_time = fmax(chart->last_time, wall);
    }
}

bool kf_chart_add(kf_chart *chart, const kf_cell *row, kf_error *error) {
    if (!follow_key(chart, row, error))
        return false;
    if ((chart->keys - 1) % chart->stride)
        return true;
    kf_stamp stamp = {};
    if (chart->period) {
        kf_text label = text_in(chart, row, chart->period);
        if (kf_parse_time(&label, 1, &(kf_time_style){KF_TIME_DIGITS}, &stamp) != KF_TIME_OK)
            return true;
    }
    add_points(chart, row, (double)stamp.wall.seconds, (double)(stamp.wall.seconds - stamp.offset));
    return kf_buffer_check(&chart->key, error);
}

bool kf_chart_has_points(const kf_chart *chart) {
    for (size_t i = 0; i < chart->series_count; i++)
        for (size_t trace = 0; trace < chart->trace_count; trace++)
            if (kf_curve_count(&chart->series[i].curves[trace]))
                return true;
    return false;
}

void kf_chart_release(kf_chart *chart) {
    for (size_t i = 0; i < chart->series_count; i++)
        release_series(&chart->series[i]);
    kf_buffer_release(&chart->key);
    kf_buffer_release(&chart->previous_key);
}
