#include "cluster/steps.h"

#include "base/machine.h"
#include "base/path.h"
#include "cluster/shipping.h"
#include "cluster/summary.h"

#include <stdlib.h>
#include <unistd.h>

/* A task shares its node, and its container with a JVM. */
enum { TASK_THREADS = 1, TASK_MEMORY = 256 << 20, HEARTBEAT_SECONDS = 10 };

static bool load_shipped(const char *folder, const char *name, kf_arena *arena, kf_buffer *bytes, kf_error *error) {
    const char *path = kf_path_join(folder, name, arena, error);
    return path && kf_file_load(path, bytes, error);
}

static bool point_at(kf_cluster *cluster, const char *variable, const char *name, kf_error *error) {
    const char *path = kf_path_join(cluster->folder, name, &cluster->arena, error);
    return path && (setenv(variable, path, true) == 0 || kf_out_of_memory(error));
}

static bool adopt_arguments(kf_cluster *cluster, kf_text strings, kf_error *error) {
    char *at = kf_arena_copy(&cluster->arena, strings, error);
    char **words = at ? KF_ARENA_NEW(&cluster->arena, char *, strings.size + 1, error) : nullptr;
    if (!words)
        return false;
    int count = 0;
    for (const char *end = at + strings.size; at < end; at += strlen(at) + 1)
        words[count++] = at;
    if (count < 3)
        return kf_frame_refuse(error);
    cluster->origin = words[0];
    cluster->is_for_terminal = *words[1];
    cluster->argc = count - 2;
    cluster->argv = words + 2;
    return true;
}

bool kf_cluster_init(kf_cluster *cluster, int argc, char **argv, kf_error *error) {
    cluster->argc = argc;
    cluster->argv = argv;
    if (argc != 4 || strcmp(argv[1], "--cluster-role") != 0)
        return true;
    cluster->role = argv[2];
    cluster->folder = argv[3];
    kf_buffer strings = {};
    bool ok = point_at(cluster, "GCONV_PATH", "bundle/lib/gconv", error) &&
              point_at(cluster, "TZDIR", "bundle/zoneinfo", error) &&
              load_shipped(cluster->folder, KF_ARGUMENTS_FILE, &cluster->arena, &strings, error) &&
              adopt_arguments(cluster, kf_buffer_text(&strings), error);
    kf_buffer_release(&strings);
    return ok;
}

void kf_cluster_release(kf_cluster *cluster) {
    kf_arena_release(&cluster->arena);
}

static bool load_plan(kf_step *step, kf_execution *execution, kf_error *error) {
    kf_buffer bytes = {};
    bool ok = load_shipped(step->cluster->folder, KF_PLAN_FILE, &step->arena, &bytes, error) &&
              kf_plan_unpack(&execution->plan, kf_buffer_text(&bytes), &step->settings.input, error);
    kf_buffer_release(&bytes);
    return ok && kf_execution_prepare(execution, error);
}

static bool play(void *context, kf_execution *execution, kf_error *error) {
    kf_step *step = context;
    const char *role = step->cluster->role;
    if (strcmp(role, "plan") == 0)
        return kf_step_plan(step, execution, error);
    double start = kf_machine_seconds();
    kf_phase phase = strcmp(role, "map") == 0 ? KF_PHASE_MAP : KF_PHASE_REDUCE;
    if (!load_plan(step, execution, error) ||
        !(phase == KF_PHASE_MAP ? kf_step_map : kf_step_reduce)(step, execution, error))
        return false;
    execution->engine.counters->seconds[phase] += kf_machine_seconds() - start;
    execution->engine.counters->busy_seconds[phase] += kf_machine_busy_seconds();
    return kf_summary_send(&step->out, &execution->engine, error);
}

/* Hadoop kills a task that has been silent for ten minutes. */
static bool beat(void *last_beat, kf_progress) {
    static const char LINE[] = "reporter:status:working\n";
    if (kf_machine_seconds() > *(double *)last_beat + HEARTBEAT_SECONDS) {
        *(double *)last_beat = kf_machine_seconds();
        kf_file log = kf_file_borrow(STDERR_FILENO, "the log");
        (void)kf_file_write(&log, LINE, sizeof LINE - 1, &(kf_error){});
    }
    return true;
}

/* The engine carries a failure to the launcher, so the role itself has done its part. */
static bool send_verdict(const kf_step *step, kf_error *error) {
    kf_buffer lines = {};
    kf_frame_kind kind = error->status ? KF_FRAME_FAILURE : KF_FRAME_END;
    if (error->status)
        kf_failure_add(&lines, error);
    bool ok = kf_buffer_check(&lines, error) &&
              kf_frame_write(&step->out, (kf_frame){kind, 0, kf_buffer_text(&lines)}, error);
    kf_buffer_release(&lines);
    return ok;
}

static bool run_role(kf_step *step, kf_runnable job) {
    kf_settings *settings = &step->settings;
    double last_beat = kf_machine_seconds();
    settings->role = &(struct kf_role){play, step};
    settings->threads = settings->threads ? settings->threads : TASK_THREADS;
    settings->memory = settings->memory ? settings->memory : TASK_MEMORY;
    if (step->cluster->is_for_terminal && !settings->output.format)
        settings->output.format = "table";
    if (strcmp(step->cluster->role, "plan") != 0) {
        settings->note = nullptr;
        settings->watch = beat;
        settings->observer = &last_beat;
    }
    step->in = kf_file_borrow(STDIN_FILENO, "the engine's data");
    step->out = kf_file_borrow(STDOUT_FILENO, "to the engine");
    (void)job.run(job.job, settings, step->report);
    return send_verdict(step, &step->report->error);
}

kf_status kf_cluster_run(const kf_cluster *cluster, kf_runnable job, const kf_settings *settings, kf_report *report) {
    *report = (kf_report){};
    kf_step step = {.cluster = cluster, .settings = *settings, .report = report};
    bool ok = cluster->role ? run_role(&step, job) : kf_step_launch(&step);
    kf_buffer_release(&step.frame);
    kf_arena_release(&step.arena);
    return ok ? KF_OK : report->error.status;
}
