/* What a command makes of an input, and the rule that neither kernels nor chunk sizes change it. */
#ifndef KF_TESTS_OUTCOME_H
#define KF_TESTS_OUTCOME_H

#include "../unit/invoke.h"
#include "require.h"
#include "simd/kernels.h"

/* A few bytes can ask for any number of filled periods, so a run is cancelled after this many pieces of output. */
enum { MOST_FLUSHES = 300 };

typedef struct {
    kf_report report;
    kf_buffer output;
    size_t flushes;
} outcome;

static inline bool is_short_enough(void *observer, kf_progress progress) {
    return progress.phase != KF_PHASE_REDUCE || ++((outcome *)observer)->flushes < MOST_FLUSHES;
}

static inline void drop_note(void *observer, const char *message) {
    require(observer && strlen(message) > 0);
}

/* Whatever the line says, the run is on one thread of this machine, and reads and writes only files in memory. */
static inline outcome find_outcome(invocation *run, const char *path, const char *kernels, unsigned stress) {
    char stress_text[16];
    (void)snprintf(stress_text, sizeof stress_text, "%u", stress);
    require(setenv("KEYFOLD_CPU", kernels, 1) == 0 && setenv("KEYFOLD_STRESS", stress_text, 1) == 0);
    memory_file output;
    require(memory_file_init(&output, (kf_text){}));
    outcome found = {};
    kf_settings *settings = &run->call.settings;
    *settings = (kf_settings){
        .input = settings->input,
        .output = {.path = output.path, .format = settings->output.format, .no_header = settings->output.no_header},
        .threads = 1,
        .memory = 32 << 20,
        .note = drop_note,
        .watch = is_short_enough,
        .observer = &found};
    settings->input.paths = (kf_list){&path, 1};
    settings->input.rejects = nullptr;
    kf_status status = invoke(run, &found.report);
    require(status == found.report.error.status && (status == KF_OK) == !found.report.error.message[0]);
    require(memory_file_take(&output, &found.output));
    settings->observer = nullptr;
    settings->input.paths = (kf_list){};
    return found;
}

static inline bool is_same_outcome(const outcome *a, const outcome *b) {
    const kf_counters *left = &a->report.counters, *right = &b->report.counters;
    if (a->report.error.status == KF_CANCELLED || b->report.error.status == KF_CANCELLED)
        return true;
    if (a->report.error.status || b->report.error.status)
        return a->report.error.status == b->report.error.status &&
               strcmp(a->report.error.message, b->report.error.message) == 0;
    return kf_text_equal(kf_buffer_text(&a->output), kf_buffer_text(&b->output)) && left->lines == right->lines &&
           left->used == right->used && left->filtered == right->filtered && left->missing == right->missing &&
           left->bad == right->bad && left->missing_values == right->missing_values;
}

static inline void require_same_outcome(const outcome *a, const outcome *b, const char *kernels, unsigned stress) {
    if (is_same_outcome(a, b))
        return;
    (void)fprintf(stderr, "%s\n%s\nbut with KEYFOLD_CPU=%s KEYFOLD_STRESS=%u:\n%s\n%s\n", a->report.error.message,
                  a->output.data, kernels, stress, b->report.error.message, b->output.data);
    abort();
}

#endif
