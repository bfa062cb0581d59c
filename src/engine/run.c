#include "engine/run.h"

#include "base/limits.h"
#include "simd/kernels.h"

enum { CHECKSUM_SIZE = 8, WRITE_SIZE = 256 << 10, LEAST_DISCARD = 1 << 20, SEEK_STRIDE = 12 };

void kf_run_release(kf_sorted_run *run) {
    kf_pages_release(&run->pages);
    kf_buffer_release(&run->marks);
    kf_buffer_release(&run->mark_keys);
    kf_free(run->starts);
    run->starts = nullptr;
}

static uint32_t block_size(const char *block) {
    return (uint32_t)(kf_load64(block + 4) >> 32);
}

static uint64_t checksum(const char *block, size_t size, uint64_t offset) {
    return kf_kernels_find(nullptr)->checksum((kf_text){block + CHECKSUM_SIZE, size - CHECKSUM_SIZE}) ^ offset;
}

static void end_block(kf_sorted_run *run, char *block, size_t size, uint64_t offset) {
    kf_store64(block + 4, size << 32);
    if (run->file)
        kf_store64(block, checksum(block, size, offset));
    run->largest_block = KF_MAX(run->largest_block, size);
}

static size_t sealed_size(kf_text bytes, uint64_t offset) {
    size_t size = bytes.size > KF_BLOCK_HEADER ? block_size(bytes.data) : 0;
    return size > KF_BLOCK_HEADER && size <= bytes.size && kf_load64(bytes.data) == checksum(bytes.data, size, offset)
               ? size
               : 0;
}

/* The system aligns a mapping of whole huge pages, so that all of them can be huge. A gap keeps it from being joined to
 * another thread's, whose page faults would then hold up every change to this one. */
static bool take_pages(kf_pages *pages, size_t size, kf_error *error) {
    size_t gap = size > KF_HUGE_PAGE ? KF_HUGE_PAGE : 0;
    size += gap ? -size % KF_HUGE_PAGE : 0;
    if (!kf_pages_init(pages, size + gap, error) || (gap && !kf_pages_resize(pages, size, error)))
        return false;
    kf_pages_prefer_huge(pages);
    return true;
}

/* Each record asks for the memory that its bucket's next one but one will need. */
KF_HOT static void scatter(const kf_classified *from, char *out, uint32_t *ends) {
    const char *record = from->records;
    for (const uint16_t *bucket = from->buckets, *end = bucket + from->count; bucket < end; bucket++) {
        size_t size = (size_t)(kf_pair_end(kf_pair_at(record)) - record);
        char *to = out + ends[*bucket];
        ends[*bucket] += (uint32_t)size;
        __builtin_prefetch(record + 2048);
        __builtin_prefetch(to + size + 64, 1);
        kf_copy_exact(to, record, size);
        record += size;
    }
}

/* Writes each stretch just after its checksums, while it is in the cache. Round offsets suit the system's pages. */
static bool end_buckets(kf_sorted_run *run, char *out, const kf_bucket_size *sizes, kf_error *error) {
    size_t written = 0;
    for (size_t bucket = 0; bucket <= run->splitters->count; bucket++) {
        size_t start = run->starts[bucket], end = run->starts[bucket + 1];
        memcpy(out + start + KF_BLOCK_HEADER, &sizes[bucket].records, KF_BUCKET_HEADER);
        end_block(run, out + start, end - start, start);
        size_t ready = end < run->size ? end - KF_MIN(end, (run->offset + end) % WRITE_SIZE) : end;
        if (run->file && ready > written && !kf_file_write(run->file, out + written, ready - written, error))
            return false;
        written = ready;
    }
    return true;
}

bool kf_run_deal(kf_sorted_run *run, const kf_classified *from, char *spare, kf_error *error) {
    size_t buckets = run->splitters->count + 1;
    if (!(run->starts = KF_NEW(uint32_t, buckets + 1, error)) ||
        (!run->file && !take_pages(&run->pages, run->size + KF_SLACK, error)))
        return false;
    uint32_t ends[KF_MOST_BUCKETS];
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        ends[bucket] = run->starts[bucket] + KF_BLOCK_HEADER + KF_BUCKET_HEADER;
        run->starts[bucket + 1] = ends[bucket] + from->sizes[bucket].bytes;
    }
    char *out = run->file ? spare : run->pages.data;
    scatter(from, out, ends);
    return end_buckets(run, out, from->sizes, error) &&
           (run->file || kf_pages_resize(&run->pages, run->size + KF_SLACK, error));
}

bool kf_run_writer_start(kf_run_writer *writer, uint64_t size, kf_error *error) {
    size_t room = writer->run->file ? WRITE_SIZE : (size_t)(size + size / writer->block_size * 2 * KF_BLOCK_HEADER);
    if (!take_pages(&writer->pages, room + 2 * writer->block_size + 2 * (size_t)KF_SLACK, error))
        return false;
    writer->block = writer->at = writer->block_full = writer->pages.data;
    writer->blocks_per_mark = 1;
    return true;
}

static void thin_marks(kf_run_writer *writer) {
    kf_sorted_run *run = writer->run;
    kf_mark *marks = (kf_mark *)run->marks.data;
    size_t kept = 0, key_bytes = 0;
    for (size_t i = 1; i < kf_run_mark_count(run); i += 2) {
        memmove(run->mark_keys.data + key_bytes, run->mark_keys.data + marks[i].key_offset, marks[i].key_size);
        marks[kept++] = (kf_mark){marks[i].block, (uint32_t)key_bytes, marks[i].key_size};
        key_bytes += marks[i].key_size;
    }
    run->marks.size = kept * sizeof *marks;
    run->mark_keys.size = key_bytes;
    writer->blocks_per_mark *= 2;
}

static bool add_mark(kf_run_writer *writer, kf_text key, kf_error *error) {
    kf_sorted_run *run = writer->run;
    if (writer->blocks && run->marks.size + run->mark_keys.size + key.size > writer->mark_memory &&
        writer->blocks % writer->blocks_per_mark == 0)
        thin_marks(writer);
    if (writer->blocks && writer->blocks % writer->blocks_per_mark == 0) {
        kf_buffer_add(&run->marks, &(kf_mark){run->size, (uint32_t)run->mark_keys.size, (uint32_t)key.size},
                      sizeof(kf_mark));
        kf_buffer_add_text(&run->mark_keys, key);
    }
    writer->blocks++;
    return kf_buffer_check(&run->marks, error) && kf_buffer_check(&run->mark_keys, error);
}

/* Writes to the file if `at_least` bytes are waiting. */
static bool close_block(kf_run_writer *writer, size_t at_least, kf_error *error) {
    kf_sorted_run *run = writer->run;
    size_t size = (size_t)(writer->at - writer->block), waiting = (size_t)(writer->at - writer->pages.data);
    if (size)
        end_block(run, writer->block, size, run->size);
    run->size += size;
    if (!run->file || waiting < at_least)
        return true;
    writer->at = writer->pages.data;
    return kf_file_write(run->file, writer->pages.data, waiting, error);
}

bool kf_run_writer_next_block(kf_run_writer *writer, kf_pair first, kf_error *error) {
    if (!close_block(writer, WRITE_SIZE, error) || !add_mark(writer, kf_pair_key(first), error))
        return false;
    size_t used = (size_t)(writer->at - writer->pages.data);
    size_t needed = used + KF_MAX(writer->block_size, (size_t)first.key_size + first.value_size) + 2 * (size_t)KF_SLACK;
    if (needed > writer->pages.size && !kf_pages_resize(&writer->pages, needed + needed / 4, error))
        return false;
    writer->block = writer->pages.data + used;
    writer->at = writer->block + KF_BLOCK_HEADER;
    writer->block_full = writer->block + writer->block_size;
    return true;
}

bool kf_run_writer_finish(kf_run_writer *writer, bool ok, kf_error *error) {
    ok = ok && close_block(writer, 0, error);
    kf_buffer_shrink(&writer->run->marks);
    kf_buffer_shrink(&writer->run->mark_keys);
    if (!ok || writer->run->file) {
        kf_pages_release(&writer->pages);
        return ok;
    }
    writer->run->pages = writer->pages;
    return kf_pages_resize(&writer->run->pages, writer->run->size + KF_SLACK, error);
}

static const char *read_block(kf_cursor *cursor, uint64_t offset, kf_error *error) {
    uint64_t skipped = offset - cursor->window_offset;
    if (skipped < cursor->window_size &&
        sealed_size((kf_text){cursor->window + skipped, cursor->window_size - skipped}, offset))
        return cursor->window + skipped;
    cursor->window_offset = offset;
    cursor->window_size = (size_t)KF_MIN(cursor->window_capacity, cursor->read_limit - offset);
    if (!kf_file_read_at(cursor->run->file, cursor->run->offset + offset, cursor->window, cursor->window_size, error))
        return nullptr;
    if (sealed_size((kf_text){cursor->window, cursor->window_size}, offset))
        return cursor->window;
    (void)kf_refuse_damaged_temporary(error);
    return nullptr;
}

bool kf_cursor_next_block(kf_cursor *cursor, kf_error *error) {
    uint64_t offset = cursor->next_block;
    if (offset + KF_BLOCK_HEADER >= cursor->stop)
        return true;
    const char *block = cursor->run->file ? read_block(cursor, offset, error) : cursor->run->pages.data + offset;
    if (!block)
        return false;
    cursor->next_block += block_size(block);
    cursor->at = block + KF_BLOCK_HEADER;
    cursor->end = block + (KF_MIN(cursor->next_block, cursor->stop) - offset);
    return true;
}

size_t kf_run_marks_before(const kf_sorted_run *run, const kf_order *order, kf_text bound) {
    size_t low = 0;
    for (size_t high = kf_run_mark_count(run); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (kf_order_is_before(order, kf_run_mark_key(run, middle), bound))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Moves on within the block, `stride` records at a time, while the last of those is before the bound. */
KF_INLINE void skip_before(kf_cursor *cursor, const kf_order *order, kf_text bound, size_t stride) {
    while (cursor->at < cursor->end) {
        kf_pair last = kf_pair_at(cursor->at);
        for (size_t i = 1; i < stride && kf_pair_end(last) < cursor->end; i++)
            last = kf_pair_at(kf_pair_end(last));
        if (!kf_order_is_before(order, kf_pair_key(last), bound))
            return;
        cursor->at = kf_pair_end(last);
    }
}

static bool seek(kf_cursor *cursor, const kf_order *order, kf_text bound, size_t marks_before, kf_error *error) {
    cursor->at = cursor->end = nullptr;
    cursor->sought = cursor->next_block = kf_run_offset(cursor->run, marks_before);
    while (kf_cursor_next_block(cursor, error)) {
        if (cursor->at == cursor->end || !bound.data)
            return true;
        skip_before(cursor, order, bound, SEEK_STRIDE);
        skip_before(cursor, order, bound, 1);
        if (cursor->at < cursor->end)
            return true;
    }
    return false;
}

bool kf_cursor_open(kf_cursor *cursor, const kf_order *order, kf_text low, kf_text high, kf_error *error) {
    const kf_sorted_run *run = cursor->run;
    size_t before_low = low.data ? kf_run_marks_before(run, order, low) : 0;
    cursor->stop = cursor->read_limit = run->size;
    if (high.data) {
        size_t before = kf_run_marks_before(run, order, high);
        cursor->stop = cursor->read_limit = kf_run_offset(run, before + 1);
        /* One read then serves both seeks and the merge. */
        uint64_t first = kf_run_offset(run, before_low);
        bool fits = run->file && first < cursor->read_limit && cursor->read_limit - first <= cursor->window_capacity;
        if ((fits && !read_block(cursor, first, error)) || !seek(cursor, order, high, before, error))
            return false;
        cursor->read_limit = cursor->next_block;
        cursor->stop = cursor->next_block - (uint64_t)(cursor->end - cursor->at);
    }
    return seek(cursor, order, low, before_low, error);
}

void kf_cursor_open_blocks(kf_cursor *cursor, size_t first, size_t last) {
    cursor->sought = cursor->next_block = kf_run_offset(cursor->run, first);
    cursor->stop = cursor->read_limit = kf_run_offset(cursor->run, last + 1);
}

void kf_cursor_discard_earlier(kf_cursor *cursor, bool makes_holes) {
    const kf_sorted_run *run = cursor->run;
    if (!run->file) {
        kf_pages_discard(&run->pages, &cursor->discarded, cursor->sought);
        return;
    }
    uint64_t start = run->offset + cursor->discarded, end = run->offset + cursor->sought;
    start += -start % WRITE_SIZE, end -= end % WRITE_SIZE;
    if (end >= start + LEAST_DISCARD) {
        (makes_holes ? kf_file_discard : kf_file_uncache)(run->file, start, end - start);
        cursor->discarded = end - run->offset;
    }
}
