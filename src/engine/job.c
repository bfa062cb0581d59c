#include "engine/job.h"

#include "base/counters.h"

bool kf_mapper_new(const kf_engine_job *job, kf_mapping mapping, void **mapper, kf_error *error) {
    if (!(*mapper = kf_allocate(1, job->mapper_size, error)))
        return false;
    *(kf_mapping *)*mapper = mapping;
    return job->mapper_init(job->order.context, *mapper, error);
}

void kf_mapper_free(const kf_engine_job *job, void *mapper) {
    if (mapper)
        job->mapper_release(mapper);
    kf_free(mapper);
}

bool kf_reducer_new(const kf_engine_job *job, kf_space space, void **reducer, kf_error *error) {
    return (*reducer = kf_allocate(1, job->reducer_size, error)) &&
           job->reducer_init(job->order.context, *reducer, space, error);
}

void kf_reducer_free(const kf_engine_job *job, void *reducer) {
    if (reducer)
        job->reducer_release(reducer);
    kf_free(reducer);
}

bool kf_reduce_nested(kf_sorter *sorter, bool ok, kf_reduce_function *reduce, void *reducer, kf_outlet *out,
                      kf_error *error) {
    kf_merger in = {};
    ok = ok && kf_sorter_read(sorter, &in, error) && (!in.has_record || reduce(reducer, &in, out, error));
    kf_merger_release(&in);
    kf_counters_add(&out->counters, &sorter->counters);
    kf_sorter_release(sorter);
    return ok;
}
