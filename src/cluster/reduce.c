/* The reduce role takes one part's blocks in any order, sorts their records together, and sends the part's bytes. */
#include "cluster/steps.h"

#include "base/counters.h"
#include "cluster/summary.h"

enum { DATA_SIZE = 1 << 20 };

static bool take_block(kf_text block, kf_sorter *sorter, kf_error *error) {
    for (const char *at = block.data, *end = at + block.size; at < end;) {
        kf_pair pair = kf_pair_at(at);
        at = kf_pair_end(pair);
        if (!(at <= end || kf_frame_refuse(error)) || !kf_sorter_add_pair(sorter, pair, error))
            return false;
    }
    return true;
}

static bool take_frames(kf_step *step, kf_engine *engine, kf_error *error) {
    kf_frame frame;
    uint32_t part = 0;
    size_t turn = 0;
    for (size_t count = 0; kf_frame_read(&step->in, &step->frame, &frame, error); count++) {
        if (frame.kind == KF_FRAME_END)
            return count || kf_frame_refuse(error);
        if (count && frame.number != part)
            return kf_fail(error, "the engine sent blocks of two parts to one task");
        part = frame.number;
        turn = turn + 1 < engine->threads ? turn + 1 : 0;
        kf_sorter *sorter = &engine->sorters[turn];
        if (!(frame.kind == KF_FRAME_BLOCK     ? take_block(frame.bytes, sorter, error)
              : frame.kind == KF_FRAME_SUMMARY ? kf_summary_take(frame.bytes, engine, error)
                                               : kf_frame_refuse(error)))
            return false;
    }
    return false;
}

/* A reducer is what runs the job's combiner. The maps have counted the records already. */
static bool sort_input(kf_step *step, kf_engine *engine, kf_error *error) {
    void *reducer = nullptr;
    bool ok = kf_reducer_new(engine->job, kf_space_share(engine->share, 1, 4), &reducer, error);
    for (size_t i = 0; i < engine->threads; i++)
        engine->sorters[i].worker = reducer;
    ok = ok && take_frames(step, engine, error);
    for (size_t i = 0; ok && i < engine->threads; i++) {
        ok = kf_engine_finish_sorter(engine, &engine->sorters[i], error);
        engine->sorters[i].counters.records = 0;
        kf_counters_add(engine->counters, &engine->sorters[i].counters);
    }
    kf_reducer_free(engine->job, reducer);
    return ok;
}

static bool send_data(void *out, kf_text bytes, kf_error *error) {
    bool ok = true;
    for (size_t sent = 0; ok && sent < bytes.size; sent += DATA_SIZE) {
        kf_text piece = {bytes.data + sent, KF_MIN(bytes.size - sent, DATA_SIZE)};
        ok = kf_frame_write(out, (kf_frame){KF_FRAME_DATA, 0, piece}, error);
    }
    return ok;
}

kf_sink *kf_step_open_sink(kf_step *step, const kf_execution *execution, kf_error *error) {
    return kf_sink_new(&execution->settings.output, &execution->job.shape, &(kf_receiver){send_data, &step->out},
                       error);
}

bool kf_step_reduce(kf_step *step, kf_execution *execution, kf_error *error) {
    kf_engine *engine = &execution->engine;
    if (!sort_input(step, engine, error) || !kf_markers_judge(engine->evidence, engine->plan, error))
        return false;
    kf_sink *sink = kf_step_open_sink(step, execution, error);
    bool ok = sink && kf_engine_reduce(engine, sink, error) && kf_sink_commit(sink, error);
    kf_sink_free(sink);
    return ok;
}
