#include "jobs/run.h"

#include "base/limits.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/publish.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_STRESS = 16 };

static bool settle_resources(kf_execution *execution, kf_error *error) {
    const kf_settings *settings = &execution->settings;
    if (settings->memory && settings->memory < KF_MIN_MEMORY)
        return kf_wrong_call(error, "--memory must be at least 32M");
    if (settings->threads > KF_MAX_THREADS)
        return kf_wrong_call(error, "--threads is above the limit of %d", KF_MAX_THREADS);
    if (settings->output.parts > KF_MAX_PARTS)
        return kf_wrong_call(error, "--parts is above the limit of %d", KF_MAX_PARTS);
    kf_engine *engine = &execution->engine;
    const char *stress_text = getenv("KEYFOLD_STRESS");
    uint64_t stress = 0;
    if (stress_text && kf_text_to_count(kf_text_of(stress_text), KF_MAX_ROW, &stress) && stress)
        engine->space.stress = KF_MAX(stress, LEAST_STRESS);
    size_t memory = kf_memory_or_default(settings->memory);
    engine->space.memory = KF_MAX(memory, KF_MIN_MEMORY);
    engine->space.temp_dir = settings->temp_dir;
    engine->threads = kf_threads_or_default(settings->threads);
    engine->kernels = kf_kernels_choose(error);
    return engine->kernels;
}

bool kf_execution_prepare(kf_execution *execution, kf_error *error) {
    const kf_command *command = execution->command;
    if (!command->prepare(command->context, &execution->plan, &execution->job, &execution->arena, error))
        return false;
    execution->job.order.parts = KF_MAX(execution->settings.output.parts, 1);
    return kf_engine_init(&execution->engine, error);
}

static bool check_apart(const char *first, const char *second, kf_error *error) {
    if (!first || !second || strcmp(first, "-") == 0 || strcmp(second, "-") == 0)
        return true;
    bool collide;
    return kf_paths_collide(first, second, &collide, error) &&
           (!collide || kf_wrong_call(error, "%s is named for two outputs", KF_SHOW_STRING(first)));
}

static bool check_paths(kf_execution *execution, kf_error *error) {
    const kf_settings *settings = &execution->settings;
    const char *output = settings->output.path;
    if (settings->output.parts && !(output = kf_arena_copy(&execution->arena, kf_path_trim(output), error)))
        return false;
    const char *written[] = {output, settings->output.plot, settings->input.rejects};
    for (size_t i = 0; i < KF_COUNT(written); i++) {
        if (!kf_check_not_an_input(&execution->plan, written[i], error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (!check_apart(written[i], written[j], error))
                return false;
    }
    kf_file_info folder = {.kind = KF_FOLDER};
    if (settings->temp_dir && !kf_path_info(settings->temp_dir, &folder, error))
        return false;
    return folder.kind == KF_FOLDER ||
           kf_wrong_call(error, "--temp-dir %s is not a folder", KF_SHOW_STRING(settings->temp_dir));
}

static void note_count(const kf_settings *settings, uint64_t count, const char *thing, const char *rest) {
    char message[128];
    (void)snprintf(message, sizeof message, "%" PRIu64 " %s%s %s", count, thing, count == 1 ? "" : "s", rest);
    if (count && settings->note)
        settings->note(settings->observer, message);
}

void kf_note_counters(const kf_settings *settings, const kf_counters *counters) {
    if (counters->missing_values > counters->missing)
        note_count(settings, counters->missing_values, "value", "missing");
    note_count(settings, counters->missing, "row", "with a missing time or value");
    note_count(settings, counters->bad, "bad row", "skipped");
    note_count(settings, counters->duplicates, "duplicate row", "left out");
}

typedef struct {
    kf_counters *counters;
    double seconds, busy_seconds;
} stopwatch;

static bool end_phase(stopwatch *watch, kf_phase phase) {
    stopwatch now = {watch->counters, kf_machine_seconds(), kf_machine_busy_seconds()};
    watch->counters->seconds[phase] = now.seconds - watch->seconds;
    watch->counters->busy_seconds[phase] = now.busy_seconds - watch->busy_seconds;
    *watch = now;
    return true;
}

static bool run_here(kf_execution *execution, kf_error *error) {
    const kf_settings *settings = &execution->settings;
    kf_engine *engine = &execution->engine;
    kf_plan *plan = &execution->plan;
    const kf_output rejects_output = {.path = settings->input.rejects};
    stopwatch watch = {engine->counters, kf_machine_seconds(), kf_machine_busy_seconds()};
    kf_sink *sink = nullptr, *rejects = nullptr;
    bool ok =
        kf_output_check(&settings->output, error) &&
        kf_plan_init(plan, &execution->command->request, settings, engine->threads, engine->space.memory, error) &&
        check_paths(execution, error) && kf_execution_prepare(execution, error) &&
        (sink = kf_sink_new(&settings->output, &execution->job.shape, nullptr, error)) &&
        (!rejects_output.path || (rejects = kf_rejects_open(&rejects_output, error))) &&
        end_phase(&watch, KF_PHASE_PLAN);
    ok = ok && kf_engine_map(engine, error) && kf_markers_judge(engine->evidence, plan, error) &&
         end_phase(&watch, KF_PHASE_MAP);
    ok = ok && kf_engine_reduce(engine, sink, error) && end_phase(&watch, KF_PHASE_REDUCE);
    ok = ok && kf_engine_report(engine, (kf_progress){KF_PHASE_COMMIT, 0, 0}, error) &&
         (!rejects || kf_rejects_write(&engine->rejects, plan, rejects, error)) && kf_sink_commit(sink, error) &&
         end_phase(&watch, KF_PHASE_COMMIT);
    if (rejects)
        kf_sink_free(rejects);
    if (sink)
        kf_sink_free(sink);
    if (ok)
        kf_note_counters(settings, engine->counters);
    return ok;
}

kf_status kf_refuse_command(const kf_error *error, kf_report *report) {
    *report = (kf_report){.error = *error};
    return error->status;
}

kf_status kf_run_command(const kf_command *command, const kf_settings *settings, kf_report *report) {
    *report = (kf_report){};
    kf_execution execution = {.command = command, .settings = *settings};
    kf_output *output = &execution.settings.output;
    if (!output->parts && output->path && strcmp(output->path, "-") != 0)
        output->parts = command->parts;
    execution.engine = (kf_engine){
        .job = &execution.job, .plan = &execution.plan, .settings = &execution.settings, .counters = &report->counters};
    kf_error error = {};
    const struct kf_role *role = settings->role;
    if (!settle_resources(&execution, &error) ||
        !(role ? role->run(role->context, &execution, &error) : run_here(&execution, &error)))
        report->error = error;
    kf_engine_release(&execution.engine);
    kf_plan_release(&execution.plan);
    kf_arena_release(&execution.arena);
    return report->error.status;
}
