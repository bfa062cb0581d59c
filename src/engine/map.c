/* The map phase. A failure stops new work on its file and later ones, while earlier chunks are finished, so that the
 * error reported is the first in input order whatever the threads did. */
#include "engine/engine.h"

#include "base/counters.h"

typedef struct {
    kf_engine *engine;
    uint64_t total_bytes;
    kf_error error;
    size_t error_source;
    uint64_t error_chunk;
} map_phase;

static bool reject(kf_reader *reader, size_t row, const kf_error *why, kf_error *error) {
    kf_engine *engine = reader->context;
    return !engine->settings->input.rejects || kf_rejects_add(&engine->rejects, reader, row, why, error);
}

/* Anything but a fault of the input ends all work at once. */
static void record_failure(map_phase *phase, const kf_chunk *chunk, const kf_error *error) {
    size_t source = chunk && error->status != KF_CANCELLED ? chunk->source : 0;
    kf_chunks_stop(&phase->engine->chunks, source);
    kf_lock_take(&phase->engine->lock);
    uint64_t number = chunk ? chunk->number : UINT64_MAX;
    source = chunk ? chunk->source : SIZE_MAX;
    if (!phase->error.status || source < phase->error_source ||
        (source == phase->error_source && number < phase->error_chunk)) {
        phase->error = *error;
        phase->error_source = source;
        phase->error_chunk = number;
    }
    kf_lock_drop(&phase->engine->lock);
}

/* A mapper that has failed is of no further use, so a new one takes the rows that it cut the batch short to. */
static bool map_batch(const kf_engine_job *job, void *mapper, const kf_batch *batch, kf_error *error) {
    size_t count = batch->count;
    if (job->map(mapper, batch, error))
        return true;
    void *fresh = nullptr;
    kf_error earlier = {};
    if (batch->count && batch->count < count && kf_mapper_new(job, *(kf_mapping *)mapper, &fresh, &earlier) &&
        !map_batch(job, fresh, batch, &earlier))
        *error = earlier;
    kf_mapper_free(job, fresh);
    return false;
}

static bool map_chunk(const map_phase *phase, kf_reader *reader, void *mapper, const kf_chunk *chunk, kf_error *error) {
    kf_engine *engine = phase->engine;
    if (!kf_reader_start(reader, chunk, error))
        return false;
    while (kf_reader_next(reader, error))
        if (!map_batch(engine->job, mapper, &reader->batch, error))
            return false;
    kf_progress progress = {KF_PHASE_MAP, kf_chunks_bytes_read(&engine->chunks), phase->total_bytes};
    return !error->status && kf_engine_report(engine, progress, error);
}

static bool has_failed(map_phase *phase) {
    kf_lock_take(&phase->engine->lock);
    bool failed = phase->error.status;
    kf_lock_drop(&phase->engine->lock);
    return failed;
}

static void add_up(kf_engine *engine, const kf_reader *reader, const kf_sorter *sorter) {
    kf_counters *total = engine->counters;
    kf_lock_take(&engine->lock);
    kf_counters_add(total, &reader->counters);
    kf_counters_add(total, &sorter->counters);
    for (size_t field = 0; reader->evidence && field < engine->plan->field_count; field++)
        kf_marker_evidence_merge(&engine->evidence[field], &reader->evidence[field]);
    kf_lock_drop(&engine->lock);
}

static void run_worker(void *context, size_t worker) {
    map_phase *phase = context;
    kf_engine *engine = phase->engine;
    const kf_engine_job *job = engine->job;
    const kf_input *input = &engine->settings->input;
    kf_sorter *sorter = &engine->sorters[worker];
    kf_reader reader = {.plan = engine->plan,
                        .kernels = engine->kernels,
                        .keeping = job->keeping,
                        .reject = input->skip_bad || input->rejects ? reject : nullptr,
                        .context = engine};
    kf_mapping mapping = {engine->plan, engine->kernels, sorter, &reader, kf_space_share(sorter->space, 1, 3)};
    const kf_span *span = engine->chunks.span;
    uint64_t share = (span ? span->end - span->start : phase->total_bytes) / engine->threads, seen = 1;
    kf_chunk chunk = {};
    kf_error error = {};
    void *mapper = nullptr;
    bool ok = kf_reader_init(&reader, &error) && kf_mapper_new(job, mapping, &mapper, &error);
    while (ok && kf_chunks_next(&engine->chunks, &chunk, &error) && map_chunk(phase, &reader, mapper, &chunk, &error)) {
        chunk.spares_cache = sorter->counters.spills && sorter->space.spares_cache;
        seen += chunk.text.size;
        ((kf_mapping *)mapper)->expected_rows = (uint64_t)((kf_uint128)reader.counters.used * share / seen);
    }
    if (error.status)
        record_failure(phase, ok ? &chunk : nullptr, &error);
    else if (!has_failed(phase) && ((job->mapper_flush && !job->mapper_flush(mapper, &error)) ||
                                    !kf_engine_finish_sorter(engine, sorter, &error)))
        record_failure(phase, nullptr, &error);
    kf_mapper_free(job, mapper);
    kf_pages_release(&chunk.buffer);
    add_up(engine, &reader, sorter);
    kf_reader_release(&reader);
}

bool kf_engine_map(kf_engine *engine, kf_error *error) {
    const kf_chunks *chunks = &engine->chunks;
    kf_counters *counters = engine->counters;
    map_phase phase = {.engine = engine};
    bool is_known = true;
    for (const kf_source *source = chunks->sources; source < chunks->sources + chunks->source_count; source++) {
        phase.total_bytes += source->path.info.size;
        is_known &= source->path.info.kind == KF_REGULAR;
        counters->lines += source->lines_above;
    }
    phase.total_bytes = is_known ? phase.total_bytes : 0;
    kf_threads_run(engine->threads, run_worker, &phase);
    counters->files = chunks->source_count;
    counters->bytes = kf_chunks_bytes_read(&engine->chunks);
    counters->not_rows = counters->lines - counters->used - counters->filtered - counters->missing - counters->bad;
    kf_chunks_release(&engine->chunks);
    if (counters->bytes > (1 << 20))
        kf_memory_trim();
    if (phase.error.status)
        *error = phase.error;
    return !phase.error.status;
}
