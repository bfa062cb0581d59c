#include "cluster/summary.h"

#include "base/counters.h"
#include "cluster/frame.h"

bool kf_summary_send(const kf_file *out, const kf_engine *engine, kf_error *error) {
    kf_buffer bytes = {};
    kf_buffer_add(&bytes, engine->counters, sizeof *engine->counters);
    kf_buffer_add(&bytes, engine->evidence, engine->plan->field_count * sizeof *engine->evidence);
    bool ok = kf_buffer_check(&bytes, error) &&
              kf_frame_write(out, (kf_frame){KF_FRAME_SUMMARY, 0, kf_buffer_text(&bytes)}, error);
    kf_buffer_release(&bytes);
    return ok;
}

static bool take(kf_text *summary, void *out, size_t size, kf_error *error) {
    if (summary->size < size)
        return kf_frame_refuse(error);
    memcpy(out, summary->data, size);
    *summary = (kf_text){summary->data + size, summary->size - size};
    return true;
}

bool kf_summary_take_counters(kf_text *summary, kf_counters *total, kf_error *error) {
    kf_counters more = {};
    if (!take(summary, &more, sizeof more, error))
        return false;
    kf_counters_add(total, &more);
    return true;
}

bool kf_summary_take(kf_text summary, kf_engine *engine, kf_error *error) {
    if (!summary.size)
        return true;
    bool ok = kf_summary_take_counters(&summary, engine->counters, error);
    for (size_t field = 0; ok && field < engine->plan->field_count; field++) {
        kf_marker_evidence evidence;
        ok = take(&summary, &evidence, sizeof evidence, error);
        if (ok)
            kf_marker_evidence_merge(&engine->evidence[field], &evidence);
    }
    return ok;
}
