/* A column of numbers: the kernel, then the general parser for what it declined, then markers, then the scale. */
#include "table/stages.h"

#include "base/limits.h"
#include "types/number.h"

#include <stdckdint.h>

/* A file without rows has no place for it, but its empty lines still come here to be dropped. */
static kf_text raw_number(const kf_reader *reader, size_t field, size_t row) {
    const kf_place *place = &reader->layout->places[field];
    return kf_raw_cell(reader, row, place->columns[0], place->columns[place->count ? place->count - 1 : 0]);
}

static bool has_right_unit(const kf_reader *reader, size_t field, const kf_number *number) {
    return !number->unit.size || kf_unit_equal(number->unit, kf_text_of(reader->plan->fields[field].unit));
}

/* Notes what stands before and after the number in the batch's first row, for the kernel to expect in the others. */
static void learn_form(kf_reader *reader, size_t field) {
    kf_column *column = &reader->batch.columns[field];
    kf_number_form *form = &reader->forms[field];
    kf_text raw = kf_column_raw(column, reader->batch.text, 0);
    kf_text text = kf_plan_clean(reader->plan, raw, reader->scratch);
    kf_number number;
    form->shape.mark = reader->layout->places[field].decimal_mark;
    if (kf_parse_number(text, form->shape.mark, &number) != KF_NUMBER_OK || !has_right_unit(reader, field, &number) ||
        text.data < raw.data || text.data >= raw.data + raw.size)
        return;
    /* Zeros at the end need places too, or the kernel would decline them. */
    int64_t unused;
    if (number.value.exponent < column->exponent && number.value.exponent >= -KF_NARROW_PLACES &&
        kf_to_narrow(number.value, number.value.exponent, &unused)) {
        column->exponent = number.value.exponent;
        column->places = (unsigned)-column->exponent;
    }
    const char *end = raw.data + raw.size, *suffix = end;
    while (!kf_is_digit(suffix[-1]))
        suffix--;
    bool is_quoted = raw.data[0] == '"' && !reader->plan->cuts;
    bool ends_in_mark = suffix < end && (*suffix == '.' || *suffix == ',');
    if (end - suffix > 8 || ends_in_mark ||
        memchr(raw.data + is_quoted, '"', (size_t)(text.data - raw.data) - is_quoted))
        return;
    form->is_quoted = is_quoted;
    form->is_padded |= text.data > raw.data + is_quoted;
    form->shape.suffix_size = (unsigned)(end - suffix);
    form->shape.suffix = 0;
    memcpy((char *)(&form->shape.suffix + 1) - (end - suffix), suffix, (size_t)(end - suffix));
}

/* A cell that lacks the expected quote is emptied, so that the kernel declines it. */
static void skip_prefixes(const kf_batch *batch, kf_column *column, const kf_number_form *form) {
    kf_extent *spans = column->spans, *end = spans + batch->count;
    const char *text = batch->text;
    for (kf_extent *span = form->is_quoted ? spans : end; span < end; span++)
        span->start = text[span->start] == '"' ? span->start + 1 : span->end;
    for (kf_extent *span = form->is_padded ? spans : end; span < end; span++)
        span->start += (uint32_t)__builtin_ctzll((kf_load64(text + span->start) ^ 0x2020202020202020) | 1ULL << 63) / 8;
}

/* A marker that is a bare number is found later, by value. One with a unit is matched as text. */
static void hide_markers_with_units(const kf_batch *batch, kf_column *column) {
    for (size_t i = 0; i < batch->plan->missing_word_count; i++) {
        kf_text marker = batch->plan->missing_words[i];
        bool has_digit = false;
        for (size_t at = 0; at < marker.size; at++)
            has_digit |= kf_is_digit(marker.data[at]);
        if (has_digit && !kf_is_digit(marker.data[marker.size - 1]))
            kf_hide_marker(batch->text, column->spans, batch->count, 0, marker);
    }
}

static void refuse_number(kf_reader *reader, size_t field, size_t row, kf_text text, kf_number_verdict verdict) {
    const char *unit = reader->plan->fields[field].unit;
    kf_error why;
    if (verdict == KF_NUMBER_OK) {
        kf_describe_cell(reader, field, text, "has another unit than the rest of the column", &why);
        kf_hint(&why, "the others have %s; keyfold does not convert units, and --skip-bad leaves such rows out",
                *unit ? KF_SHOW_STRING(unit) : "none");
    } else if (verdict == KF_NUMBER_OTHER_MARK) {
        kf_describe_cell(reader, field, text, "has another decimal mark than the rest of the column", &why);
        kf_hint(&why, "--decimal-mark names the mark; --skip-bad leaves such rows out");
    } else if (verdict == KF_NUMBER_RANGE) {
        kf_describe_cell(reader, field, text, "is beyond the limit of 1e-400 to 1e400", &why);
    } else {
        kf_describe_cell(reader, field, text, "is not a number", &why);
        kf_hint(&why, "if it stands for a missing value, list it in --missing; %s",
                reader->keeping == KF_KEEP_ALL_ROWS ? "--order COL:text sorts a column as text"
                                                    : "--skip-bad leaves such rows out");
    }
    kf_bad_row(reader, row, &why);
}

/* Where nothing has shown which mark the column uses, a number that can be read only one way is read that way. */
static bool is_ambiguous(const kf_place *place, kf_text text, kf_number *number, kf_number_verdict *verdict) {
    char other = place->decimal_mark == '.' ? ',' : '.';
    if (*verdict == KF_NUMBER_OTHER_MARK) {
        *verdict = kf_parse_number(text, other, number);
        return false;
    }
    kf_number unused;
    return *verdict == KF_NUMBER_OK && memchr(text.data, other, text.size - number->unit.size) &&
           kf_parse_number(text, other, &unused) == KF_NUMBER_OK;
}

static void parse_cell(kf_reader *reader, size_t field, size_t row) {
    const kf_place *place = &reader->layout->places[field];
    kf_column *column = &reader->batch.columns[field];
    kf_text text = kf_plan_clean(reader->plan, raw_number(reader, field, row), reader->scratch);
    kf_number number;
    kf_number_verdict verdict = kf_is_listed_missing(reader->plan, text)
                                    ? KF_NUMBER_MISSING
                                    : kf_parse_number(text, place->decimal_mark, &number);
    if (!place->mark_is_proven && is_ambiguous(place, text, &number, &verdict)) {
        kf_error why;
        kf_describe_cell(reader, field, text, "may have a decimal mark or a thousands separator", &why);
        kf_hint(&why, "say which with --decimal-mark . or --decimal-mark ,");
        kf_stop_at_row(reader, row, &why);
    } else if (verdict == KF_NUMBER_OK && has_right_unit(reader, field, &number)) {
        kf_numbers_set(column, reader->batch.count, row, &number.value);
        return;
    } else if (!kf_drop_if_not_a_row(reader, row) && verdict != KF_NUMBER_MISSING) {
        refuse_number(reader, field, row, text, verdict);
    }
    kf_numbers_set_missing(column, row);
}

/* The next row from `row` on that holds this value, or the count. */
static size_t find_value(const kf_batch *batch, const kf_column *column, size_t row, kf_decimal value,
                         kf_bounds bounds) {
    int64_t narrow;
    size_t count = batch->count;
    if (column->is_wide) {
        while (row < count && kf_decimal_order(&column->wide[row], &value))
            row++;
        return row;
    }
    if (!kf_to_narrow(value, column->exponent, &narrow) || narrow < bounds.least || narrow > bounds.most)
        return count;
    while (row < count && column->values[row] != narrow)
        row++;
    return row;
}

typedef struct {
    kf_bounds narrow;
    kf_decimal least, most;
} value_range;

/* Of the numbers and zero. */
static value_range find_range(const kf_reader *reader, const kf_column *column) {
    value_range found = {};
    if (!column->is_wide) {
        found.narrow = reader->kernels->bounds(column->values, reader->batch.count);
        found.least = (kf_decimal){found.narrow.least, column->exponent};
        found.most = (kf_decimal){found.narrow.most, column->exponent};
    }
    for (size_t row = 0; column->is_wide && row < reader->batch.count; row++) {
        kf_decimal *bound = column->wide[row].digits < 0 ? &found.least : &found.most;
        if (kf_compare_scaled(&column->wide[row], bound) == (column->wide[row].digits < 0 ? -1 : 1))
            *bound = column->wide[row];
    }
    return found;
}

static bool may_hold(const value_range *range, const kf_decimal *value) {
    return kf_decimal_order(value, &range->least) >= 0 && kf_decimal_order(value, &range->most) <= 0;
}

static void remove_listed(kf_reader *reader, kf_column *column, value_range *range) {
    bool changed = false;
    for (size_t i = 0; i < reader->plan->missing_number_count; i++) {
        kf_decimal marker = reader->plan->missing_numbers[i];
        if (!may_hold(range, &marker))
            continue;
        for (size_t row = 0;
             (row = find_value(&reader->batch, column, row, marker, range->narrow)) < reader->batch.count;
             changed = true)
            kf_numbers_set_missing(column, row++);
    }
    if (changed)
        *range = find_range(reader, column);
}

/* A suspect that is not its column's largest value is harmless, so only a batch's largest needs a look. */
static void watch_markers_in(kf_reader *reader, size_t field, const value_range *range) {
    const kf_batch *batch = &reader->batch;
    const kf_column *column = &batch->columns[field];
    for (size_t i = 0; i < KF_SURE_MARKERS; i++) {
        kf_decimal marker = kf_sure_markers[i];
        size_t row = may_hold(range, &marker) ? find_value(batch, column, 0, marker, range->narrow) : batch->count;
        kf_error why;
        if (row < batch->count && !kf_marker_refuse(marker, reader->plan->fields[field].name, &why))
            kf_stop_at_row(reader, row, &why);
    }
    kf_marker_evidence seen = {.other = range->most};
    size_t first =
        kf_marker_is_suspect(range->most) ? find_value(batch, column, 0, range->most, range->narrow) : batch->count;
    if (first < batch->count) {
        seen = (kf_marker_evidence){
            range->most, {}, kf_batch_position(batch, first), kf_reader_line(reader, first), batch->chunk->source};
        for (size_t row = 0; row < batch->count; row++) {
            kf_decimal value = kf_column_number(column, row);
            if (kf_decimal_order(&value, &seen.other) > 0 && kf_decimal_order(&value, &seen.suspect))
                seen.other = value;
        }
    }
    kf_marker_evidence_merge(&reader->evidence[field], &seen);
}

static bool scale_narrow(kf_column *column, size_t count, kf_decimal scale) {
    int shift = KF_MIN(scale.exponent, 0);
    int64_t factor, magnitude;
    if (column->is_wide || column->exponent + shift < -KF_SUM_PLACES || !kf_to_narrow(scale, shift, &factor) ||
        ckd_mul(&magnitude, column->magnitude, factor < 0 ? -factor : factor) || magnitude >= KF_NARROW_LIMIT)
        return false;
    for (size_t row = 0; factor != 1 && row < count; row++)
        column->values[row] *= factor;
    column->exponent += shift;
    column->magnitude = magnitude;
    return true;
}

static void apply_scale(kf_reader *reader, size_t field) {
    kf_column *column = &reader->batch.columns[field];
    kf_decimal scale = reader->plan->scale;
    if ((scale.digits == 1 && scale.exponent == 0) || scale_narrow(column, reader->batch.count, scale))
        return;
    kf_numbers_widen(column, reader->batch.count);
    for (size_t row = 0; row < reader->batch.count; row++)
        if (!kf_decimal_multiply(column->wide[row], scale, &column->wide[row]))
            refuse_number(reader, field, row, raw_number(reader, field, row), KF_NUMBER_RANGE);
}

void kf_read_numbers(kf_reader *reader, size_t field, bool watch_markers) {
    kf_batch *batch = &reader->batch;
    kf_column *column = &batch->columns[field];
    kf_number_form *form = &reader->forms[field];
    kf_numbers_start(column, batch->capacity);
    if (!batch->count)
        return;
    kf_find_cells(reader, field);
    learn_form(reader, field);
    skip_prefixes(batch, column, form);
    hide_markers_with_units(batch, column);
    form->shape.places = column->places;
    kf_cells cells = {batch->text, column->spans, batch->count};
    size_t declined = reader->kernels->numbers(&cells, &form->shape, column->values, reader->rows);
    for (size_t i = 0; i < declined && reader->rows[i] < batch->count; i++)
        parse_cell(reader, field, reader->rows[i]);

    value_range range = find_range(reader, column);
    remove_listed(reader, column, &range);
    column->magnitude = KF_MAX(range.narrow.most, -range.narrow.least);
    if (watch_markers && !reader->plan->markers_are_numbers)
        watch_markers_in(reader, field, &range);
    if (reader->plan->fields[field].is_value)
        apply_scale(reader, field);
}
