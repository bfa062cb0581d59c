/* Keys that cut the key space into buckets of about equal size, for all the sorters of a job. The first sorter to fill
 * its buffer takes them from that. Bucket b holds the keys from splitter b - 1 up to splitter b. */
#ifndef KF_ENGINE_SPLITTERS_H
#define KF_ENGINE_SPLITTERS_H

#include "base/threads.h"
#include "engine/radix.h"

enum { KF_MOST_BUCKETS = 4096, KF_GUIDE_BITS = 12 };

/* Set the fields above the gap, and zero the rest. Once chosen, splitters never change. */
typedef struct {
    size_t most_buckets;
    size_t least_sample; /* records for each bucket, in the buffer that they are taken from */
    kf_lock lock;        /* over the choice */

    size_t count;
    kf_buffer keys;
    uint32_t *key_ends;
    kf_text stem;    /* with which they all start */
    uint64_t *words; /* with which each bucket starts; after those, the highest word */
    uint16_t guide[1 << KF_GUIDE_BITS];
    unsigned shift;
    size_t first_step;
} kf_splitters;

void kf_splitters_release(kf_splitters *splitters);

/* Takes up to `buckets` - 1 from these sorted records. It finds none if the keys are too much alike. */
bool kf_splitters_choose(kf_splitters *splitters, const char *records, const kf_sort_entry *entries, size_t count,
                         size_t buckets, kf_error *error);

static inline kf_text kf_splitter(const kf_splitters *splitters, size_t index) {
    const uint32_t *end = splitters->key_ends + index + 1;
    return kf_text_between(splitters->keys.data + end[-1], splitters->keys.data + *end);
}

/* The size of the stem that all keys of a bucket have. */
size_t kf_bucket_depth(const kf_splitters *splitters, size_t bucket);

typedef struct {
    uint32_t bytes, records;
} kf_bucket_size;

/* Finds the bucket of each record, and adds the record to that bucket's size. */
void kf_splitters_classify(const kf_splitters *splitters, const char *records, size_t count, uint16_t *buckets,
                           kf_bucket_size *sizes);

#endif
