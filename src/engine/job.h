/* A job as the engine sees it: batches in, records through the sort, rows out. */
#ifndef KF_ENGINE_JOB_H
#define KF_ENGINE_JOB_H

#include "engine/sorter.h"
#include "output/sink.h"
#include "table/reader.h"

/* Where a reducer's rows collect until it is their turn to be written. */
typedef struct kf_outlet {
    kf_rows rows;
    kf_counters counters; /* the reducer adds its groups, and the work of any sorter of its own */
    size_t limit;
    bool (*flush)(struct kf_outlet *outlet, kf_error *error);
} kf_outlet;

/* Call between rows. */
static inline bool kf_outlet_poll(kf_outlet *outlet, kf_error *error) {
    return KF_LIKELY(outlet->rows.bytes.size < outlet->limit) || outlet->flush(outlet, error);
}

typedef struct {
    const kf_plan *plan;
    const kf_kernels *kernels;
    kf_sorter *sorter;
    kf_reader *reader;      /* Null if the batches do not come straight from a file */
    kf_space space;         /* for the mapper's own tables */
    uint64_t expected_rows; /* in all, to judge by the chunks so far; 0 if that is not known */
} kf_mapping;

/* An error about one row of the batch. Returns false. */
static inline bool kf_mapping_blame(const kf_mapping *mapping, size_t row, kf_error *error) {
    return mapping->reader && kf_reader_locate(mapping->reader, row, error);
}

/* The same, from a step that comes before other checks: the engine then has those check the rows above this one. */
static inline bool kf_mapping_blame_early(const kf_mapping *mapping, size_t row, kf_error *error) {
    (void)kf_mapping_blame(mapping, row, error);
    if (mapping->reader)
        mapping->reader->batch.count = row;
    return false;
}

/* Reads the stream to its end. Records that must be together are all in one call. */
typedef bool kf_reduce_function(void *reducer, kf_merger *in, kf_outlet *out, kf_error *error);

/* Every function takes the order's context as its job. A worker has one mapper, or one reducer. */
typedef struct {
    kf_order order;
    kf_keeping keeping;
    kf_result_shape shape;
    size_t overhead; /* memory that a worker may take besides the space that it is given */

    size_t mapper_size; /* it starts zeroed, with a kf_mapping as its first member */
    bool (*mapper_init)(const void *job, void *mapper, kf_error *error);
    bool (*map)(void *mapper, const kf_batch *batch, kf_error *error);
    bool (*mapper_flush)(void *mapper, kf_error *error); /* optional; after the last batch */
    void (*mapper_release)(void *mapper);                /* also after a failed init */

    size_t reducer_size; /* it starts zeroed, and is the merger's worker */
    bool (*reducer_init)(const void *job, void *reducer, kf_space space, kf_error *error);
    kf_reduce_function *reduce;
    void (*reducer_release)(void *reducer);
} kf_engine_job;

/* These also set `*mapper` or `*reducer` on failure, if there is one to free. */
bool kf_mapper_new(const kf_engine_job *job, kf_mapping mapping, void **mapper, kf_error *error);
void kf_mapper_free(const kf_engine_job *job, void *mapper);
bool kf_reducer_new(const kf_engine_job *job, kf_space space, void **reducer, kf_error *error);
void kf_reducer_free(const kf_engine_job *job, void *reducer);

/* However small its space, a sort needs room for a few of the longest rows. */
enum { KF_NESTED_OVERHEAD = 4 << 20 };

/* For a reducer that has fed a sort of its own: reduces that, if `ok`, and releases it. */
bool kf_reduce_nested(kf_sorter *sorter, bool ok, kf_reduce_function *reduce, void *reducer, kf_outlet *out,
                      kf_error *error);

#endif
