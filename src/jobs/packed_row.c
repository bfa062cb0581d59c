#include "jobs/packed_row.h"

#include "base/limits.h"
#include "types/ordered.h"

/* A number starts with one of these, or with how many places a narrow one has. */
enum { WIDE = 0xfe, MISSING = 0xff };

static void add_fields(kf_packing *packing, const kf_plan *plan, kf_uses uses) {
    for (size_t i = 0; i < uses.count; i++) {
        bool is_new = uses.items[i].field != plan->time;
        for (size_t j = 0; j < packing->count; j++)
            is_new &= packing->fields[j] != uses.items[i].field;
        if (is_new)
            packing->fields[packing->count++] = uses.items[i].field;
    }
}

bool kf_packing_init(kf_packing *packing, const kf_plan *plan, bool has_line, kf_arena *arena, kf_error *error) {
    *packing = (kf_packing){KF_ARENA_NEW(arena, size_t, plan->field_count, error), 0, has_line};
    if (!packing->fields)
        return false;
    add_fields(packing, plan, plan->values);
    for (size_t i = 0; i < KF_MAX_WANTED; i++)
        add_fields(packing, plan, plan->wanted[i]);
    return true;
}

size_t kf_packed_most(const kf_packing *packing, const kf_batch *batch, size_t row) {
    size_t most = packing->has_line ? kf_batch_line(batch, row).size : 0;
    for (size_t i = 0; i < packing->count; i++) {
        const kf_column *column = &batch->columns[packing->fields[i]];
        most += 1 + KF_ORDERED_MOST + (column->values ? 0 : kf_column_raw(column, batch->text, row).size);
    }
    return most;
}

static uint8_t *pack_number(const kf_column *column, size_t row, uint8_t *out) {
    *out++ = column->missing[row] ? MISSING : column->is_wide ? WIDE : (uint8_t)-column->exponent;
    if (column->missing[row])
        return out;
    return column->is_wide ? mempcpy(out, &column->wide[row], sizeof(kf_decimal))
                           : kf_put_integer(out, column->values[row]);
}

uint8_t *kf_pack_row(const kf_packing *packing, const kf_batch *batch, size_t row, uint8_t *out) {
    for (size_t i = 0; i < packing->count; i++) {
        const kf_column *column = &batch->columns[packing->fields[i]];
        if (column->missing) {
            out = pack_number(column, row, out);
        } else if (column->values) {
            out = column->nanos ? kf_put_ordered_time(out, kf_column_time(column, row))
                                : kf_put_integer(out, column->values[row]);
        } else {
            kf_text text = kf_column_raw(column, batch->text, row);
            out = kf_copy_short(kf_put_integer(out, (int64_t)text.size), text.data, text.size);
        }
    }
    if (!packing->has_line)
        return out;
    kf_text line = kf_batch_line(batch, row);
    return kf_copy_short(out, line.data, line.size);
}

bool kf_rebuilt_init(kf_rebuilt *rebuilt, const kf_plan *plan, kf_error *error) {
    kf_batch *batch = &rebuilt->batch;
    kf_arena *arena = &batch->arena;
    if (!kf_batch_init(batch, plan, error) || !(rebuilt->keys.spans = KF_BATCH_ARRAY(batch, arena, kf_extent, error)) ||
        !(rebuilt->ends = KF_ARENA_NEW(arena, uint32_t, 2 * batch->capacity, error)) ||
        !(rebuilt->positions = KF_BATCH_ARRAY(batch, arena, uint64_t, error)) ||
        !(rebuilt->periods = KF_BATCH_ARRAY(batch, arena, int64_t, error)) ||
        !(rebuilt->durations = KF_BATCH_ARRAY(batch, arena, kf_int128, error)))
        return false;
    batch->encoded_keys = &rebuilt->keys;
    batch->ends = rebuilt->ends;
    batch->positions = rebuilt->positions;
    batch->width = 1;
    for (size_t row = 0; row < batch->capacity; row++)
        batch->first[row] = 2 * (uint32_t)row;
    kf_buffer_add(&rebuilt->text, (char[KF_SLACK]){}, KF_SLACK);
    return kf_buffer_check(&rebuilt->text, error);
}

void kf_rebuilt_release(kf_rebuilt *rebuilt) {
    kf_batch_release(&rebuilt->batch);
    kf_buffer_release(&rebuilt->text);
}

void kf_rebuilt_clear(kf_rebuilt *rebuilt) {
    kf_batch *batch = &rebuilt->batch;
    batch->count = 0;
    rebuilt->text.size = KF_SLACK;
    for (size_t field = 0; field < batch->plan->field_count; field++)
        if (batch->columns[field].missing)
            kf_numbers_start(&batch->columns[field], batch->capacity);
}

static kf_extent add_text(kf_rebuilt *rebuilt, kf_text text) {
    size_t start = rebuilt->text.size;
    kf_buffer_add_text(&rebuilt->text, text);
    return (kf_extent){(uint32_t)start, (uint32_t)rebuilt->text.size};
}

void kf_rebuilt_set_key(kf_rebuilt *rebuilt, kf_text key, bool is_same) {
    kf_extent *span = rebuilt->keys.spans + rebuilt->batch.count;
    *span = rebuilt->batch.count && is_same ? span[-1] : add_text(rebuilt, key);
}

void kf_rebuilt_set_time(kf_rebuilt *rebuilt, size_t field, kf_time time) {
    rebuilt->batch.columns[field].values[rebuilt->batch.count] = time.seconds;
    rebuilt->batch.columns[field].nanos[rebuilt->batch.count] = time.nanos;
    rebuilt->batch.columns[field].has_nanos |= time.nanos != 0;
}

void kf_rebuilt_set_number(kf_rebuilt *rebuilt, size_t field, const kf_decimal *value) {
    kf_column *column = &rebuilt->batch.columns[field];
    size_t row = rebuilt->batch.count;
    column->missing[row] = false;
    if (value)
        kf_numbers_set(column, row, row, value);
    else
        kf_numbers_set_missing(column, row);
}

static void unpack_number(kf_rebuilt *rebuilt, size_t field, const uint8_t **at) {
    uint8_t tag = *(*at)++;
    kf_decimal value = {};
    if (tag == WIDE) {
        memcpy(&value, *at, sizeof value);
        *at += sizeof value;
    } else if (tag != MISSING) {
        value = (kf_decimal){kf_get_integer(at), -tag};
    }
    kf_rebuilt_set_number(rebuilt, field, tag == MISSING ? nullptr : &value);
}

void kf_rebuilt_unpack(kf_rebuilt *rebuilt, const kf_packing *packing, kf_text packed) {
    const uint8_t *at = (const uint8_t *)packed.data;
    size_t row = rebuilt->batch.count;
    for (size_t i = 0; i < packing->count; i++) {
        kf_column *column = &rebuilt->batch.columns[packing->fields[i]];
        if (column->missing) {
            unpack_number(rebuilt, packing->fields[i], &at);
        } else if (column->nanos) {
            kf_rebuilt_set_time(rebuilt, packing->fields[i], kf_get_ordered_time(&at, 0));
        } else if (column->values) {
            column->values[row] = kf_get_integer(&at);
        } else {
            size_t size = (size_t)kf_get_integer(&at);
            column->spans[row] = add_text(rebuilt, (kf_text){(const char *)at, size});
            at += size;
        }
    }
    if (packing->has_line) {
        kf_extent line = add_text(rebuilt, kf_text_between(at, packed.data + packed.size));
        rebuilt->ends[2 * row] = line.start - 1;
        rebuilt->ends[2 * row + 1] = line.end;
    }
}
