#include "table/detect/planner.h"

#include "base/limits.h"
#include "base/machine.h"

/* A sample at its largest, with its outlines and the part of a decoder's window that it fills. */
constexpr size_t SURVEY_MEMORY = 16 * KF_MIB;

static bool list_sources(kf_plan *plan, const kf_path *paths, size_t count, kf_error *error) {
    plan->time = KF_NO_FIELD;
    plan->layouts = KF_ARENA_NEW(&plan->arena, const kf_layout *, count, error);
    plan->sources = plan->layouts ? KF_ARENA_NEW(&plan->arena, kf_source, count, error) : nullptr;
    if (!plan->sources)
        return false;
    plan->source_count = count;
    for (size_t i = 0; i < count; i++)
        plan->sources[i].path = paths[i];
    return count || kf_wrong_call(error, "no input was named");
}

static bool plan_lines(kf_planner *planner, kf_error *error) {
    static const kf_layout whole_lines = {.columns = 1, .header = {"", 0}};
    kf_plan *plan = planner->plan;
    kf_sample *sample = &planner->model.sample;
    plan->has_range = false;
    for (size_t i = 0; i < plan->source_count; i++) {
        if (!kf_sample_open(sample, &plan->sources[i], &planner->access, error) ||
            !kf_sample_start(sample, planner->settings->input.skip, error))
            return false;
        plan->sources[i].rows_offset = sample->offset;
        plan->sources[i].lines_above = sample->lines_above;
        plan->layouts[i] = &whole_lines;
        kf_sample_close(sample);
    }
    return true;
}

static bool survey_as_model(kf_planner *planner, size_t source, kf_error *error) {
    return kf_survey_take(&planner->model, &planner->plan->sources[source], &planner->access, &planner->rules, error);
}

/* The first file with rows, or else the first with a header. */
static bool find_model(kf_planner *planner, kf_error *error) {
    size_t count = planner->plan->source_count, headed = count;
    for (size_t i = 0; i < count; i++) {
        if (!survey_as_model(planner, i, error))
            return false;
        if (planner->model.rows)
            return true;
        if (planner->model.outline.width && headed == count)
            headed = i;
    }
    return headed >= count - 1 || survey_as_model(planner, headed, error);
}

static bool plan_tables(kf_planner *planner, kf_error *error) {
    planner->rules.needs_value = planner->request->value == KF_NEEDED;
    return find_model(planner, error) && kf_planner_choose_fields(planner, error) &&
           kf_planner_survey_all(planner, error) && kf_planner_settle(planner, error) &&
           kf_planner_set_units(planner, error) && kf_planner_set_clock(planner, error);
}

bool kf_planner_run(kf_planner *planner, const kf_path *paths, size_t path_count, kf_error *error) {
    const kf_settings *settings = planner->settings;
    kf_plan *plan = planner->plan;
    planner->access.options = (kf_stream_options){settings->input.encoding, settings->temp_dir, planner->memory / 2};
    planner->threads = KF_MIN(planner->threads, planner->memory / SURVEY_MEMORY);
    if (planner->threads > 1 && path_count > 1)
        planner->threads = KF_MIN(planner->threads, kf_machine_open_files() / 4);
    bool ok = list_sources(plan, paths, path_count, error) &&
              kf_rules_init(&planner->rules, &settings->input, plan, error) &&
              (planner->request->lines ? plan_lines(planner, error) : plan_tables(planner, error));
    kf_sample_close(&planner->model.sample);
    for (size_t i = 0; plan->sources && i < plan->source_count; i++)
        if (plan->sources[i].stream)
            kf_stream_rewind(plan->sources[i].stream, false);
    return ok;
}

void kf_planner_release(kf_planner *planner) {
    kf_survey_release(&planner->model);
    kf_buffer_release(&planner->field_store);
    kf_buffer_release(&planner->binding_store);
    kf_arena_release(&planner->arena);
}
