#include "jobs/keys.h"

#include "base/limits.h"
#include "types/ordered.h"

/* An index outlasts a clearing, so one that took the keys' share of the memory would end every round at once. */
enum { ROOMY_COLUMN = 8 << 20 };

static size_t table_count(const kf_keys *keys) {
    return keys->tables ? 2 * KF_MAX(keys->uses.count, 1) : 0;
}

void kf_keys_release(kf_keys *keys) {
    for (size_t i = 0; i < table_count(keys); i++)
        kf_table_release(&keys->tables[i]);
    kf_free(keys->tables);
    kf_free(keys->scratch_ids);
    kf_buffer_release(&keys->encoded);
    kf_buffer_release(&keys->ends);
    kf_buffer_release(&keys->scratch);
}

void kf_keys_clear(kf_keys *keys) {
    for (size_t i = 0; i < table_count(keys); i++)
        kf_table_clear(&keys->tables[i]);
    keys->count = keys->encoded.size = keys->ends.size = 0;
}

size_t kf_keys_memory(const kf_keys *keys) {
    size_t memory = keys->encoded.size + keys->ends.size;
    for (size_t i = 0; i < table_count(keys); i++)
        memory += kf_table_memory(&keys->tables[i]);
    return memory;
}

bool kf_keys_are_spent(kf_keys *keys, size_t rows, size_t memory) {
    return keys->ids && (kf_keys_memory(keys) > memory || kf_table_is_spent(keys->last, keys->ids, rows));
}

bool kf_refuse_long_key(kf_error *error) {
    return kf_fail(error, "the key is longer than the limit of %d bytes", KF_MAX_KEY);
}

static bool encode(kf_keys *keys, const kf_batch *batch, size_t row, kf_error *error) {
    size_t size = 0;
    for (const kf_use *use = keys->uses.items; use < keys->uses.items + keys->uses.count; use++) {
        kf_text text = kf_batch_text(batch, use->field, row, &keys->scratch);
        if ((size += text.size) > KF_MAX_KEY)
            return kf_refuse_long_key(error);
        if (!kf_check_utf8(text, batch->plan->fields[use->field].name, error))
            return false;
        char *out = kf_buffer_room(&keys->encoded, kf_ordered_text_most(text.size));
        if (out)
            kf_buffer_end_at(&keys->encoded, kf_put_ordered_text((uint8_t *)out, text));
    }
    return true;
}

/* `ready` holds the keys if they are encoded already. */
static bool keep_newcomers(kf_keys *keys, const kf_mapping *mapping, const kf_batch *batch, const kf_column *ready,
                           kf_error *error) {
    size_t *ends = kf_array_cover(&keys->ends, keys->last->count, sizeof *ends, error);
    for (size_t i = 0; ends && i < keys->last->newcomer_count; i++) {
        size_t row = keys->last->newcomers[i];
        if (ready)
            kf_buffer_add_text(&keys->encoded, kf_column_raw(ready, batch->text, row));
        else if (!encode(keys, batch, row, error))
            return kf_mapping_blame_early(mapping, row, error);
        ends[++keys->count] = keys->encoded.size;
    }
    return ends && kf_buffer_check(&keys->encoded, error) && kf_buffer_check(&keys->scratch, error);
}

static bool start(kf_keys *keys, const kf_mapping *mapping, kf_error *error) {
    keys->mapping = mapping;
    keys->ids = nullptr;
    return (keys->tables || (keys->tables = KF_NEW(kf_table, 2 * KF_MAX(keys->uses.count, 1), error))) &&
           (keys->scratch_ids || (keys->scratch_ids = KF_NEW(uint32_t, 4 * (size_t)KF_BATCH_ROWS, error)));
}

static bool add_texts(kf_keys *keys, kf_table *table, const kf_batch *batch, const kf_column *column, uint32_t *ids,
                      kf_error *error) {
    keys->last = table;
    table->is_roomy = keys->mapping->space.memory >= ROOMY_COLUMN * keys->uses.count;
    return kf_table_add_texts(table, keys->mapping->kernels, &(kf_cells){batch->text, column->spans, batch->count}, ids,
                              error);
}

bool kf_keys_find(kf_keys *keys, const kf_mapping *mapping, const kf_batch *batch, kf_error *error) {
    if (!keys->uses.count)
        return true;
    if (!start(keys, mapping, error))
        return false;
    for (size_t i = 0; i < keys->uses.count; i++) {
        size_t field = keys->uses.items[i].field;
        const int64_t *numbers = batch->columns[field].values;
        uint32_t *ids = keys->scratch_ids + i % 2 * KF_BATCH_ROWS;
        if (batch->plan->fields[field].kind == KF_TEXT) {
            if (!add_texts(keys, &keys->tables[2 * i], batch, &batch->columns[field], ids, error))
                return false;
            int64_t *widened = (int64_t *)(keys->scratch_ids + 2 * (size_t)KF_BATCH_ROWS);
            for (size_t row = 0; i && row < batch->count; row++)
                widened[row] = ids[row];
            numbers = i ? widened : nullptr;
        }
        if (numbers &&
            !kf_table_add_pairs(keys->last = &keys->tables[2 * i + 1], keys->ids, numbers, batch->count, ids, error))
            return false;
        keys->ids = ids;
    }
    return keep_newcomers(keys, mapping, batch, nullptr, error);
}

bool kf_keys_find_grouping(kf_keys *keys, const kf_mapping *mapping, const kf_batch *batch, kf_error *error) {
    if (!batch->encoded_keys)
        return kf_keys_find(keys, mapping, batch, error);
    if (!start(keys, mapping, error) ||
        !add_texts(keys, keys->tables, batch, batch->encoded_keys, keys->scratch_ids, error))
        return false;
    keys->ids = keys->scratch_ids;
    return keep_newcomers(keys, mapping, batch, batch->encoded_keys, error);
}
