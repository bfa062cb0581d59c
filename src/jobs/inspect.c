/* keyfold inspect: what detection makes of a file, in words, and a command that will run on it. */
#include "base/machine.h"
#include "jobs/first_command.h"
#include "output/escape.h"
#include "output/format.h"
#include "output/sink.h"
#include "table/detect/planner.h"

#include <keyfold/commands.h>

#include <inttypes.h>

enum { WIDEST_CELL = 40, KIND_WIDTH = 14 };

static void describe_dialect(const kf_survey *survey, const kf_input *input, kf_buffer *out) {
    static const char *const names[128] = {
        ['\t'] = "tabs", [';'] = "semicolons", ['|'] = "bars", [','] = "commas", [' '] = "runs of blanks"};
    const kf_outline *outline = &survey->outline;
    kf_text first = outline->lines[0].text;
    kf_buffer_printf(out, "Dialect  ");
    if (input->fixed)
        kf_buffer_printf(out, "fixed width");
    else if (outline->width == 1)
        kf_buffer_printf(out, "one column");
    else if (names[(size_t)outline->dialect.delimiter])
        kf_buffer_printf(out, "separated by %s", names[(size_t)outline->dialect.delimiter]);
    else
        kf_buffer_printf(out, "separated by '%s'", KF_SHOW(((kf_text){&outline->dialect.delimiter, 1})));
    bool has_return = outline->lines[0].next > first.data + first.size + 1;
    kf_buffer_printf(out, ", %s line ends", outline->dialect.line_end == '\r' ? "CR" : has_return ? "CRLF" : "LF");
    kf_buffer_printf(out, "%s%s\n", survey->compression ? ", " : "", survey->compression ? survey->compression : "");
}

static void describe_header(const kf_survey *survey, kf_buffer *out) {
    const kf_outline *outline = &survey->outline;
    uint64_t above = survey->source->lines_above;
    if (survey->names) {
        const kf_line *header = &outline->lines[outline->header];
        above = survey->sample.lines_above + header->above;
        kf_buffer_printf(out, "Header   line %" PRIu64 "\n", above + 1);
    } else {
        kf_buffer_printf(out, "Header   none\n");
    }
    if (above)
        kf_buffer_printf(out, "Skipped  %" PRIu64 " line%s above the %s\n", above, above == 1 ? "" : "s",
                         survey->names ? "header" : "rows");
    if (survey->descriptions)
        kf_buffer_printf(out, "Skipped  %zu line%s of units, formats or dashes below the header\n",
                         survey->descriptions, survey->descriptions == 1 ? "" : "s");
}

static void add_padded(kf_buffer *out, const char *text, size_t width) {
    size_t used = kf_visible_width(kf_text_of(text));
    kf_buffer_printf(out, "%s%*s", text, (int)(width - KF_MIN(used, width) + 2), "");
}

static const char *name_kind(const kf_profile *column) {
    static const char *const kinds[KF_LOOKS] = {"empty", "text", "number", "date", "time of day"};
    return kinds[column->kind];
}

static void describe_columns(kf_survey *survey, kf_buffer *out) {
    const kf_profile *columns = kf_survey_columns(survey);
    size_t name_width = strlen("Name");
    for (size_t i = 0; survey->names && i < survey->outline.width; i++)
        name_width = KF_MAX(name_width, kf_visible_width(kf_text_of(KF_SHOW(survey->names[i]))));
    kf_buffer_printf(out, "\nColumn  ");
    if (survey->names)
        add_padded(out, "Name", name_width);
    kf_buffer_printf(out, "%-*sSample\n", KIND_WIDTH, "Kind");
    for (size_t i = 0; i < survey->outline.width; i++) {
        kf_text example = survey->examples[i];
        size_t shown = KF_MIN(example.size, WIDEST_CELL);
        while (shown && shown < example.size && (example.data[shown] & 0xc0) == 0x80)
            shown--;
        kf_buffer_printf(out, "%6zu  ", i + 1);
        if (survey->names)
            add_padded(out, KF_SHOW(survey->names[i]), name_width);
        kf_buffer_printf(out, "%-*s%s%s\n", example.size ? KIND_WIDTH : 0, name_kind(&columns[i]),
                         KF_SHOW(((kf_text){example.data, shown})), shown < example.size ? "..." : "");
    }
}

static void describe_file(kf_planner *planner, kf_buffer *out) {
    kf_survey *model = &planner->model;
    kf_buffer_printf(out, "File     %s", KF_SHOW_STRING(kf_source_name(model->source)));
    if (planner->plan->source_count > 1)
        kf_buffer_printf(out, ", one of %zu", planner->plan->source_count);
    if (!model->outline.width) {
        kf_buffer_printf(out, "\nIt has no header and no rows.\n");
        return;
    }
    kf_buffer_printf(out, "\n");
    describe_dialect(model, &planner->settings->input, out);
    describe_header(model, out);
    kf_buffer_printf(out, "Roles    ");
    kf_planner_describe_roles(planner, out);
    kf_buffer_printf(out, "%s%s\n", planner->plan->time == KF_NO_FIELD ? "; no time" : "",
                     planner->plan->values.count ? "" : "; no value");
    describe_columns(model, out);
}

static bool write_text(const kf_output *output, const kf_buffer *text, kf_error *error) {
    const kf_result_shape shape = {};
    kf_sink *sink = kf_buffer_check(text, error) ? kf_sink_new(output, &shape, nullptr, error) : nullptr;
    bool ok = sink && kf_sink_write(sink, 0, kf_buffer_text(text), error) && kf_sink_commit(sink, error);
    if (sink)
        kf_sink_free(sink);
    return ok;
}

/* A file that the other commands would refuse is still described, as far as it is understood, before the error; but
 * only on standard output, since half a description must not replace a file. */
static bool inspect(kf_planner *planner, kf_error *error) {
    kf_path *paths = nullptr;
    size_t count = 0;
    if (!kf_paths_expand(planner->settings->input.paths, &planner->plan->names, &paths, &count, error))
        return false;
    bool is_planned = kf_planner_run(planner, paths, count, error);
    const kf_output *output = &planner->settings->output;
    if (!planner->plan->fields || !(is_planned || kf_output_is_standard(output)) ||
        !kf_check_not_an_input(planner->plan, output->path, error))
        return false;
    kf_buffer text = {};
    describe_file(planner, &text);
    if (is_planned && planner->model.outline.width) {
        kf_buffer_printf(&text, "\nTo start from:\n  ");
        kf_first_command_add(planner, &text);
        kf_buffer_printf(&text, "\n");
    }
    bool ok = write_text(output, &text, error);
    kf_buffer_release(&text);
    return ok && is_planned;
}

kf_status kf_inspect(const kf_settings *settings, kf_report *report) {
    const kf_request request = {
        .key = KF_IF_PRESENT, .time = KF_IF_PRESENT, .value = KF_IF_PRESENT, .many_values = true};
    kf_plan plan = {};
    kf_planner planner = {.plan = &plan,
                          .request = &request,
                          .settings = settings,
                          .threads = kf_threads_or_default(settings->threads),
                          .memory = kf_memory_or_default(settings->memory)};
    *report = (kf_report){};
    (void)inspect(&planner, &report->error);
    report->counters.files = plan.source_count;
    kf_planner_release(&planner);
    kf_plan_release(&plan);
    return report->error.status;
}
