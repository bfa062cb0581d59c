/* The reduce phase. Keys sampled from the runs' marks cut the key space into ranges, which are written in turn. A
 * worker formats its range into a buffer, and looks now and then whether its turn has come; from then on the rows
 * stream. If the range ends first, the worker holds its rows and goes on with another. It waits only when the buffer is
 * full, or it would have two to hold. Failures wait for their turn too, so the first in output order is the one
 * reported. */
#include "engine/engine.h"

#include "base/counters.h"
#include "base/limits.h"
#include "base/machine.h"

#include <stdlib.h>

enum {
    LEAST_RANGE = 1 << 20,
    WRITE_SIZE = 512 << 10,
    MOST_OUTLET = 64 << 20,
    SAMPLES_PER_RANGE = 16,
    SLICES_PER_MARK = 4
};

typedef struct {
    kf_engine *engine;
    kf_sink *sink;
    const kf_sorted_run *runs;
    size_t run_count;
    uint64_t size; /* of all runs */
    bool makes_holes;
    kf_space share;
    size_t window_memory, outlet_limit;
    kf_buffer bounds; /* kf_text, between the ranges */
    size_t range_count;

    kf_lock lock;
    size_t next_range, turn;
    kf_error error;
} reduction;

typedef struct {
    kf_text key;
    uint64_t weight;
} sample;

static int compare_samples(const void *a, const void *b, void *order) {
    return kf_order_compare(order, ((const sample *)a)->key, ((const sample *)b)->key);
}

/* Large enough that finding its ends in every run is cheap, and small enough that its output fits the buffer. */
static uint64_t choose_range_size(const reduction *phase) {
    uint64_t seeking = 0;
    for (size_t i = 0; i < phase->run_count; i++)
        seeking += phase->runs[i].size / (kf_run_mark_count(&phase->runs[i]) + 1);
    if (phase->share.stress)
        return phase->share.stress;
    uint64_t size = KF_MAX(seeking * SLICES_PER_MARK, LEAST_RANGE);
    size = KF_MIN(size, KF_MIN(phase->outlet_limit, phase->size / (4 * phase->engine->threads)));
    return KF_MAX(size, KF_MAX(seeking, LEAST_RANGE / 16));
}

static bool choose_bounds(reduction *phase, kf_error *error) {
    const kf_order *order = &phase->engine->job->order;
    uint64_t range_size = choose_range_size(phase), spacing = range_size / SAMPLES_PER_RANGE + 1, passed = 0;
    kf_buffer samples = {};
    for (size_t i = 0; i < phase->run_count; i++) {
        const kf_sorted_run *run = &phase->runs[i];
        passed = spacing * (i * 159 % 256) / 256; /* so that runs that are alike give different samples */
        for (size_t mark = 0; mark < kf_run_mark_count(run); mark++)
            if ((passed += kf_run_offset(run, mark + 1) - kf_run_offset(run, mark)) >= spacing) {
                kf_buffer_add(&samples, &(sample){kf_run_mark_key(run, mark), passed - passed % spacing},
                              sizeof(sample));
                passed %= spacing;
            }
    }
    sample *sorted = (sample *)samples.data;
    size_t count = samples.size / sizeof *sorted;
    if (count)
        qsort_r(sorted, count, sizeof *sorted, compare_samples, (void *)order);
    kf_text last = {};
    passed = 0;
    for (size_t i = 0; i < count; i++)
        if ((passed += sorted[i].weight) >= range_size &&
            (!last.data || !kf_order_together(order, last, sorted[i].key))) {
            last = sorted[i].key;
            kf_buffer_add(&phase->bounds, &last, sizeof last);
            passed = 0;
        }
    phase->range_count = phase->bounds.size / sizeof last + 1;
    bool ok = kf_buffer_check(&samples, error) && kf_buffer_check(&phase->bounds, error);
    kf_buffer_release(&samples);
    return ok;
}

/* A range, or the last part of one. */
typedef struct {
    size_t range, part, size;
} portion;

typedef struct {
    kf_outlet outlet;
    reduction *phase;
    void *reducer;
    kf_merger merger;
    portion current, held; /* the held rows come first in the buffer */
    bool is_holding, has_turn;
} worker;

/* Also false, with the error, if an earlier range has failed. */
static bool get_turn(reduction *phase, size_t range, bool must, kf_error *error) {
    kf_lock_take(&phase->lock);
    while (must && phase->turn != range && !phase->error.status)
        kf_lock_wait(&phase->lock);
    bool has_turn = phase->turn == range && !phase->error.status;
    if (phase->error.status)
        *error = phase->error;
    kf_lock_drop(&phase->lock);
    return has_turn;
}

static void end_turn(reduction *phase, const kf_error *error) {
    kf_lock_take(&phase->lock);
    if (error->status)
        phase->error = *error;
    phase->turn++;
    kf_lock_wake_all(&phase->lock);
    kf_lock_drop(&phase->lock);
}

/* Takes them off the front of the buffer. */
static bool write_rows(worker *self, portion rows, kf_error *error) {
    const reduction *phase = self->phase;
    kf_buffer *bytes = &self->outlet.rows.bytes;
    kf_progress progress = {KF_PHASE_REDUCE, phase->size / phase->range_count * rows.range, phase->size};
    if (!kf_engine_report(phase->engine, progress, error) ||
        (rows.size && !kf_sink_write(phase->sink, rows.part, (kf_text){bytes->data, rows.size}, error)))
        return false;
    if (rows.size)
        memmove(bytes->data, bytes->data + rows.size, bytes->size -= rows.size);
    return true;
}

static bool write_held(worker *self, bool must, kf_error *error) {
    if (self->is_holding && get_turn(self->phase, self->held.range, must, error)) {
        self->is_holding = false;
        (void)write_rows(self, self->held, error);
        end_turn(self->phase, error);
    }
    return !error->status;
}

/* Writes whatever has its turn. */
static bool pass_on(worker *self, bool must, kf_error *error) {
    kf_buffer *bytes = &self->outlet.rows.bytes;
    if (!kf_buffer_check(bytes, error) || !write_held(self, must, error))
        return false;
    self->has_turn = self->has_turn || get_turn(self->phase, self->current.range, must, error);
    self->current.size = bytes->size;
    bool ok = self->has_turn ? write_rows(self, self->current, error) : !error->status;
    self->outlet.limit = KF_MIN(bytes->size + WRITE_SIZE, self->phase->outlet_limit);
    return ok;
}

static bool flush(kf_outlet *outlet, kf_error *error) {
    worker *self = (worker *)outlet;
    return pass_on(self, outlet->rows.bytes.size >= self->phase->outlet_limit, error);
}

static bool reduce_range(worker *self, kf_error *error) {
    const reduction *phase = self->phase;
    const kf_engine_job *job = phase->engine->job;
    const kf_text *bounds = (const kf_text *)phase->bounds.data;
    kf_merger *merger = &self->merger;
    size_t range = self->current.range;
    if ((!self->reducer && (!kf_reducer_new(job, phase->share, &self->reducer, error) ||
                            !kf_merger_init(merger, &job->order, self->reducer, phase->runs, phase->run_count,
                                            phase->window_memory, error))) ||
        !kf_merger_open(merger, range ? bounds[range - 1] : (kf_text){},
                        range + 1 < phase->range_count ? bounds[range] : (kf_text){}, error))
        return false;
    for (bool has_more = true; has_more;) {
        self->current.part = merger->part;
        if (merger->has_record && !job->reduce(self->reducer, merger, &self->outlet, error))
            return false;
        has_more = kf_merger_resume(merger);
        if (!write_held(self, true, error) || !pass_on(self, has_more, error))
            return false;
    }
    return true;
}

static bool claim_range(reduction *phase, size_t *range) {
    kf_lock_take(&phase->lock);
    bool is_left = phase->next_range < phase->range_count && !phase->error.status;
    *range = phase->next_range;
    phase->next_range += is_left;
    kf_lock_drop(&phase->lock);
    return is_left;
}

static void run_worker(void *context, size_t) {
    reduction *phase = context;
    kf_engine *engine = phase->engine;
    worker self = {
        {.rows.style = kf_sink_style(phase->sink), .limit = KF_MIN(WRITE_SIZE, phase->outlet_limit), .flush = flush},
        phase};
    kf_error error = {}, earlier = {};
    for (; claim_range(phase, &self.current.range) && reduce_range(&self, &error); self.has_turn = false) {
        self.held = self.current;
        self.is_holding = !self.has_turn;
        if (!self.has_turn)
            continue;
        end_turn(phase, &error);
        /* No earlier range is being read any more, and the output's pages can reuse those of the runs. */
        if (!engine->job->order.may_be_inconsistent)
            kf_merger_discard_earlier(&self.merger, phase->makes_holes);
    }
    if (write_held(&self, true, &earlier) && error.status && get_turn(phase, self.current.range, true, &earlier))
        end_turn(phase, &error);
    kf_merger_release(&self.merger);
    kf_reducer_free(engine->job, self.reducer);
    kf_buffer_release(&self.outlet.rows.bytes);
    kf_lock_take(&engine->lock);
    self.outlet.counters.output_rows = self.outlet.rows.count;
    kf_counters_add(engine->counters, &self.outlet.counters);
    kf_lock_drop(&engine->lock);
}

/* What the runs leave is split among as many reducers as can each have a bucket, and a window on every spilled run. Of
 * a share, those take up to a half; the output buffer and the job split the rest. */
static size_t divide_memory(reduction *phase) {
    const kf_engine *engine = phase->engine;
    size_t memory = 0, windows = 0, bucket = 0;
    for (size_t i = 0; i < engine->threads; i++) {
        memory += engine->share.memory - kf_sorter_memory(&engine->sorters[i]);
        bucket += engine->sorters[i].dealer.largest_bucket;
    }
    for (size_t i = 0; i < phase->run_count; i++) {
        windows += kf_merger_window(&phase->runs[i]);
        phase->size += phase->runs[i].size;
    }
    size_t threads = KF_MIN(engine->threads, memory / (2 * (windows + bucket) + 1));
    threads = KF_MAX(threads, 1);
    memory /= threads;
    size_t reading = KF_MAX(windows + bucket, windows ? memory / 4 : 0);
    phase->window_memory = reading - bucket;
    memory -= KF_MIN(reading, memory / 2);
    phase->outlet_limit = engine->share.stress ? engine->share.stress : KF_MIN(memory / 3, MOST_OUTLET);
    phase->share = engine->share;
    phase->share.memory = memory / 2;
    return threads;
}

bool kf_engine_reduce(kf_engine *engine, kf_sink *sink, kf_error *error) {
    kf_buffer runs = {};
    bool ok = kf_engine_list_runs(engine, &runs, error);
    reduction phase = {.engine = engine,
                       .sink = sink,
                       .runs = (const kf_sorted_run *)runs.data,
                       .run_count = runs.size / sizeof(kf_sorted_run),
                       .lock = KF_LOCK_INIT};
    size_t threads = divide_memory(&phase);
    /* Linux starts writing once a tenth of the memory waits for it. Until then, a hole saves that work; afterwards, a
     * file system may wait for the disk at each. */
    phase.makes_holes = engine->counters->spills && engine->counters->spilled_bytes < kf_machine_memory() / 10;
    if (engine->counters->spills && engine->share.spares_cache)
        kf_sink_spare_cache(sink);
    if (ok && phase.run_count && (ok = choose_bounds(&phase, error)))
        kf_threads_run(KF_MIN(threads, phase.range_count), run_worker, &phase);
    if (phase.error.status)
        *error = phase.error;
    kf_buffer_release(&phase.bounds);
    kf_buffer_release(&runs);
    return ok && !phase.error.status;
}
