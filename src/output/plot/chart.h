/* What a plot shows of a result, gathered from its rows in bounded memory.
 *
 * A *series* is one key. A *trace* is one column that is drawn, and each series has a curve for each trace. A *panel*
 * holds the traces of one value column. With too many keys, every second one is dropped, again and again. */
#ifndef KF_OUTPUT_PLOT_CHART_H
#define KF_OUTPUT_PLOT_CHART_H

#include "output/cells.h"
#include "output/plot/curve.h"
#include "output/style.h"

enum { KF_FEW_SERIES = 8, KF_MOST_SERIES = 100, KF_MOST_PANELS = 4, KF_MOST_LINES = 3, KF_LABEL_WIDTH = 32 };

typedef struct {
    const kf_result_column *column;
    size_t panel;
    /* For a ranking, the line is each period's first reading, and the other two hold every reading. */
    enum { KF_LINE, KF_BAND_LOW, KF_BAND_HIGH } role;
} kf_trace;

enum { KF_MOST_TRACES = KF_MOST_PANELS * (KF_MOST_LINES + 2) };

typedef struct {
    kf_buffer label; /* the key's cells, as they came */
    kf_curve curves[KF_MOST_TRACES];
} kf_series;

typedef struct {
    kf_result_columns columns;
    double period_seconds;
    size_t most_series;

    const kf_result_column *period, *rank; /* or null */
    kf_cell_kind label_kind;               /* of the columns that tell series apart */
    kf_trace traces[KF_MOST_TRACES];       /* a panel's first is a line; a band's low comes just before its high */
    size_t trace_count, panel_count;
    bool lacks_panels;

    kf_series series[KF_MOST_SERIES];
    size_t series_count;
    uint64_t keys, stride; /* of the keys seen, those at multiples of the stride are kept */
    double first_time, last_time;

    kf_buffer key, previous_key;
    double previous_time[KF_MOST_TRACES];
} kf_chart;

/* Set the first three fields and zero the rest before this. Refuses a result without numbers. */
bool kf_chart_init(kf_chart *chart, kf_error *error);
/* Rows come by key, then by period. */
bool kf_chart_add(kf_chart *chart, const kf_cell *row, kf_error *error);
bool kf_chart_has_points(const kf_chart *chart);
void kf_chart_release(kf_chart *chart);

static inline bool kf_chart_is_heat_map(const kf_chart *chart) {
    return chart->period && chart->keys > KF_FEW_SERIES;
}

#endif
