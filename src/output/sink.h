/* Where results go: standard output, a file that appears whole or not at all, or a folder of parts.
 * One thread at a time. */
#ifndef KF_OUTPUT_SINK_H
#define KF_OUTPUT_SINK_H

#include "base/file.h"
#include "output/rows.h"

#include <keyfold/settings.h>

typedef struct kf_sink kf_sink;

typedef struct {
    const kf_result_column *columns; /* none: the job writes bytes of its own */
    size_t column_count;

    /* For a job that can pass input rows on unchanged, which it does unless another format is chosen. */
    bool has_input_rows;
    char input_delimiter;
    kf_text input_header; /* without a line end; empty if the input has none */

    /* For plots: the usual step between periods, in seconds, or 0. */
    int64_t period_seconds;
} kf_result_shape;

typedef struct {
    bool (*write)(void *context, kf_text bytes, kf_error *error);
    void *context;
} kf_receiver;

/* Refuses, before any work is done, what cannot succeed: an unknown format, a folder that exists, no gnuplot. */
bool kf_output_check(const kf_output *output, kf_error *error);

/* Nothing is visible, on standard output either, until the first write or the commit. The shape must outlive the sink.
 * If `one_part` is given, it receives a single part's bytes, in place of the output's path. */
kf_sink *kf_sink_new(const kf_output *output, const kf_result_shape *shape, const kf_receiver *one_part,
                     kf_error *error);
/* How to format rows; null if they are to be passed on as they are, each ending in LF. */
const kf_row_style *kf_sink_style(const kf_sink *sink);
/* What is written from now on is to leave the system's cache. */
void kf_sink_spare_cache(kf_sink *sink);
/* Whole rows, in their order; parts never go back. */
bool kf_sink_write(kf_sink *sink, size_t part, kf_text bytes, kf_error *error);
/* Syncs and publishes. */
bool kf_sink_commit(kf_sink *sink, kf_error *error);
/* Removes whatever was not committed. */
void kf_sink_free(kf_sink *sink);

/* The memory that a sink for this output takes at most. */
size_t kf_output_memory(const kf_output *output);

#endif
