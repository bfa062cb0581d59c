/* The launcher fills a stage folder with the glue and the job's arguments, runs the script `launch` in it, and reads
 * the outcome that the script or the engine's driver left there. */
#include "cluster/steps.h"

#include "base/path.h"
#include "base/publish.h"
#include "base/terminal.h"
#include "cluster/child.h"
#include "cluster/glue.h"
#include "cluster/stage.h"
#include "cluster/summary.h"
#include "output/format.h"

#include <unistd.h>

static bool check_engine(const kf_cluster *cluster, kf_error *error) {
    if (strcmp(cluster->engine, "hadoop") != 0 && strcmp(cluster->engine, "spark") != 0)
        return kf_wrong_call(error, "--engine: there is no engine '%s'", KF_SHOW_STRING(cluster->engine)) ||
               kf_hint(error, "the engines are hadoop and spark");
    for (size_t i = 0; i < cluster->engine_settings.count; i++) {
        const char *setting = cluster->engine_settings.items[i];
        if (!strchr(setting, '=') || *setting == '=' || *setting == '-')
            return kf_wrong_call(error, "--engine-set: '%s' is not NAME=VALUE", KF_SHOW_STRING(setting));
    }
    return true;
}

static bool check_job(const kf_settings *settings, kf_error *error) {
    if (settings->input.rejects)
        return kf_wrong_call(error, "--rejects does not work with --engine") ||
               kf_hint(error, "--skip-bad does, and counts the bad rows");
    if (settings->output.plot)
        return kf_wrong_call(error, "--plot does not work with --engine") ||
               kf_hint(error, "plot the result on this machine afterwards");
    for (size_t i = 0; i < settings->input.paths.count; i++)
        if (strcmp(settings->input.paths.items[i], "-") == 0)
            return kf_wrong_call(error, "standard input does not work with --engine") ||
                   kf_hint(error, "name files that the nodes can reach");
    return true;
}

static bool stage_arguments(kf_step *step, const char *stage, kf_error *error) {
    const char *origin = kf_path_resolve(".", &step->arena, error);
    if (!origin)
        return false;
    bool is_for_terminal = kf_output_is_standard(&step->settings.output) && kf_is_terminal(STDOUT_FILENO);
    kf_buffer strings = {};
    kf_buffer_printf(&strings, "%s%c%s%c", origin, 0, is_for_terminal ? "terminal" : "", 0);
    for (int i = 0; i < step->cluster->argc; i++)
        kf_buffer_printf(&strings, "%s%c", step->cluster->argv[i], 0);
    bool ok =
        kf_buffer_check(&strings, error) && kf_stage_save(stage, KF_ARGUMENTS_FILE, kf_buffer_text(&strings), error);
    kf_buffer_release(&strings);
    return ok;
}

/* Returns the script's path. */
static const char *stage_glue(kf_step *step, const char *stage, kf_error *error) {
    const char *folder = kf_path_join(stage, "keyfold", &step->arena, error);
    bool ok = folder && kf_folder_make(folder, error);
    for (const kf_glue_file *file = kf_glue_files; ok && file->name; file++)
        ok = kf_stage_save(folder, file->name, kf_text_of(file->text), error);
    return ok ? kf_path_join(folder, "launch", &step->arena, error) : nullptr;
}

static bool run_script(kf_step *step, const char *script, bool *succeeded, kf_error *error) {
    const kf_cluster *cluster = step->cluster;
    const char *program = kf_path_resolve("/proc/self/exe", &step->arena, error);
    const char *start[] = {"sh", script, cluster->dry_run ? "dry-run" : "run", cluster->engine, program};
    size_t count = KF_COUNT(start) + cluster->engine_settings.count;
    const char **argv = program ? KF_ARENA_NEW(&step->arena, const char *, count + 1, error) : nullptr;
    for (size_t i = 0; argv && i < count; i++)
        argv[i] = i < KF_COUNT(start) ? start[i] : cluster->engine_settings.items[i - KF_COUNT(start)];
    return argv && kf_child_run(argv, &step->settings, succeeded, error);
}

static bool take_failure(kf_step *step, const char *stage, kf_error *error) {
    const char *path = kf_path_join(stage, "failure", &step->arena, error);
    kf_buffer lines = {};
    if (path && kf_file_load(path, &lines, error)) {
        kf_failure_read(kf_buffer_text(&lines), error);
    } else {
        kf_error_set(error, KF_FAILED, "the job did not run to its end on %s", step->cluster->engine);
        kf_error_hint(error, "the lines above may say why");
    }
    kf_buffer_release(&lines);
    return false;
}

static bool take_summaries(kf_step *step, const char *stage, kf_error *error) {
    const char *path = kf_path_join(stage, "summaries", &step->arena, error);
    kf_file file = {};
    kf_buffer buffer = {};
    kf_frame frame;
    bool ok = path && kf_file_open(&file, path, error);
    while (ok && (ok = kf_frame_read(&file, &buffer, &frame, error)) && frame.kind != KF_FRAME_END)
        ok = kf_summary_take_counters(&frame.bytes, &step->report->counters, error);
    kf_buffer_release(&buffer);
    kf_file_close(&file);
    if (ok)
        kf_note_counters(&step->settings, &step->report->counters);
    return ok;
}

bool kf_step_launch(kf_step *step) {
    kf_error *error = &step->report->error;
    if (!check_engine(step->cluster, error) || !check_job(&step->settings, error))
        return false;
    const char *stage = kf_stage_make(step->settings.temp_dir, &step->arena, error);
    if (!stage)
        return false;
    const char *script = stage_glue(step, stage, error);
    bool succeeded = false;
    bool ok = script && stage_arguments(step, stage, error) && run_script(step, script, &succeeded, error) &&
              (succeeded || take_failure(step, stage, error)) &&
              (step->cluster->dry_run || take_summaries(step, stage, error));
    kf_stage_remove(stage);
    return ok;
}
