#include "output/plot/axes.h"

#include "types/calendar.h"

#include <inttypes.h>

static size_t say_name(kf_script *script, const char *name) {
    return kf_script_say(script, kf_text_of(name), KF_LABEL_WIDTH);
}

static void say_key_names(kf_script *script, const kf_chart *chart, const char *before) {
    for (size_t i = 0; i < chart->columns.count; i++) {
        if (chart->columns.items[i].kind == chart->label_kind) {
            kf_script_sayf(script, "%s", before);
            say_name(script, chart->columns.items[i].name);
            before = ", ";
        }
    }
}

static void say_what_is_drawn(kf_script *script, const kf_chart *chart) {
    bool is_heat_map = kf_chart_is_heat_map(chart);
    if (chart->rank) {
        kf_script_sayf(script, is_heat_map ? "first in rank" : "top readings");
        return;
    }
    for (size_t i = 0; i < (is_heat_map ? 1 : chart->trace_count) && chart->traces[i].panel == 0; i++) {
        const kf_trace *trace = &chart->traces[i];
        kf_script_sayf(script, "%s", trace->role == KF_BAND_HIGH ? " to " : i ? ", " : "");
        say_name(script, trace->column->statistic ? trace->column->statistic : trace->column->name);
    }
}

int kf_axes_title(kf_script *script, const kf_chart *chart, bool merged_periods) {
    say_what_is_drawn(script, chart);
    size_t size = script->phrase.size;
    if (chart->label_kind == KF_CELL_KEY)
        say_key_names(script, chart, " by ");
    if (chart->period) {
        kf_script_sayf(script, script->phrase.size > size ? " and " : " by ");
        say_name(script, chart->period->name);
    }
    bool lacks_panels = chart->lacks_panels || (kf_chart_is_heat_map(chart) && chart->panel_count > 1);
    const char *before = " (thinned: ";
    if (chart->stride > 1) {
        kf_script_sayf(script, "%s1 in %" PRIu64 " of %" PRIu64, before, chart->stride, chart->keys);
        before = ", ";
    }
    if (merged_periods) {
        kf_script_sayf(script, "%s%s", before,
                       chart->rank && !kf_chart_is_heat_map(chart) ? "extremes only" : "periods merged");
        before = ", ";
    }
    if (lacks_panels)
        kf_script_sayf(script, "%snot every value column", before);
    if (chart->stride > 1 || merged_periods || lacks_panels)
        kf_script_sayf(script, ")");
    return kf_script_end_phrase(script);
}

void kf_axes_set_look(kf_script *script) {
    /* Told apart with any kind of colour vision. */
    static const char *const COLOURS[KF_FEW_SERIES] = {"0072b2", "d55e00", "009e73", "cc79a7",
                                                       "e69f00", "56b4e9", "000000", "999999"};
    kf_script_command(script, "set format '%%.12g'\nset border 3\nset tics out nomirror\nunset mxtics\n"
                              "set key below horizontal Left reverse samplen 2 width 1\n");
    if (kf_script_is_text(script)) {
        kf_script_command(script, "set tics scale 0\n");
        return;
    }
    kf_script_command(script, "set border lc rgb '#777777'\nset tics scale 0.6 textcolor rgb '#333333'\n"
                              "set key height 1\nset grid xtics ytics lt 1 lc rgb '#e8e8e8'\n");
    for (int i = 0; i < KF_FEW_SERIES; i++)
        kf_script_command(script, "set linetype %d lc rgb '#%s' pt 7\n", i + 1, COLOURS[i]);
}

void kf_axes_name_values(kf_script *script, const kf_trace *trace, const char *axis) {
    const kf_result_column *column = trace->column;
    bool is_count = column->statistic && !strcmp(column->statistic, "count");
    say_name(script, column->measure);
    if (is_count) {
        kf_script_sayf(script, " (count)");
    } else if (column->unit && *column->unit) {
        kf_script_sayf(script, " (");
        say_name(script, column->unit);
        kf_script_sayf(script, ")");
    }
    int name = kf_script_end_phrase(script);
    /* The name goes above its axis where text cannot be turned, and above colours, for which gnuplot leaves no room. */
    if (kf_script_is_text(script) && *axis != 'x')
        kf_script_command(script, "set label 1000 t(%d) at screen 0, graph 1 offset 1,1\n", name);
    else if (*axis == 'c')
        kf_script_command(script, "set label 1000 t(%d) at screen 1, graph 1 right offset -2,1\n", name);
    else
        kf_script_command(script, "set %slabel t(%d)\n", axis, name);
}

void kf_axes_set_time(kf_script *script, const kf_chart *chart, double from, double to) {
    enum { MONTH = 2'629'746 };
    static const struct {
        int unit, multiples[8];
        const char *format;
    } SCALES[] = {{1, {1, 5, 15, 30}, "%H:%M:%S\\n%Y-%m-%d"},
                  {KF_MINUTE, {1, 5, 15, 30}, "%H:%M\\n%Y-%m-%d"},
                  {KF_HOUR, {1, 3, 6, 12}, "%H:%M\\n%Y-%m-%d"},
                  {KF_DAY, {1, 2, 7, 14}, "%Y-%m-%d"},
                  {MONTH, {1, 2, 3, 6}, "%Y-%m"},
                  {12 * MONTH, {1, 2, 5, 10, 20, 50, 200, 2000}, "%Y"}};
    double most_marks = kf_script_is_text(script) ? script->text_columns / 14.0 : 9;
    double least = KF_MAX((to - from) / most_marks, KF_MIN(0.9 * chart->period_seconds, 12.0 * MONTH)), step = 0;
    const char *format = nullptr;
    for (size_t i = 0; i < KF_COUNT(SCALES) && step < least; i++) {
        format = SCALES[i].format;
        for (size_t j = 0; j < KF_COUNT(SCALES[i].multiples) && SCALES[i].multiples[j] && step < least; j++)
            step = (double)SCALES[i].unit * SCALES[i].multiples[j];
    }
    say_name(script, chart->period->name);
    kf_script_command(script, "set xlabel t(%d)\nset xtics time\nset xtics %.0f\nset xtics format \"%s\" timedate\n",
                      kf_script_end_phrase(script), step, format);
    kf_script_command(script, "set xrange [%.0f.:%.0f.]\nset rmargin 7\n", from, to);
}

void kf_axes_set_keys(kf_script *script, const kf_chart *chart, size_t lines) {
    size_t widest = 0, step = (chart->series_count + lines - 1) / lines;
    /* Labels, since gnuplot would read the text of an axis mark as a format. */
    for (size_t i = 0; i < chart->series_count; i += step) {
        size_t width = kf_script_say(script, kf_buffer_text(&chart->series[i].label),
                                     kf_script_is_text(script) ? KF_LABEL_WIDTH * 2 / 3 : KF_LABEL_WIDTH);
        widest = KF_MAX(widest, width);
        kf_script_command(script, "set label %zu t(%d) at graph 0, first %zu right offset -1,0\n", i + 1,
                          kf_script_end_phrase(script), i);
    }
    if (kf_script_is_text(script)) {
        kf_script_command(script, "set yrange [%zu:-1]\nunset ytics\nset lmargin %zu\n", chart->series_count,
                          KF_MAX(widest + 2, 6));
        return;
    }
    say_key_names(script, chart, "");
    kf_script_command(script, "set label 999 t(%d) at screen 0, graph 0.5 center rotate by 90 offset 2,0\n",
                      kf_script_end_phrase(script));
    kf_script_command(script, "set yrange [%zu-0.5:-0.5]\nset ytics 1 format '' scale 0\nset lmargin %zu\n",
                      chart->series_count, widest + 6);
}
