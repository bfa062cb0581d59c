/* Decides, for one sorter, whether a buffer is dealt into buckets in place of being sorted. The merger sorts the
 * buckets later, which takes less than sorting runs and then merging them. A dealer gives up for good at the first
 * buffer that does not suit it, as when the input is in order and so all goes to the last bucket. */
#ifndef KF_ENGINE_DEALER_H
#define KF_ENGINE_DEALER_H

#include "engine/buckets.h"

/* Set the fields above the gap, and zero the rest. */
typedef struct {
    kf_splitters *splitters; /* Null if it does not deal, as it must not for an order with `compare` or `combine` */
    size_t bucket_limit;     /* on what it deals to any one, as kf_bucket_memory has it */

    size_t largest_bucket;
    kf_bucket_size *totals, *sizes; /* of all buffers, and of the last */
} kf_dealer;

typedef struct {
    const kf_order *order;
    const char *records;
    size_t size, count;
    bool is_full;
    void *spare; /* has room for twice `count` sort entries */
} kf_sort_buffer;

/* Finds the records' buckets, which it keeps at the start of the spare room. If it gives up, it clears `splitters`. */
bool kf_dealer_classify(kf_dealer *dealer, const kf_sort_buffer *buffer, kf_classified *classified, kf_error *error);
void kf_dealer_release(kf_dealer *dealer);

#endif
