#include "engine/engine.h"

#include "base/limits.h"
#include "base/machine.h"

enum {
    PROCESS_MEMORY = 6 << 20, /* code, libraries and stacks */
    LEAST_SHARE = 11 << 20,   /* works even if every row is as long as a row may be */
    REJECTS_MEMORY = 4 << 20,
    LEAST_CHUNK = 256 << 10,
    MOST_CHUNK = 4 << 20,
    CHUNKS_PER_WORKER = 16,
    RESERVED_FILES = 8,
    FILES_PER_WORKER = 3,
    FEWEST_BUCKETS = 8,
    SAMPLE_PER_BUCKET = 32,
    INPUT_PER_BUCKET = 768 << 10,
    LARGEST_BUCKET = 24 << 20,
};

typedef struct {
    uint64_t size; /* a guess at the text's, where that is not known */
    size_t decoder;
} input_profile;

static input_profile profile_input(const kf_plan *plan) {
    input_profile input = {};
    for (const kf_source *source = plan->sources; source < plan->sources + plan->source_count; source++) {
        bool is_pipe = source->path.info.kind != KF_REGULAR || source->stream;
        input.size +=
            is_pipe ? KF_MAX_THREADS * KF_MIB : source->path.info.size * (source->is_plain ? 1 : 8) + 16 * KF_KIB;
        input.decoder = KF_MAX(input.decoder, source->decoder_memory);
    }
    return input;
}

/* Rows in time order leave a partial result for each key in each chunk, so large chunks mean fewer records.
 * They also mean that a decoder waits less often for another worker to wake and take it over. */
static size_t choose_chunk_size(const kf_engine *engine, input_profile input) {
    size_t most = KF_MIN(MOST_CHUNK, engine->share.memory / LEAST_SHARE * KF_MIB);
    size_t size = KF_MIN(most, input.size / engine->threads / CHUNKS_PER_WORKER / LEAST_CHUNK * LEAST_CHUNK);
    return engine->space.stress ? engine->space.stress : KF_MAX(size, LEAST_CHUNK);
}

static void set_up_dealing(kf_engine *engine, input_profile input) {
    size_t stress = engine->space.stress, buckets = FEWEST_BUCKETS;
    while (!stress && buckets < KF_MOST_BUCKETS && buckets * INPUT_PER_BUCKET < input.size)
        buckets *= 2;
    engine->splitters = (kf_splitters){buckets, stress ? 2 : SAMPLE_PER_BUCKET, KF_LOCK_INIT};
    for (size_t i = 0; i < engine->threads; i++) {
        size_t limit = KF_MIN(engine->sorters[i].space.memory / 8, LARGEST_BUCKET / engine->threads);
        engine->sorters[i].dealer = (kf_dealer){&engine->splitters, stress ? 16 * stress : limit};
    }
}

/* Fewer threads run if the memory, the limit on open files or the input has no use for more. */
static bool divide_memory(kf_engine *engine, input_profile input, kf_error *error) {
    const kf_plan *plan = engine->plan;
    size_t decoder = input.decoder;
    uint64_t chunks = input.size / (engine->space.stress ? engine->space.stress : 2 * LEAST_CHUNK) + 1;
    size_t fixed = PROCESS_MEMORY + plan->arena.size + kf_output_memory(&engine->settings->output) +
                   (engine->settings->input.rejects ? REJECTS_MEMORY : 0);
    size_t memory = engine->space.memory - KF_MIN(fixed, engine->space.memory),
           least = LEAST_SHARE + decoder + engine->job->overhead;
    if (memory < least)
        return kf_fail(error, "this job needs %zu MiB of memory, and %zu MiB are allowed", (fixed + least) / KF_MIB + 1,
                       engine->space.memory / KF_MIB) ||
               kf_hint(error, "raise --memory");
    size_t files = kf_machine_open_files(),
           by_files = files > RESERVED_FILES ? (files - RESERVED_FILES) / FILES_PER_WORKER : 0;
    size_t by_memory = memory / KF_MAX(least, 1), most = KF_MIN(KF_MIN(by_memory, by_files), chunks);
    size_t threads = KF_MIN(engine->threads, most);
    engine->threads = KF_MAX(threads, 1);
    engine->share = engine->space;
    engine->share.spares_cache = input.size > 64 * KF_MIB && input.size > kf_machine_memory() / 3;
    engine->share.memory = memory / engine->threads - engine->job->overhead;
    /* A later member of an archive may need more than the first did. */
    engine->decoder_memory = decoder ? KF_MAX(decoder, (engine->share.memory - LEAST_SHARE) / 4) : 0;
    return true;
}

bool kf_engine_init(kf_engine *engine, kf_error *error) {
    const kf_plan *plan = engine->plan;
    engine->lock = KF_LOCK_INIT;
    kf_rejects_init(&engine->rejects, (kf_space){REJECTS_MEMORY, engine->space.temp_dir, engine->space.stress});
    input_profile input = profile_input(plan);
    if (!divide_memory(engine, input, error) ||
        !(engine->evidence = KF_NEW(kf_marker_evidence, plan->field_count, error)) ||
        !(engine->sorters = KF_NEW(kf_sorter, engine->threads, error)))
        return false;
    engine->chunks = (kf_chunks){
        .sources = plan->sources,
        .source_count = plan->source_count,
        .chunk_size = choose_chunk_size(engine, input),
        .streams = {engine->settings->input.encoding, engine->space.temp_dir, engine->decoder_memory},
        .kernels = engine->kernels,
    };
    /* Reading takes a chunk, the longest row twice, a batch and a decoder. A mapper has a quarter of the rest. */
    kf_space space = engine->share;
    space.memory -= engine->chunks.chunk_size + 2 * (size_t)KF_MAX_ROW + kf_batch_memory(plan) + engine->decoder_memory;
    const kf_order *order = &engine->job->order;
    for (size_t i = 0; i < engine->threads; i++)
        kf_sorter_init(&engine->sorters[i], order, kf_space_share(space, 3, 4));
    if (!order->compare && !order->combine)
        set_up_dealing(engine, input);
    engine->counters->threads = engine->threads;
    return kf_chunks_init(&engine->chunks, engine->threads, error);
}

static void release_sorter(void *engine, size_t worker) {
    kf_sorter_release(&((kf_engine *)engine)->sorters[worker]);
}

/* Giving gigabytes back takes long enough to be worth sharing out. */
void kf_engine_release(kf_engine *engine) {
    if (engine->sorters && kf_sorter_memory(engine->sorters) + engine->sorters->counters.spilled_bytes > 64 * KF_MIB)
        kf_threads_run(engine->threads, release_sorter, engine);
    for (size_t i = 0; engine->sorters && i < engine->threads; i++)
        release_sorter(engine, i);
    kf_free(engine->sorters);
    kf_splitters_release(&engine->splitters);
    kf_free(engine->evidence);
    kf_chunks_release(&engine->chunks);
    kf_rejects_release(&engine->rejects);
}

/* Every reducer reads every sorter's runs, with at most half of what the runs in memory leave of its share. */
bool kf_engine_finish_sorter(const kf_engine *engine, kf_sorter *sorter, kf_error *error) {
    size_t windows = (engine->share.memory - sorter->space.memory * 5 / 6) / 2 / engine->threads;
    return kf_sorter_finish(sorter, windows, error);
}

bool kf_engine_list_runs(const kf_engine *engine, kf_buffer *runs, kf_error *error) {
    for (size_t i = 0; i < engine->threads; i++)
        kf_buffer_add_text(runs, kf_buffer_text(&engine->sorters[i].runs));
    if (runs->size / sizeof(kf_sorted_run) > KF_MOST_RUNS)
        return kf_fail(error, "the sort has more than %d runs", KF_MOST_RUNS) || kf_hint(error, "use fewer --threads");
    return kf_buffer_check(runs, error);
}

bool kf_engine_report(kf_engine *engine, kf_progress progress, kf_error *error) {
    const kf_settings *settings = engine->settings;
    if (!settings->watch)
        return true;
    kf_lock_take(&engine->lock);
    bool goes_on = settings->watch(settings->observer, progress);
    kf_lock_drop(&engine->lock);
    if (!goes_on)
        kf_error_set(error, KF_CANCELLED, "cancelled");
    return goes_on;
}
