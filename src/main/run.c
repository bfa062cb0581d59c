#include "main/run.h"

#include "base/error.h"
#include "main/counters.h"
#include "main/progress.h"
#include "main/signals.h"
#include "output/format.h"

#include <stdio.h>

/* Time to tidy up after a signal: to remove parts, or to withdraw a job from a cluster. */
enum { LOCAL_GRACE_SECONDS = 1, CLUSTER_GRACE_SECONDS = 30 };

typedef struct {
    const char *name;
    kf_progress_bar bar;
} console;

static void print_note(void *observer, const char *message) {
    console *screen = observer;
    kf_progress_bar_clear(&screen->bar);
    (void)fprintf(stderr, "%s: note: %s\n", screen->name, message);
}

static bool watch(void *observer, kf_progress progress) {
    kf_progress_bar_update(&((console *)observer)->bar, progress);
    return !kf_signals_pending();
}

int kf_print_error(const char *name, const kf_error *error) {
    (void)fprintf(stderr, "%s: %s\n", name, error->message);
    if (error->hint[0])
        (void)fprintf(stderr, "  hint: %s\n", error->hint);
    return kf_exit_status(error);
}

/* Otherwise a signal can end the process on the spot, since nothing would be left of the run. */
static bool may_need_tidying(const kf_call *call) {
    const kf_settings *settings = &call->settings;
    return !kf_output_is_standard(&settings->output) || settings->output.plot || settings->input.rejects;
}

int kf_call_run(const kf_call *call, kf_runnable job, const char *name) {
    const kf_cluster *cluster = &call->cluster;
    bool is_for_user = !cluster->role && !cluster->dry_run;
    console screen = {name, kf_progress_bar_for(&call->settings.output, call->quiet || cluster->engine)};
    kf_settings settings = call->settings;
    settings.note = call->quiet ? nullptr : print_note;
    settings.watch = watch;
    settings.observer = &screen;
    if (is_for_user && (cluster->engine || may_need_tidying(call)))
        kf_signals_defer(cluster->engine ? CLUSTER_GRACE_SECONDS : LOCAL_GRACE_SECONDS);

    kf_report report = {};
    kf_status status =
        cluster->engine ? kf_cluster_run(cluster, job, &settings, &report) : job.run(job.job, &settings, &report);
    kf_progress_bar_clear(&screen.bar);
    kf_signals_obey();
    if (status == KF_OK && call->counters && is_for_user)
        kf_counters_print(&report.counters);
    /* `| head` is no failure, unless it cost the user a file. */
    if (status == KF_OK || (status == KF_CLOSED && is_for_user && !may_need_tidying(call)))
        return 0;
    report.error.status = status;
    return kf_print_error(name, &report.error);
}
