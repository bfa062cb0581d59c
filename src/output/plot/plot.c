#include "output/plot/plot.h"

#include "base/publish.h"
#include "base/subprocess.h"
#include "base/terminal.h"
#include "output/plot/pictures.h"

#include <unistd.h>

/* Where each key takes a line of its own. */
enum { MOST_LABELLED_SERIES = 40 };

struct kf_plot {
    kf_script script;
    kf_draft draft;
    kf_chart chart;
};

static bool choose_medium(const char *path, kf_medium *medium, kf_error *error) {
    static const char *const EXTENSIONS[] = {[KF_SVG] = "svg", [KF_PNG] = "png", [KF_PDF] = "pdf"};
    for (*medium = KF_SVG; *medium < KF_TEXT; ++*medium)
        if (kf_has_extension(kf_text_of(path), EXTENSIONS[*medium]))
            return true;
    return strcmp(path, "-") == 0 || kf_wrong_call(error, "--plot: cannot draw to '%s'", KF_SHOW_STRING(path)) ||
           kf_hint(error, "name a .svg, .png or .pdf file, or - for the terminal");
}

bool kf_plot_check(const kf_output *output, kf_error *error) {
    kf_medium medium;
    if (!choose_medium(output->plot, &medium, error))
        return false;
    if (output->parts)
        return kf_wrong_call(error, "--plot cannot draw a result that is cut into --parts");
    if (!kf_subprocess_is_on_path("gnuplot"))
        return kf_fail(error, "--plot needs gnuplot, which is not on the PATH") ||
               kf_hint(error, "on Debian or Ubuntu: sudo apt-get install gnuplot-nox");
    return medium == KF_TEXT || kf_path_check_writable(output->plot, error);
}

static bool open_picture(kf_plot *plot, const char *path, kf_error *error) {
    if (!choose_medium(path, &plot->script.medium, error))
        return false;
    if (!kf_script_is_text(&plot->script))
        return kf_draft_open(&plot->draft, path, error);
    plot->draft.file = kf_file_borrow(STDOUT_FILENO, "standard output");
    plot->script.medium = kf_terminal_takes_colour(STDOUT_FILENO) ? KF_COLOURED_TEXT : KF_TEXT;
    plot->script.text_columns = (int)KF_MIN(KF_MAX(kf_terminal_width(STDOUT_FILENO) - 1, 60), 200);
    return true;
}

kf_plot *kf_plot_new(const char *path, kf_result_columns columns, int64_t period_seconds, kf_error *error) {
    kf_plot *plot = KF_NEW(kf_plot, 1, error);
    if (!plot)
        return nullptr;
    plot->chart.columns = columns;
    plot->chart.period_seconds = (double)period_seconds;
    if (!kf_chart_init(&plot->chart, error) || !open_picture(plot, path, error)) {
        kf_plot_free(plot);
        return nullptr;
    }
    bool labels_all = kf_script_is_text(&plot->script) || !plot->chart.period;
    plot->chart.most_series = labels_all ? MOST_LABELLED_SERIES : KF_MOST_SERIES;
    return plot;
}

bool kf_plot_add(kf_plot *plot, const kf_cell *row, kf_error *error) {
    return kf_chart_add(&plot->chart, row, error);
}

static void draw_nothing(kf_script *script) {
    kf_script_set_size(script, 5);
    kf_script_command(script, "unset border\nunset tics\nset label 'no values to draw' at screen 0.5,0.5 center\n"
                              "plot [0:1][0:1] NaN notitle\n");
}

/* gnuplot pads every line of text to the full width. */
static bool write_trimmed(kf_draft *draft, kf_text picture, kf_error *error) {
    kf_buffer trimmed = {};
    for (kf_text line; kf_text_split(&picture, '\n', &line);) {
        while (line.size && line.data[line.size - 1] == ' ')
            line.size--;
        kf_buffer_printf(&trimmed, "%.*s\n", (int)line.size, line.data);
    }
    while (trimmed.size > 1 && trimmed.data[trimmed.size - 2] == '\n')
        trimmed.size--;
    bool ok = kf_buffer_check(&trimmed, error) && kf_draft_write(draft, kf_buffer_text(&trimmed), error);
    kf_buffer_release(&trimmed);
    return ok;
}

bool kf_plot_draw(kf_plot *plot, kf_error *error) {
    const kf_chart *chart = &plot->chart;
    if (!kf_chart_has_points(chart))
        draw_nothing(&plot->script);
    else if (kf_chart_is_heat_map(chart))
        kf_draw_heat_map(&plot->script, chart);
    else if (chart->period)
        kf_draw_over_time(&plot->script, chart);
    else
        kf_draw_by_key(&plot->script, chart);
    kf_buffer picture = {};
    bool ok = kf_script_run(&plot->script, &picture, error) &&
              (kf_script_is_text(&plot->script) ? write_trimmed : kf_draft_write)(&plot->draft,
                                                                                  kf_buffer_text(&picture), error);
    kf_buffer_release(&picture);
    return ok;
}

bool kf_plot_publish(kf_plot *plot, kf_error *error) {
    return kf_draft_publish(&plot->draft, error);
}

void kf_plot_free(kf_plot *plot) {
    if (plot) {
        kf_chart_release(&plot->chart);
        kf_draft_release(&plot->draft);
    }
    kf_free(plot);
}
