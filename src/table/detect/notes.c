/* What detection decided that the user should know, one line each. */
#include "table/detect/planner.h"

#include <inttypes.h>

static void describe_field(const kf_planner *planner, size_t field, kf_buffer *out) {
    const kf_place *place = &planner->bindings[field].place;
    const kf_text *names = planner->model.names;
    if (!place->count)
        kf_buffer_printf(out, "%s", KF_SHOW_STRING(planner->fields[field].name));
    for (size_t i = 0; i < place->count; i++) {
        uint32_t column = place->columns[i];
        if (names && names[column].size)
            kf_buffer_printf(out, "%s%s", i ? " + " : "", KF_SHOW(names[column]));
        else if (!i)
            kf_buffer_printf(out, "column %u", column + 1);
        else if (!planner->model.names_spans)
            kf_buffer_printf(out, " + %u", column + 1);
    }
}

static void describe_role(const kf_planner *planner, kf_reading_role role, kf_uses uses, size_t start, kf_buffer *out) {
    if (!planner->is_used[role] || (!uses.count && role != KF_AS_KEY))
        return;
    kf_buffer_printf(out, uses.count ? "%s%s: " : "%sno %s", out->size > start ? "; " : "", kf_role_word(role));
    for (size_t i = 0; i < uses.count; i++) {
        kf_buffer_printf(out, "%s", i ? ", " : "");
        describe_field(planner, uses.items[i].field, out);
    }
}

void kf_planner_describe_roles(const kf_planner *planner, kf_buffer *out) {
    const kf_plan *plan = planner->plan;
    size_t start = out->size;
    describe_role(planner, KF_AS_KEY, plan->keys, start, out);
    describe_role(planner, KF_AS_TIME, (kf_uses){&(kf_use){.field = plan->time}, plan->time != KF_NO_FIELD}, start,
                  out);
    describe_role(planner, KF_AS_VALUE, plan->values, start, out);
}

static void note_roles(const kf_planner *planner, kf_buffer *out) {
    bool is_inferred = false;
    for (int role = 0; role < KF_READING_ROLES; role++)
        is_inferred |= planner->is_used[role] && !planner->named[role].count &&
                       !(role == KF_AS_KEY && planner->rules.input->no_key);
    if (is_inferred && planner->model.rows)
        kf_planner_describe_roles(planner, out);
}

static void note_titles(const kf_planner *planner, kf_buffer *out) {
    uint64_t lines = 0;
    size_t files = 0, last = 0;
    for (size_t i = 0; i < planner->plan->source_count; i++)
        if (planner->files[i].titles)
            lines += planner->files[i].titles, files++, last = i;
    if (!files)
        return;
    kf_buffer_printf(out, "skipped %" PRIu64 " line%s above the %s of ", lines, lines == 1 ? "" : "s",
                     planner->plan->layouts[last]->header.size ? "header" : "rows");
    if (files == 1)
        kf_buffer_printf(out, "%s", KF_SHOW_STRING(kf_source_name(&planner->plan->sources[last])));
    else
        kf_buffer_printf(out, "%zu files", files);
}

static void note_descriptions(const kf_planner *planner, kf_buffer *out) {
    for (size_t i = 0; i < planner->plan->source_count && !out->size; i++)
        if (planner->files[i].descriptions)
            kf_buffer_printf(out, "skipped %zu line%s of units, formats or dashes below the header",
                             planner->files[i].descriptions, planner->files[i].descriptions == 1 ? "" : "s");
}

static void note_no_rows(const kf_planner *planner, kf_buffer *out) {
    const kf_survey *model = &planner->model;
    if (model->names && model->outline.first == model->outline.count)
        kf_buffer_printf(out, "no rows: '%s' is taken as a header", KF_SHOW(model->header));
}

/* A spreadsheet counts days from 1900, so 1954 to 2119 would all fall on the epoch's first day. */
static bool may_count_days(const kf_planner *planner) {
    enum { FIRST_DAY = 20000, LAST_DAY = 80000, DAY_DIGITS = 5 };
    const kf_place *place = &planner->bindings[planner->plan->time].place;
    kf_text cell = place->count ? planner->model.examples[place->columns[0]] : kf_text_of("");
    uint64_t days = 0;
    return (cell.size == DAY_DIGITS || (cell.size > DAY_DIGITS && !kf_is_digit(cell.data[DAY_DIGITS]))) &&
           kf_text_to_count((kf_text){cell.data, DAY_DIGITS}, LAST_DAY, &days) && days >= FIRST_DAY;
}

static void note_epoch(const kf_planner *planner, kf_buffer *out) {
    static const char *const prefixes[] = {"", "milli", "micro", "nano"};
    const kf_plan *plan = planner->plan;
    for (size_t i = 0; plan->time != KF_NO_FIELD && i < plan->source_count && !out->size; i++) {
        int form = plan->layouts[i]->places[plan->time].time.form;
        if (kf_is_epoch(form))
            kf_buffer_printf(out, "times are read as %sseconds since 1970", prefixes[form - KF_TIME_EPOCH_SECONDS]);
    }
    if (out->size && may_count_days(planner))
        kf_buffer_printf(out, "; if they are a spreadsheet's day numbers, format them as dates and export again");
}

bool kf_planner_give_notes(const kf_planner *planner, kf_error *error) {
    static void (*const notes[])(const kf_planner *, kf_buffer *) = {note_titles, note_descriptions, note_no_rows,
                                                                     note_roles, note_epoch};
    const kf_settings *settings = planner->settings;
    kf_buffer line = {};
    for (size_t i = 0; settings->note && i < KF_COUNT(notes); i++) {
        line.size = 0;
        notes[i](planner, &line);
        if (line.size && !line.failed)
            settings->note(settings->observer, line.data);
    }
    bool ok = kf_buffer_check(&line, error);
    kf_buffer_release(&line);
    return ok;
}
