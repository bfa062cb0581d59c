#include "engine/buckets.h"

void kf_buckets_release(kf_buckets *buckets) {
    kf_buffer_release(&buckets->records);
    kf_buffer_release(&buckets->entries);
}

void kf_buckets_open(kf_buckets *buckets, kf_text low, kf_text high) {
    if (!buckets->cursor_count)
        return;
    const kf_sorted_run *run = buckets->cursors->run;
    size_t count = run->splitters->count, first = low.data ? kf_run_marks_before(run, buckets->order, low) : 0;
    if (low.data && first < count && !buckets->order->together)
        first += kf_text_equal(low, kf_splitter(run->splitters, first));
    buckets->at = buckets->end = nullptr;
    buckets->low = low, buckets->high = high;
    buckets->next = buckets->first = first;
    buckets->last = high.data ? kf_run_marks_before(run, buckets->order, high) : count;
    for (size_t i = 0; i < buckets->cursor_count; i++)
        kf_cursor_open_blocks(&buckets->cursors[i], first, buckets->last);
}

/* The first entry that is not before the bound. */
static const kf_sort_entry *find(const kf_buckets *buckets, kf_text bound) {
    const kf_sort_entry *low = buckets->at;
    for (const kf_sort_entry *high = buckets->end; low < high;) {
        const kf_sort_entry *middle = low + (high - low) / 2;
        if (kf_order_is_before(buckets->order, kf_entry_key(buckets->records.data, *middle), bound))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool sort_bucket(kf_buckets *buckets, size_t bucket, kf_error *error) {
    kf_cursor *end = buckets->cursors + buckets->cursor_count;
    kf_buffer *records = &buckets->records, *entries = &buckets->entries;
    kf_sort_list list = {.depth = kf_bucket_depth(buckets->cursors->run->splitters, bucket)};
    records->size = entries->size = 0;
    for (kf_cursor *cursor = buckets->cursors; cursor < end; cursor++) {
        cursor->next_block = kf_run_offset(cursor->run, bucket);
        if (!kf_cursor_next_block(cursor, error))
            return false;
        size_t count = list.count + (uint32_t)kf_load64(cursor->at);
        kf_buffer_add_text(records, kf_text_between(cursor->at + KF_BUCKET_HEADER, cursor->end));
        list.entries = (kf_sort_entry *)kf_buffer_room(entries, 2 * count * sizeof *list.entries);
        if (!list.entries || records->failed)
            return kf_out_of_memory(error);
        /* The next run's block mostly follows its last. */
        kf_radix_list(&list, kf_buffer_text(records), cursor + 1 < end && cursor[1].end ? cursor[1].end : cursor->at);
    }
    kf_radix_sort_list(buckets->order, records->data, &list);
    kf_buffer_end_at(entries, list.entries + list.count);
    buckets->sorted = bucket;
    return true;
}

bool kf_buckets_refill(kf_buckets *buckets, kf_error *error) {
    for (; buckets->cursor_count && buckets->at == buckets->end && buckets->next <= buckets->last; buckets->next++) {
        /* Many ranges may lie within one bucket. */
        if ((!buckets->entries.size || buckets->sorted != buckets->next) && !sort_bucket(buckets, buckets->next, error))
            return false;
        buckets->at = (const kf_sort_entry *)buckets->entries.data;
        buckets->end = (const kf_sort_entry *)(buckets->entries.data + buckets->entries.size);
        if (buckets->next == buckets->first && buckets->low.data)
            buckets->at = find(buckets, buckets->low);
        if (buckets->next == buckets->last && buckets->high.data)
            buckets->end = find(buckets, buckets->high);
    }
    return true;
}
