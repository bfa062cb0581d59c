/* The pictures that have a panel for each value column. */
#include "output/plot/pictures.h"

#include <math.h>

enum { MARKED_POINTS = 60 };

static const char TEXT_MARKS[] = "*o+x#@%=";

typedef void draw_panel(kf_script *script, const kf_chart *chart, size_t first_trace, size_t end_trace);

static bool has_merged_points(const kf_chart *chart) {
    for (size_t i = 0; i < chart->series_count; i++)
        for (size_t trace = 0; trace < chart->trace_count; trace++)
            if (chart->series[i].curves[trace].step > 0)
                return true;
    return false;
}

/* Each panel adds the items of one plot command, each ending in a comma. */
static void draw_panels(kf_script *script, const kf_chart *chart, const char *value_axis, draw_panel *draw) {
    int title = kf_axes_title(script, chart, has_merged_points(chart));
    kf_script_command(script, "set multiplot layout %zu,1\nset title t(%d)\n", chart->panel_count, title);
    for (size_t first = 0, end = 0; first < chart->trace_count; first = end) {
        size_t points = 0;
        for (; end < chart->trace_count && chart->traces[end].panel == chart->traces[first].panel; end++)
            for (size_t i = 0; i < chart->series_count; i++)
                points += kf_curve_count(&chart->series[i].curves[end]);
        kf_axes_name_values(script, &chart->traces[first], value_axis);
        kf_script_command(script, points ? "set autoscale %s\nplot " : "set %srange [0:1]\nplot NaN notitle,",
                          value_axis);
        draw(script, chart, first, end);
        kf_script_command(script, "\nset title ' '\n");
    }
    kf_script_command(script, "unset multiplot\n");
}

/* Columns: time, value, the value again if the point needs a mark to be seen, the other edge of a band, and 1 if the
 * point stands alone. */
static int add_curve(kf_script *script, const kf_curve *curve, const kf_curve *other_edge) {
    const kf_point *points = kf_curve_points(curve);
    size_t count = kf_curve_count(curve);
    kf_script_begin_block(script);
    for (size_t i = 0; i < count; i++) {
        bool is_alone = (i == 0 || points[i].follows_gap) && (i + 1 == count || points[i + 1].follows_gap);
        if (i && points[i].follows_gap)
            kf_buffer_add_byte(&script->data, '\n');
        kf_script_add_number(&script->data, points[i].x);
        kf_script_add_number(&script->data, points[i].y);
        kf_script_add_number(&script->data, is_alone || count <= MARKED_POINTS ? points[i].y : NAN);
        kf_script_add_number(&script->data, i < kf_curve_count(other_edge) ? kf_curve_points(other_edge)[i].y : NAN);
        kf_script_add_number(&script->data, is_alone);
        kf_buffer_add_byte(&script->data, '\n');
    }
    return kf_script_end_block(script);
}

static void add_mark(kf_script *script, char mark, const char *size, size_t colour) {
    if (kf_script_is_text(script))
        kf_script_command(script, " with points pt '%c' lc %zu", mark, colour + 1);
    else
        kf_script_command(script, " with points pt 7 ps %s lc %zu", size, colour + 1);
}

/* Ends an item, with an entry in the legend unless there is nothing to tell apart. */
static void add_legend(kf_script *script, kf_text key, const char *statistic) {
    kf_script_say(script, key, KF_LABEL_WIDTH);
    if (statistic) {
        kf_script_sayf(script, "%s", key.size ? " " : "");
        kf_script_say(script, kf_text_of(statistic), KF_LABEL_WIDTH);
    }
    kf_script_command(script, " title t(%d),", kf_script_end_phrase(script));
}

static void add_band(kf_script *script, const kf_curve *low, size_t colour) {
    int block = add_curve(script, low, low + 1);
    if (kf_script_is_text(script)) {
        kf_script_command(script, "for [edge in '2 4'] $d%d using 1:(column(int(edge)))", block);
        add_mark(script, '.', "0.5", colour);
    } else {
        kf_script_command(script,
                          "$d%d using 1:2:4 with filledcurves fs transparent solid 0.2 noborder lc %zu notitle,", block,
                          colour + 1);
        kf_script_command(script, "$d%d using 1:($5 > 0 ? $2 : NaN):(0):($4-$2) with vectors nohead lc %zu", block,
                          colour + 1);
    }
    kf_script_command(script, " notitle,");
}

static void add_line(kf_script *script, const kf_curve *curve, size_t colour, size_t dash) {
    int block = add_curve(script, curve, curve);
    if (kf_script_is_text(script)) {
        kf_script_command(script, "$d%d using 1:2", block);
        add_mark(script, TEXT_MARKS[(colour + 3 * dash) % KF_FEW_SERIES], "0.6", colour);
        return;
    }
    kf_script_command(script, "$d%d using 1:3", block);
    add_mark(script, 0, "0.6", colour);
    kf_script_command(script, " notitle,$d%d using 1:2 with lines lw 1.6 dt %zu lc %zu", block, dash + 1, colour + 1);
}

static bool has_several_lines(const kf_chart *chart, size_t first, size_t end) {
    return first + 1 < end && chart->traces[first + 1].role == KF_LINE;
}

static void draw_lines(kf_script *script, const kf_chart *chart, size_t first, size_t end) {
    for (size_t i = 0; i < chart->series_count && chart->traces[end - 1].role == KF_BAND_HIGH; i++)
        if (kf_curve_count(&chart->series[i].curves[end - 2]))
            add_band(script, &chart->series[i].curves[end - 2], i);
    for (size_t i = 0; i < chart->series_count; i++) {
        for (size_t trace = first; trace < end && chart->traces[trace].role == KF_LINE; trace++) {
            if (!kf_curve_count(&chart->series[i].curves[trace]))
                continue;
            add_line(script, &chart->series[i].curves[trace], i, trace - first);
            add_legend(script, kf_buffer_text(&chart->series[i].label),
                       has_several_lines(chart, first, end) ? chart->traces[trace].column->statistic : nullptr);
        }
    }
}

/* The first in rank is drawn larger. Once points are merged, only each stretch's highest and lowest are readings. */
static void draw_ranking(kf_script *script, const kf_chart *chart, size_t first, size_t end) {
    for (size_t i = 0; i < chart->series_count; i++) {
        const kf_curve *leaders = &chart->series[i].curves[first], *lows = &chart->series[i].curves[end - 2];
        if (!kf_curve_count(lows))
            continue;
        bool is_merged = lows->step > 0;
        kf_script_command(script, "$d%d using 1:2", add_curve(script, lows, lows));
        add_mark(script, '.', "0.5", i);
        const kf_curve *marked = is_merged ? lows + 1 : leaders;
        kf_script_command(script, " notitle,$d%d using 1:2", add_curve(script, marked, marked));
        add_mark(script, TEXT_MARKS[i], is_merged ? "0.5" : "1.2", i);
        add_legend(script, kf_buffer_text(&chart->series[i].label), nullptr);
    }
}

void kf_draw_over_time(kf_script *script, const kf_chart *chart) {
    double margin = KF_MAX((chart->last_time - chart->first_time) / 50, KF_MAX(chart->period_seconds / 2, 1));
    kf_script_set_size(script, (int)(chart->panel_count * 16 + 10));
    kf_axes_set_look(script);
    kf_axes_set_time(script, chart, chart->first_time - margin, chart->last_time + margin);
    if (chart->panel_count > 1)
        kf_script_command(script, "set lmargin 14\n");
    kf_script_command(script, "set offsets 0, 0, graph 0.02, graph 0.02\n");
    draw_panels(script, chart, "y", chart->rank ? draw_ranking : draw_lines);
}

/* Columns: value, key, and the value of the next trace if this one starts a band. Returns 0 if there is no point. */
static int add_dots(kf_script *script, const kf_chart *chart, size_t trace) {
    size_t total = 0;
    kf_script_begin_block(script);
    for (size_t i = 0; i < chart->series_count; i++) {
        const kf_curve *curve = &chart->series[i].curves[trace];
        const kf_curve *other = curve + (chart->traces[trace].role == KF_BAND_LOW);
        for (size_t j = 0; j < kf_curve_count(curve) && j < kf_curve_count(other); j++, total++) {
            kf_script_add_number(&script->data, kf_curve_points(curve)[j].y);
            kf_script_add_number(&script->data, (double)i);
            kf_script_add_number(&script->data, kf_curve_points(other)[j].y);
            kf_buffer_add_byte(&script->data, '\n');
        }
    }
    int block = kf_script_end_block(script);
    return total ? block : 0;
}

static void draw_dots(kf_script *script, const kf_chart *chart, size_t first, size_t end) {
    int band = chart->traces[end - 1].role == KF_BAND_HIGH ? add_dots(script, chart, end - 2) : 0;
    if (band && chart->rank) {
        kf_script_command(script, "for [edge=1:3:2] $d%d using edge:2", band);
        add_mark(script, '.', "0.5", 0);
        kf_script_command(script, " notitle,");
    } else if (band) {
        kf_script_command(script, "$d%d using 1:2:($3-$1):(0) with vectors nohead lw 2 lc 6 notitle,", band);
    }
    for (size_t trace = first; trace < end && chart->traces[trace].role == KF_LINE; trace++) {
        int block = add_dots(script, chart, trace);
        if (!block)
            continue;
        kf_script_command(script, "$d%d using 1:2", block);
        add_mark(script, TEXT_MARKS[trace - first], "1.2", trace - first);
        add_legend(script, kf_text_of(""),
                   has_several_lines(chart, first, end) ? chart->traces[trace].column->statistic : nullptr);
    }
}

void kf_draw_by_key(kf_script *script, const kf_chart *chart) {
    kf_script_set_size(script, (int)(chart->panel_count * (chart->series_count + 10)));
    kf_axes_set_look(script);
    kf_axes_set_keys(script, chart, chart->series_count);
    kf_script_command(script, "set offsets graph 0.02, graph 0.02, 0, 0\nset tmargin 3\nset bmargin 5\n"
                              "set key at screen 0.98, graph 1 bottom right\n");
    draw_panels(script, chart, "x", draw_dots);
}
