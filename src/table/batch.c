#include "table/batch.h"

#include "base/limits.h"

#include <stdckdint.h>

enum { CELLS = 16384, CELL_SIZE = 48, LEAST_ROWS = 64 };

size_t kf_batch_capacity(const kf_plan *plan) {
    size_t rows = CELLS / KF_MAX(plan->field_count, 1);
    return KF_MIN(KF_BATCH_ROWS, rows + LEAST_ROWS);
}

size_t kf_batch_memory(const kf_plan *plan) {
    return (kf_batch_capacity(plan) + KF_LANES) * (plan->field_count + 1) * CELL_SIZE;
}

static bool column_init(kf_batch *batch, kf_column *column, kf_kind kind, kf_error *error) {
    kf_arena *arena = &batch->arena;
    if (kind != KF_TEXT && !(column->values = KF_BATCH_ARRAY(batch, arena, int64_t, error)))
        return false;
    if (kind == KF_TIME && !(column->nanos = KF_BATCH_ARRAY(batch, arena, uint32_t, error)))
        return false;
    if (kind == KF_NUMBER && (!(column->wide = KF_BATCH_ARRAY(batch, arena, kf_decimal, error)) ||
                              !(column->missing = KF_BATCH_ARRAY(batch, arena, uint8_t, error))))
        return false;
    return (column->spans = KF_BATCH_ARRAY(batch, arena, kf_extent, error));
}

bool kf_batch_init(kf_batch *batch, const kf_plan *plan, kf_error *error) {
    *batch = (kf_batch){.plan = plan, .capacity = kf_batch_capacity(plan)};
    batch->columns = KF_ARENA_NEW(&batch->arena, kf_column, plan->field_count, error);
    batch->first = KF_BATCH_ARRAY(batch, &batch->arena, uint32_t, error);
    bool ok = batch->columns && batch->first;
    for (size_t i = 0; ok && i < plan->field_count; i++)
        ok = column_init(batch, &batch->columns[i], plan->fields[i].kind, error);
    return ok;
}

void kf_batch_release(kf_batch *batch) {
    kf_arena_release(&batch->arena);
}

kf_text kf_batch_text(const kf_batch *batch, size_t field, size_t row, kf_buffer *scratch) {
    const kf_field *about = &batch->plan->fields[field];
    const kf_column *column = &batch->columns[field];
    if (about->kind != KF_DERIVED)
        return kf_plan_clean(batch->plan, kf_column_raw(column, batch->text, row), scratch);
    if (about->derived.kind == KF_AT_FILE)
        return kf_text_of(batch->plan->sources[column->values[row]].path.name);
    char *room = kf_buffer_room(scratch, KF_TIME_TEXT);
    return room ? kf_text_between(room, kf_put_derived(room, about->derived, column->values[row])) : kf_text_of("");
}

bool kf_check_utf8(kf_text text, const char *column, kf_error *error) {
    return kf_text_is_utf8(text) ||
           kf_fail(error, "column %s: '%s' is not UTF-8", KF_SHOW_STRING(column), KF_SHOW(text)) ||
           kf_hint(error, "name the file's encoding, such as --encoding windows-1252 or --encoding gbk");
}

void kf_numbers_start(kf_column *column, size_t capacity) {
    if (column->has_missing)
        memset(column->missing, 0, capacity);
    column->is_wide = column->has_missing = false;
    column->exponent = -(int)column->places;
    column->magnitude = 0;
}

bool kf_to_narrow(kf_decimal value, int exponent, int64_t *narrow) {
    if (value.exponent < exponent)
        value = kf_decimal_reduce(value);
    unsigned shift = value.digits ? (unsigned)(value.exponent - exponent) : 0;
    if (shift > 15 || value.digits <= -KF_NARROW_LIMIT || value.digits >= KF_NARROW_LIMIT)
        return false;
    return !ckd_mul(narrow, (int64_t)value.digits, (int64_t)kf_powers_of_ten[shift]) && *narrow > -KF_NARROW_LIMIT &&
           *narrow < KF_NARROW_LIMIT;
}

void kf_numbers_widen(kf_column *column, size_t count) {
    for (size_t row = 0; !column->is_wide && row < count; row++)
        column->wide[row] = (kf_decimal){column->values[row], column->exponent};
    column->is_wide = true;
}

/* Gives the column as many places as this value needs, if all of its numbers stay narrow. */
static bool add_places(kf_column *column, size_t count, kf_decimal value) {
    int exponent = kf_decimal_reduce(value).exponent;
    if (exponent >= column->exponent || exponent < -KF_NARROW_PLACES)
        return false;
    int64_t factor = (int64_t)kf_powers_of_ten[column->exponent - exponent], limit = KF_NARROW_LIMIT / factor;
    for (size_t row = 0; row < count; row++)
        if (column->values[row] <= -limit || column->values[row] >= limit)
            return false;
    for (size_t row = 0; row < count; row++)
        column->values[row] *= factor;
    column->magnitude *= factor;
    column->exponent = exponent;
    column->places = (unsigned)-exponent;
    return true;
}

void kf_numbers_set(kf_column *column, size_t count, size_t row, const kf_decimal *value) {
    int64_t narrow;
    if (!column->is_wide && (kf_to_narrow(*value, column->exponent, &narrow) ||
                             (add_places(column, count, *value) && kf_to_narrow(*value, column->exponent, &narrow)))) {
        column->values[row] = narrow;
        column->magnitude = KF_MAX(column->magnitude, narrow < 0 ? -narrow : narrow);
        return;
    }
    kf_numbers_widen(column, count);
    /* Through registers: a copy by vectors would wait for the parser's stores. */
    uint64_t low = (uint64_t)value->digits, high = (uint64_t)(value->digits >> 64);
    __asm__("" : "+r"(low), "+r"(high));
    column->wide[row] = (kf_decimal){(kf_int128)((kf_uint128)high << 64 | low), value->exponent};
}

void kf_numbers_set_missing(kf_column *column, size_t row) {
    column->values[row] = 0;
    if (column->is_wide)
        column->wide[row] = (kf_decimal){};
    column->missing[row] = column->has_missing = true;
}

#define COMPACT(array)                                                                                                 \
    for (size_t row = 0; row < count; row++)                                                                           \
    (array)[row] = (array)[kept[row]]

void kf_column_compact(kf_column *column, kf_kind kind, const uint16_t *kept, size_t count) {
    COMPACT(column->values);
    if (kind == KF_TIME && column->has_nanos)
        COMPACT(column->nanos);
    if (kind == KF_NUMBER && column->is_wide)
        COMPACT(column->wide);
    if (kind == KF_NUMBER && column->has_missing)
        COMPACT(column->missing);
}
