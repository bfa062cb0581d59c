/* Runs a job in two phases, each on all threads. Map: every worker turns chunks into its own sorted runs. Reduce: the
 * key space is cut into ranges, which workers merge, reduce and format side by side and write in turn.
 *
 * The memory is split evenly among the workers, and each divides its share by fixed fractions. Nothing is borrowed,
 * so the bound holds without any accounting between threads. */
#ifndef KF_ENGINE_ENGINE_H
#define KF_ENGINE_ENGINE_H

#include "engine/job.h"
#include "engine/rejects.h"

typedef struct {
    const kf_engine_job *job;
    const kf_plan *plan;
    const kf_settings *settings;
    const kf_kernels *kernels;
    kf_counters *counters;
    kf_space space; /* of the whole process */
    size_t threads; /* at most */

    /* Set by kf_engine_init. */
    kf_space share; /* of one worker */
    size_t decoder_memory;
    kf_chunks chunks;
    kf_sorter *sorters; /* one for each thread */
    kf_splitters splitters;
    kf_marker_evidence *evidence;
    kf_rejects rejects;
    kf_lock lock; /* over the counters, the evidence and the `watch` callback */
} kf_engine;

/* Release the engine whether this succeeds or not. */
bool kf_engine_init(kf_engine *engine, kf_error *error);
void kf_engine_release(kf_engine *engine);

/* Leaves the sorters finished. */
bool kf_engine_map(kf_engine *engine, kf_error *error);
bool kf_engine_reduce(kf_engine *engine, kf_sink *sink, kf_error *error);

bool kf_engine_finish_sorter(const kf_engine *engine, kf_sorter *sorter, kf_error *error);
/* Appends every sorter's kf_sorted_run structs, which stay the sorters'. */
bool kf_engine_list_runs(const kf_engine *engine, kf_buffer *runs, kf_error *error);
/* False if the run has been cancelled. */
bool kf_engine_report(kf_engine *engine, kf_progress progress, kf_error *error);

#endif
