#include "table/stages.h"

#include "base/limits.h"

enum { USUAL_ENDS = 16384, SPARE_ENDS = 256 /* which a scan may write past the last */ };

bool kf_reader_init(kf_reader *reader, kf_error *error) {
    kf_batch *batch = &reader->batch;
    kf_arena *arena = &batch->arena;
    size_t fields = reader->plan->field_count;
    return kf_batch_init(batch, reader->plan, error) &&
           (reader->evidence = KF_ARENA_NEW(arena, kf_marker_evidence, fields, error)) &&
           (reader->forms = KF_ARENA_NEW(arena, kf_number_form, fields, error)) &&
           (reader->is_parsed = KF_ARENA_NEW(arena, bool, fields, error)) &&
           (reader->dropped = KF_BATCH_ARRAY(batch, arena, uint8_t, error)) &&
           (reader->rows = KF_BATCH_ARRAY(batch, arena, uint16_t, error)) &&
           (reader->more_rows = KF_BATCH_ARRAY(batch, arena, uint16_t, error)) &&
           (reader->spare.spans = KF_BATCH_ARRAY(batch, arena, kf_extent, error)) &&
           (reader->spare.values = KF_BATCH_ARRAY(batch, arena, int64_t, error));
}

void kf_reader_release(kf_reader *reader) {
    kf_batch_release(&reader->batch);
    kf_free(reader->ends);
    for (size_t i = 0; i < KF_MAX_TIME_COLUMNS; i++)
        kf_buffer_release(&reader->scratch[i]);
}

bool kf_reader_start(kf_reader *reader, const kf_chunk *chunk, kf_error *error) {
    kf_batch *batch = &reader->batch;
    if (reader->layout != reader->plan->layouts[chunk->source])
        memset(reader->forms, 0, reader->plan->field_count * sizeof *reader->forms);
    reader->layout = reader->plan->layouts[chunk->source];
    reader->dialect = reader->plan->sources[chunk->source].dialect;
    reader->counted_to = 0;
    reader->counted_line = chunk->line;
    reader->counters.lines += chunk->lines;

    size_t most_ends = KF_MIN(USUAL_ENDS + 4 * reader->layout->columns, chunk->text.size);
    size_t capacity = KF_MIN(most_ends + KF_SCAN_STEP, chunk->text.size) + SPARE_ENDS;
    if (capacity > reader->ends_capacity) {
        kf_free(reader->ends);
        reader->ends = KF_NEW(uint32_t, capacity, error);
        reader->ends_capacity = reader->ends ? capacity : 0;
        if (!reader->ends)
            return false;
    }
    reader->scan = (kf_scan){.text = chunk->text.data,
                             .to = (uint32_t)chunk->text.size,
                             .dialect = reader->dialect,
                             .has_quotes = chunk->has_quotes,
                             .most_ends = most_ends,
                             .most_rows = batch->capacity,
                             .ends = reader->ends + 1};
    batch->chunk = chunk;
    batch->text = chunk->text.data;
    batch->ends = reader->ends;
    return true;
}

static void derive(kf_reader *reader, size_t field) {
    const kf_plan *plan = reader->plan;
    const kf_batch *batch = &reader->batch;
    int64_t *numbers = batch->columns[field].values;
    if (plan->fields[field].derived.kind != KF_AT_FILE)
        kf_derive_all(plan->fields[field].derived, plan->clock.zone, batch->columns[plan->time].values, batch->count,
                      numbers);
    else
        for (size_t row = 0; row < batch->count; row++)
            numbers[row] = (int64_t)batch->chunk->source;
}

/* Text needs no parsing, so its cells are simply found again when rows have been dropped. */
static void read_field(kf_reader *reader, size_t field, bool is_final) {
    kf_kind kind = reader->plan->fields[field].kind;
    if (kind == KF_TEXT)
        kf_find_cells(reader, field);
    else if (kind == KF_NUMBER)
        kf_read_numbers(reader, field, is_final);
    else if (kind == KF_TIME)
        kf_read_times(reader, field);
    else
        derive(reader, field);
    reader->is_parsed[field] = is_final && kind != KF_TEXT;
    if (is_final)
        kf_squeeze_batch(reader);
}

static void apply_filters(kf_reader *reader, kf_kind kind) {
    const kf_plan *plan = reader->plan;
    for (const kf_filter *filter = plan->filters; filter < plan->filters + plan->filter_count; filter++)
        if (plan->fields[filter->field].kind == kind) {
            read_field(reader, filter->field, false);
            kf_apply_filter(reader, filter);
            kf_squeeze_batch(reader);
        }
}

static void read_time(kf_reader *reader) {
    if (reader->plan->time == KF_NO_FIELD)
        return;
    read_field(reader, reader->plan->time, true);
    if (reader->plan->has_range) {
        kf_apply_range(reader);
        kf_squeeze_batch(reader);
    }
}

/* Counts missing values, and the rows that have no other. */
static size_t account_for_missing(kf_reader *reader) {
    const kf_batch *batch = &reader->batch;
    kf_uses values = reader->plan->values;
    uint8_t *lacks_all = (uint8_t *)reader->more_rows;
    size_t count = batch->count, lacking = 0, columns_with_gaps = 0;
    for (size_t i = 0; i < values.count; i++) {
        const kf_column *column = &batch->columns[values.items[i].field];
        if (!column->has_missing)
            continue;
        if (!columns_with_gaps++)
            memset(lacks_all, true, count);
        uint32_t missing = 0;
        for (size_t row = 0; row < count; row++) {
            missing += column->missing[row];
            lacks_all[row] &= column->missing[row];
        }
        reader->counters.missing_values += missing;
    }
    if (!columns_with_gaps || columns_with_gaps < values.count || reader->keeping == KF_KEEP_ALL_ROWS)
        return 0;
    for (size_t row = 0; row < count; row++)
        lacking += lacks_all[row];
    reader->counters.missing += lacking;
    if (reader->keeping != KF_KEEP_READINGS || !lacking)
        return lacking;
    memcpy(reader->dropped, lacks_all, count);
    reader->has_dropped = true;
    kf_squeeze_batch(reader);
    return 0;
}

static void read_batch(kf_reader *reader) {
    const kf_plan *plan = reader->plan;
    apply_filters(reader, KF_TEXT);
    apply_filters(reader, KF_NUMBER);
    read_time(reader);
    apply_filters(reader, KF_DERIVED);
    bool has_parsed = plan->time != KF_NO_FIELD;
    for (size_t field = 0; field < plan->field_count; field++)
        if (plan->fields[field].kind != KF_TEXT && field != plan->time) {
            read_field(reader, field, true);
            has_parsed |= plan->fields[field].kind != KF_DERIVED;
        }
    /* Otherwise, what is not a row has shown itself by not parsing. */
    for (size_t row = 0; !has_parsed && reader->keeping != KF_KEEP_LINES && row < reader->batch.count; row++)
        kf_drop_if_not_a_row(reader, row);
    kf_squeeze_batch(reader);
    size_t lacking = account_for_missing(reader);
    reader->counters.used += reader->batch.count - lacking;
    for (size_t field = 0; field < plan->field_count; field++)
        if (plan->fields[field].kind == KF_TEXT)
            kf_find_cells(reader, field);
}

bool kf_reader_next(kf_reader *reader, kf_error *error) {
    do {
        for (size_t i = 0; i < KF_MAX_TIME_COLUMNS; i++)
            kf_buffer_check(&reader->scratch[i], &reader->fault);
        if (reader->fault.status)
            *error = reader->fault;
        if (reader->fault.status || reader->scan.from == reader->scan.to)
            return false;
        memset(reader->is_parsed, false, reader->plan->field_count);
        kf_find_rows(reader);
        if (reader->batch.count)
            read_batch(reader);
    } while (!reader->batch.count);
    return true;
}
