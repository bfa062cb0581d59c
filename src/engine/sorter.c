#include "engine/sorter.h"

#include "base/limits.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    FIRST_BUFFER = 1 << 20,
    MOST_BUFFER = 48 << 20, /* larger ones sort more slowly than they save in merging */
    SHORT_RUN = 8 << 20,
    RUNS_OF_ONE_SIZE = 256,
    SPILLS_OF_ONE_SIZE = 64,
    MOST_FAN_IN = 512,
    MARK_SHARES = 256,
    MOST_RESIDENT_RUNS = 2048,
    STRESS_FAN_IN = 3,
    PREFETCH_DISTANCE = 16,

};

void kf_sorter_init(kf_sorter *sorter, const kf_order *order, kf_space space) {
    *sorter = (kf_sorter){.order = order, .space = space, .key_offset = KF_SHORT_HEADER + kf_part_size(order)};
}

void kf_sorter_release(kf_sorter *sorter) {
    size_t count;
    kf_sorted_run *runs = kf_sorter_runs(sorter, &count);
    for (size_t i = 0; i < count; i++)
        kf_run_release(&runs[i]);
    kf_buffer_release(&sorter->runs);
    kf_dealer_release(&sorter->dealer);
    kf_pages_release(&sorter->buffer);
    kf_file_close(&sorter->spill);
}

/* A combiner needs a second copy of the records. */
static size_t buffer_limit(const kf_sorter *sorter) {
    size_t limit = KF_MIN(sorter->space.memory / 2, MOST_BUFFER);
    return sorter->space.stress ? 4 * sorter->space.stress : sorter->order->combine ? limit / 2 : limit;
}

/* Short runs are made within the cache, and just fill whole huge pages. Fewer and longer ones matter more once there
 * are many, or they are to be merged from disk, or each calls a comparator for every distinct key. */
static size_t run_limit(const kf_sorter *sorter) {
    size_t doublings = sorter->counters.runs / RUNS_OF_ONE_SIZE + sorter->counters.spills / SPILLS_OF_ONE_SIZE;
    size_t size = (size_t)(SHORT_RUN - SHORT_RUN / 64) << KF_MIN(doublings, 3);
    if (sorter->dealer.splitters) /* one that spills is dealt into the rest of the buffer */
        return KF_MIN(size, buffer_limit(sorter) / 20 * 9);
    return sorter->counters.spills || sorter->order->compare ? MOST_BUFFER : size;
}

static size_t mark_limit(const kf_sorter *sorter) {
    return sorter->space.memory / 4;
}

typedef struct {
    size_t resident, marks, windows;
} usage;

static usage measure(const kf_sorter *sorter) {
    usage used = {};
    size_t count;
    const kf_sorted_run *runs = kf_sorter_runs(sorter, &count);
    for (size_t i = 0; i < count; i++) {
        used.resident += runs[i].pages.size;
        used.marks += kf_run_mark_memory(&runs[i]);
        used.windows += kf_merger_window(&runs[i]);
    }
    return used;
}

size_t kf_sorter_memory(const kf_sorter *sorter) {
    usage used = measure(sorter);
    return used.resident + used.marks;
}

static bool fits_in_memory(const kf_sorter *sorter, size_t size) {
    size_t memory = sorter->space.memory, limit = memory - KF_MIN(memory / 2, MOST_BUFFER) - mark_limit(sorter);
    return measure(sorter).resident + size <= (sorter->space.stress ? 4 * sorter->space.stress : limit) &&
           sorter->counters.runs < MOST_RESIDENT_RUNS;
}

static bool place_in_file(kf_sorter *sorter, kf_sorted_run *run, kf_error *error) {
    run->file = &sorter->spill;
    run->offset = sorter->spill_size;
    return sorter->spill.owned || kf_file_open_temporary(&sorter->spill, sorter->space.temp_dir, error);
}

/* Each run takes a small share of what is left for marks, so that there is always some left. */
static bool start_run(kf_sorter *sorter, kf_run_writer *writer, uint64_t size, bool spills, size_t shares,
                      kf_error *error) {
    size_t left = mark_limit(sorter) - KF_MIN(measure(sorter).marks, mark_limit(sorter));
    writer->block_size = sorter->space.stress ? sorter->space.stress / 2 + KF_BLOCK_HEADER : KF_BLOCK_SIZE;
    writer->mark_memory = KF_MIN(left / MARK_SHARES * KF_MIN(shares, MARK_SHARES / 4), 4 * KF_MIB);
    return (!spills || place_in_file(sorter, writer->run, error)) && kf_run_writer_start(writer, size, error);
}

static bool keep_run(kf_sorter *sorter, kf_sorted_run *run, bool ok, kf_error *error) {
    if (ok)
        kf_buffer_add(&sorter->runs, run, sizeof *run);
    if (!ok || !kf_buffer_check(&sorter->runs, error)) {
        kf_run_release(run);
        return false;
    }
    sorter->counters.runs++;
    if (run->file) {
        sorter->spill_size += run->size;
        sorter->counters.spills++;
        sorter->counters.spilled_bytes += run->size;
    }
    if (run->file && sorter->space.spares_cache)
        kf_file_uncache(run->file, 0, sorter->spill_size);
    return true;
}

static bool merge_runs(kf_sorter *sorter, const kf_sorted_run *runs, size_t count, bool spills, kf_sorted_run *merged,
                       kf_error *error) {
    kf_run_writer writer = {.run = merged};
    kf_merger merger;
    bool ok = kf_merger_init(&merger, sorter->order, sorter->worker, runs, count, buffer_limit(sorter), error) &&
              start_run(sorter, &writer, runs[0].size, spills, count, error) &&
              kf_merger_open(&merger, (kf_text){}, (kf_text){}, error);
    while (ok && (merger.has_record || kf_merger_resume(&merger)))
        ok = kf_run_writer_add(&writer, kf_merger_pair(&merger), error) && kf_merger_advance(&merger, error);
    kf_merger_release(&merger);
    return kf_run_writer_finish(&writer, ok, error);
}

static size_t buffered(const kf_sorter *sorter) {
    return sorter->count ? (size_t)(sorter->at - sorter->buffer.data) : 0;
}

static void *after_records(const kf_sorter *sorter) {
    return sorter->buffer.data + (buffered(sorter) + 15) / 16 * 16;
}

KF_HOT static bool write_buffer(kf_sorter *sorter, bool spills, kf_sorted_run *run, kf_error *error) {
    const char *records = sorter->buffer.data;
    size_t size = buffered(sorter), count = sorter->count;
    kf_sort_entry *entries = after_records(sorter);
    kf_radix_sort(sorter->order, (kf_text){records, size}, entries);
    kf_run_writer writer = {.run = run};
    bool ok = start_run(sorter, &writer, size, spills, 1, error);
    for (size_t i = 0; ok && i < count; i++) {
        kf_prefetch_record(kf_entry_record(records, entries[KF_MIN(i + PREFETCH_DISTANCE, count - 1)]));
        ok = kf_run_writer_add(&writer, kf_pair_at(kf_entry_record(records, entries[i])), error);
    }
    return kf_run_writer_finish(&writer, ok, error);
}

/* Leaves the run empty if the buffer is to be sorted after all. */
static bool deal_buffer(kf_sorter *sorter, bool is_full, bool spills, kf_sorted_run *run, kf_error *error) {
    kf_dealer *dealer = &sorter->dealer;
    kf_sort_buffer buffer = {sorter->order, sorter->buffer.data,  buffered(sorter), sorter->count,
                             is_full,       after_records(sorter)};
    kf_classified classified;
    if (!kf_dealer_classify(dealer, &buffer, &classified, error))
        return false;
    if (!dealer->splitters)
        return true;
    char *spare = (char *)buffer.spare + buffer.count * sizeof *classified.buckets;
    size_t size = kf_dealt_size(dealer->splitters, buffer.size),
           room = (size_t)(sorter->buffer.data + sorter->buffer.size - spare);
    if ((spills && size > room) || measure(sorter).marks > mark_limit(sorter) / 2) {
        dealer->splitters = nullptr;
        return true;
    }
    *run = (kf_sorted_run){.size = size, .splitters = dealer->splitters};
    return (!spills || place_in_file(sorter, run, error)) && kf_run_deal(run, &classified, spare, error);
}

/* Combining is the merger's job, so a run that needs it is merged on its own. */
static bool flush(kf_sorter *sorter, bool is_full, kf_error *error) {
    if (!sorter->count)
        return true;
    bool spills = !fits_in_memory(sorter, buffered(sorter)), combines = sorter->order->combine;
    kf_sorted_run plain = {}, run = {};
    bool ok = (!sorter->dealer.splitters || deal_buffer(sorter, is_full, spills, &run, error)) &&
              (run.splitters || write_buffer(sorter, spills && !combines, combines ? &plain : &run, error)) &&
              (!combines || merge_runs(sorter, &plain, 1, spills, &run, error));
    kf_run_release(&plain);
    sorter->counters.records += sorter->count;
    sorter->count = 0;
    sorter->at = sorter->buffer.data;
    return keep_run(sorter, &run, ok, error);
}

/* Runs in memory first, then the most merged, so that those to merge next are last. */
static int compare_runs(const void *first, const void *second) {
    const kf_sorted_run *a = first, *b = second;
    if (!a->file != !b->file)
        return a->file ? 1 : -1;
    return (a->merges < b->merges) - (a->merges > b->merges);
}

/* Merges the last runs if there are enough: of one generation, or as many as take more than `excess` to read. */
static bool merge_last(kf_sorter *sorter, size_t excess, bool *did_merge, kf_error *error) {
    size_t total, count = 0, windows = 0, fan_in = sorter->space.stress ? STRESS_FAN_IN : MOST_FAN_IN;
    kf_sorted_run *runs = kf_sorter_runs(sorter, &total);
    if (total)
        qsort(runs, total, sizeof *runs, compare_runs);
    bool is_enough = false;
    while (!is_enough && count < total && runs[total - count - 1].file &&
           (excess || runs[total - count - 1].merges == runs[total - 1].merges)) {
        size_t window = kf_merger_window(&runs[total - ++count]);
        windows += window;
        is_enough = count > 1 && (count == fan_in || windows + window > sorter->space.memory / 2 ||
                                  (excess && windows >= excess + window));
    }
    *did_merge = is_enough || (excess && count > 1);
    if (!*did_merge)
        return true;
    kf_pages_release(&sorter->buffer);
    kf_sorted_run *inputs = runs + total - count, merged = {.merges = inputs[0].merges + 1};
    bool ok = merge_runs(sorter, inputs, count, true, &merged, error);
    for (size_t i = 0; i < count; i++) {
        kf_file_discard(&sorter->spill, inputs[i].offset, inputs[i].size);
        kf_run_release(&inputs[i]);
    }
    sorter->runs.size -= count * sizeof *runs;
    sorter->counters.merge_passes = KF_MAX(sorter->counters.merge_passes, merged.merges);
    return keep_run(sorter, &merged, ok, error);
}

/* A small sort takes a small buffer and ordinary pages. */
static bool provide_buffer(kf_sorter *sorter, size_t capacity, kf_error *error) {
    size_t used = buffered(sorter), size = capacity + 2 * (size_t)KF_SLACK;
    if (size > sorter->buffer.size) {
        kf_pages larger;
        if (!kf_pages_init(&larger, size, error))
            return false;
        kf_pages_prefer_huge(&larger);
        if (used)
            memcpy(larger.data, sorter->buffer.data, used);
        kf_pages_release(&sorter->buffer);
        sorter->buffer = larger;
    }
    sorter->at = sorter->buffer.data + used;
    sorter->capacity = capacity;
    return true;
}

static bool has_room(kf_sorter *sorter, size_t needed) {
    size_t used = buffered(sorter), limit = KF_MAX(run_limit(sorter), needed);
    sorter->room =
        KF_MIN(sorter->capacity - used - sorter->count * 2 * sizeof(kf_sort_entry), limit - KF_MIN(used, limit));
    return sorter->room >= needed;
}

bool kf_sorter_make_room(kf_sorter *sorter, size_t size, kf_error *error) {
    size_t limit = buffer_limit(sorter), needed = size + KF_RECORD_OVERHEAD;
    if (sorter->buffer.size && has_room(sorter, needed))
        return true;
    if (!sorter->count && !sorter->counters.runs && needed <= FIRST_BUFFER && FIRST_BUFFER < limit)
        return provide_buffer(sorter, FIRST_BUFFER, error) && has_room(sorter, needed);
    if (sorter->buffer.size + needed < limit && !sorter->counters.runs)
        return provide_buffer(sorter, limit, error) && kf_sorter_make_room(sorter, size, error);
    sorter->room = 0;
    bool ok = flush(sorter, true, error);
    for (bool did_merge = true; ok && did_merge;)
        ok = merge_last(sorter, 0, &did_merge, error);
    return ok && provide_buffer(sorter, KF_MAX(limit, needed), error) && has_room(sorter, needed);
}

bool kf_refuse_large_record(kf_error *error) {
    return kf_fail(error, "a record is larger than the limit of 2 MiB");
}

bool kf_sorter_end_unusual(kf_sorter *sorter, size_t key_size, size_t value_size, kf_error *error) {
    const kf_order *order = sorter->order;
    char *key = sorter->at + KF_SHORT_HEADER;
    if (key_size + value_size > KF_MAX_RECORD)
        return kf_refuse_large_record(error);
    if (order->parts > 1) {
        int64_t part =
            order->partition(order->context, kf_key_within_part(order, (kf_text){key, key_size}), order->parts);
        if (part < 0 || (uint64_t)part >= order->parts)
            return kf_fail(error, "the partitioner chose part %" PRId64 ", which is not from 0 to %zu", part,
                           order->parts - 1);
        key[0] = (char)(part >> 8), key[1] = (char)part;
    }
    if (key_size >= KF_LONG_RECORD || value_size > UINT8_MAX)
        memmove(sorter->at + KF_LONG_HEADER, key, key_size + value_size);
    kf_sorter_keep(sorter, kf_put_record_header(sorter->at, key_size, value_size) + key_size + value_size);
    return true;
}

KF_HOT bool kf_sorter_add_all(kf_sorter *sorter, const kf_text *keys, const kf_text *values, size_t count,
                              kf_error *error) {
    enum { SHORT_KEY = 32, SHORT_VALUE = 64, MOST = SHORT_KEY + SHORT_VALUE + KF_RECORD_OVERHEAD };
    size_t done = 0;
    if (count * MOST <= sorter->room && sorter->key_offset == KF_SHORT_HEADER) {
        char *at = sorter->at;
        for (; done < count && keys[done].size <= SHORT_KEY && values[done].size <= SHORT_VALUE; done++) {
            const kf_text key = keys[done], value = values[done];
            __builtin_prefetch(at + 1024, 1);
            at = kf_copy_short(kf_copy_short(kf_put_record_header(at, key.size, value.size), key.data, key.size),
                               value.data, value.size);
        }
        sorter->room -= (size_t)(at - sorter->at) + done * 2 * sizeof(kf_sort_entry);
        sorter->count += done;
        sorter->at = at;
    }
    for (; done < count; done++) {
        uint8_t *out = kf_sorter_begin(sorter, keys[done].size + values[done].size, error);
        uint8_t *key_end = out ? kf_copy_short(out, keys[done].data, keys[done].size) : nullptr;
        if (!out ||
            !kf_sorter_end(sorter, key_end, kf_copy_short(key_end, values[done].data, values[done].size), error))
            return false;
    }
    return true;
}

bool kf_sorter_add_pair(kf_sorter *sorter, kf_pair pair, kf_error *error) {
    size_t size = (size_t)pair.key_size + pair.value_size;
    if (!kf_sorter_begin(sorter, size, error))
        return false;
    kf_sorter_keep(sorter, mempcpy(kf_put_record_header(sorter->at, pair.key_size, pair.value_size), pair.key, size));
    return true;
}

bool kf_sorter_finish(kf_sorter *sorter, size_t window_memory, kf_error *error) {
    bool ok = flush(sorter, false, error);
    kf_pages_release(&sorter->buffer);
    sorter->room = 0;
    window_memory =
        KF_MIN(window_memory, (size_t)(sorter->space.stress ? STRESS_FAN_IN : 2 * MOST_FAN_IN) * KF_LEAST_WINDOW);
    for (bool did_merge = true; ok && did_merge && measure(sorter).windows > window_memory;)
        ok = merge_last(sorter, measure(sorter).windows - window_memory, &did_merge, error);
    return ok;
}

bool kf_sorter_read(kf_sorter *sorter, kf_merger *merger, kf_error *error) {
    *merger = (kf_merger){};
    size_t count, memory = sorter->space.memory / 2;
    if (!kf_sorter_finish(sorter, memory, error))
        return false;
    const kf_sorted_run *runs = kf_sorter_runs(sorter, &count);
    return kf_merger_init(merger, sorter->order, sorter->worker, runs, count, memory, error) &&
           kf_merger_open(merger, (kf_text){}, (kf_text){}, error);
}
