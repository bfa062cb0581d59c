/* What a caller's own job works with. Its keys are fields, each after a tag that gives its type and direction, so they
 * can be read back without a schema. A tail follows, which keeps equal keys in input order:
 *
 *   tag field ... | KF_TAG_MARK | tag field ... | KF_TAG_END | position | count within the row | the tail's size */
#ifndef KF_JOBS_TASK_H
#define KF_JOBS_TASK_H

#include "engine/job.h"

#include <keyfold/job.h>

/* A descending field's tag is one more. */
enum { KF_TAG_END, KF_TAG_MARK, KF_TAG_INTEGER = 2, KF_TAG_DECIMAL = 4, KF_TAG_TIME = 6, KF_TAG_TEXT = 8 };

struct kf_task {
    kf_mapping mapping; /* zero in a reducer */
    const kf_job *job;
    void *state;
    kf_error error;

    kf_buffer key;
    size_t key_text; /* bytes of it that count towards the limit */
    uint64_t position, emitted;
    kf_buffer combined;
    bool is_set_up;
    kf_text *keys;
    kf_buffer *scratch; /* for each key column */

    kf_outlet *outlet; /* Null in a mapper */
};

/* The size of the group's fields, with the tag that ends them. */
size_t kf_key_group_size(kf_text key);

static inline kf_key kf_key_of(kf_text key) {
    kf_text fields = kf_key_without_tail(key);
    return (kf_key){(const unsigned char *)fields.data, (const unsigned char *)fields.data + fields.size};
}

#endif
