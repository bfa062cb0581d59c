#include "engine/dealer.h"

enum {
    LARGEST_RECORD = 128, /* on average: larger ones cost more to copy once more than to merge */
    MOST_SHARES = 16,     /* of a buffer that go to one bucket, whose block a merger must hold whole */
};

void kf_dealer_release(kf_dealer *dealer) {
    kf_free(dealer->totals);
    dealer->totals = nullptr;
}

/* Whether the job has splitters. A full buffer may be the one that gives them. */
static bool find_splitters(kf_splitters *splitters, const kf_sort_buffer *buffer, bool *are_found, kf_error *error) {
    size_t buckets = KF_MIN(splitters->most_buckets, buffer->count / splitters->least_sample);
    bool ok = true;
    kf_lock_take(&splitters->lock);
    if (buffer->is_full && !splitters->key_ends && buckets > 1) {
        kf_radix_sort(buffer->order, (kf_text){buffer->records, buffer->size}, buffer->spare);
        ok = kf_splitters_choose(splitters, buffer->records, buffer->spare, buffer->count, buckets, error);
    }
    *are_found = splitters->count;
    kf_lock_drop(&splitters->lock);
    return ok;
}

/* False if a bucket has grown too large. */
static bool add_to_totals(kf_dealer *dealer, size_t buffer_size) {
    size_t largest = 0, buckets = dealer->splitters->count + 1;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        if (dealer->sizes[bucket].bytes > MOST_SHARES * KF_MAX(buffer_size / buckets, KF_BLOCK_SIZE))
            return false;
        dealer->totals[bucket].bytes += dealer->sizes[bucket].bytes;
        dealer->totals[bucket].records += dealer->sizes[bucket].records;
        largest = KF_MAX(largest, kf_bucket_memory(dealer->totals[bucket]));
    }
    if (largest <= dealer->bucket_limit)
        dealer->largest_bucket = largest;
    return largest <= dealer->bucket_limit;
}

bool kf_dealer_classify(kf_dealer *dealer, const kf_sort_buffer *buffer, kf_classified *classified, kf_error *error) {
    bool deals = buffer->size <= LARGEST_RECORD * buffer->count;
    if (deals && !find_splitters(dealer->splitters, buffer, &deals, error))
        return false;
    if (deals) {
        size_t buckets = dealer->splitters->count + 1;
        if (!dealer->totals && !(dealer->totals = KF_NEW(kf_bucket_size, 2 * buckets, error)))
            return false;
        dealer->sizes = memset(dealer->totals + buckets, 0, buckets * sizeof *dealer->sizes);
        kf_splitters_classify(dealer->splitters, buffer->records, buffer->count, buffer->spare, dealer->sizes);
        *classified = (kf_classified){buffer->records, buffer->count, buffer->spare, dealer->sizes};
    }
    if (!deals || !add_to_totals(dealer, buffer->size))
        dealer->splitters = nullptr;
    return true;
}
