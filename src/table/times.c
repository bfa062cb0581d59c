/* A column of times. The general parser reads one row and shows its shape; the kernel then takes all rows of that
 * shape. This repeats on the rest while it pays, so unpadded dates, names of months and AM or PM, which make a few
 * shapes, are quick too. */
#include "table/stages.h"
#include "table/totals.h"

enum { UNPICKED = 0x80, FEWEST_ROWS = 8, MOST_SHAPES = 32 };

/* A shorter marker, such as 0, may also be an hour or a day. It counts only in a time that cannot be read. */
enum { SURE_MARKER_SIZE = 3 };

/* A row that the general parser has read. */
typedef struct {
    kf_stamp stamp;
    kf_text cells[KF_MAX_TIME_COLUMNS];
} sample;

static void describe(const kf_reader *reader, size_t field, size_t row, const char *problem, kf_error *why) {
    kf_text text = kf_text_trim(kf_column_raw(&reader->batch.columns[field], reader->batch.text, row));
    kf_describe_cell(reader, field, text, problem, why);
}

static void refuse_time(kf_reader *reader, size_t field, size_t row, kf_time_verdict verdict) {
    kf_error why;
    if (verdict == KF_TIME_AMBIGUOUS) {
        describe(reader, field, row, "may have the day or the month first", &why);
        kf_hint(&why, "say which with --date-order dmy or --date-order mdy");
        kf_stop_at_row(reader, row, &why);
        return;
    }
    bool has_order =
        reader->layout->places[field].time.order != KF_ORDER_UNKNOWN && !reader->plan->fields[field].is_only_checked;
    describe(reader, field, row, verdict == KF_TIME_IMPOSSIBLE ? "is not a date or time that exists" : "is not a time",
             &why);
    kf_hint(&why, "%s--skip-bad leaves such rows out",
            verdict == KF_TIME_INVALID ? "--time-format describes another spelling; "
            : has_order                ? "--date-order says whether the day or the month is first; "
                                       : "");
    kf_bad_row(reader, row, &why);
}

/* Why a wall time with this stamp's zone cannot be put on the job's clock, or null. */
static const char *to_instant(const kf_plan *plan, const kf_stamp *stamp, int64_t *seconds) {
    if (stamp->zone == KF_ZONE_OFFSET) {
        *seconds -= stamp->offset;
        return plan->clock.zone ? nullptr : "has a zone, but the first rows have none";
    }
    if (!plan->input_zone && stamp->zone == KF_ZONE_NAME)
        return "has a zone abbreviation, which does not tell its offset";
    if (!plan->input_zone)
        return plan->clock.zone ? "has no zone, but other rows have one" : nullptr;
    if (stamp->zone == KF_ZONE_NAME)
        return kf_zone_to_named_instant(plan->input_zone, *seconds, stamp->zone_name, seconds)
                   ? nullptr
                   : "is not a time in that zone";
    if (!stamp->has_clock) { /* a date is its day's first instant, also where the clocks skip midnight */
        int64_t midnight = *seconds;
        *seconds = kf_zone_reach(plan->input_zone, midnight);
        return *seconds + kf_zone_find(plan->input_zone, *seconds).offset < midnight + KF_DAY
                   ? nullptr
                   : "does not exist in that zone: the clocks skipped it";
    }
    return kf_zone_to_instant(plan->input_zone, *seconds, seconds)
               ? nullptr
               : "does not exist in that zone: the clocks skipped it";
}

/* Stores a row's wall time as the job counts it. */
static bool settle(kf_reader *reader, size_t field, size_t row, const kf_stamp *stamp, kf_time wall) {
    const kf_plan *plan = reader->plan;
    kf_column *column = &reader->batch.columns[field];
    const char *problem = to_instant(plan, stamp, &wall.seconds);
    column->values[row] = wall.seconds;
    column->nanos[row] = wall.nanos;
    column->has_nanos |= wall.nanos != 0;
    bool needs_tz = plan->offsets_must_be_zero && stamp->zone == KF_ZONE_OFFSET && stamp->offset;
    if (KF_LIKELY(!problem && !needs_tz) || field != plan->time)
        return true;
    kf_error why;
    describe(reader, field, row, problem ? problem : "is not in UTC, so it is not clear where a day starts", &why);
    if (problem && plan->input_zone) {
        kf_hint(&why, "check --input-tz; --skip-bad leaves such rows out");
        kf_bad_row(reader, row, &why);
    } else {
        kf_hint(&why, problem ? "--input-tz names the zone of times written without an offset"
                              : "--tz names the zone to cut periods in, such as --tz Europe/Paris or --tz UTC");
        why.status = problem ? KF_FAILED : KF_WRONG_CALL;
        kf_stop_at_row(reader, row, &why);
    }
    return false;
}

static bool parse_cell(kf_reader *reader, size_t field, size_t row, sample *read) {
    const kf_place *place = &reader->layout->places[field];
    bool has_marker = false, has_sure_marker = false;
    for (size_t i = 0; i < place->count; i++) {
        kf_text raw = kf_raw_cell(reader, row, place->columns[i], place->columns[i]);
        read->cells[i] = kf_plan_clean(reader->plan, raw, &reader->scratch[i]);
        bool is_marker = kf_is_listed_missing(reader->plan, read->cells[i]);
        has_marker |= is_marker;
        has_sure_marker |= is_marker && read->cells[i].size >= SURE_MARKER_SIZE;
    }
    kf_time_verdict verdict = kf_parse_time(read->cells, place->count, &place->time, &read->stamp);
    if (has_sure_marker || (has_marker && verdict != KF_TIME_OK))
        verdict = KF_TIME_MISSING;
    if (verdict == KF_TIME_IMPOSSIBLE && reader->plan->fields[field].is_only_checked) {
        kf_time_style swapped = place->time;
        swapped.order = swapped.order == KF_DAY_FIRST ? KF_MONTH_FIRST : KF_DAY_FIRST;
        verdict = kf_parse_time(read->cells, place->count, &swapped, &read->stamp);
    }
    if (verdict == KF_TIME_OK)
        return settle(reader, field, row, &read->stamp, read->stamp.wall);
    reader->batch.columns[field].values[row] = KF_NO_TIME;
    if (kf_drop_if_not_a_row(reader, row))
        return false;
    if (verdict != KF_TIME_MISSING)
        refuse_time(reader, field, row, verdict);
    else if (reader->keeping != KF_KEEP_ALL_ROWS &&
             ((field == reader->plan->time && reader->plan->time_is_needed) ||
              (reader->plan->fields[field].shows_totals && kf_is_total(reader, field, row))))
        kf_drop_rows(reader, &(uint16_t){(uint16_t)row}, 1, &reader->counters.missing);
    return false;
}

/* Everything but the digits of the date, the clock and the fraction must stay as it is in `raw`, an offset too. */
static bool learn_shape(kf_text raw, const kf_stamp *stamp, kf_time_shape *shape) {
    if (!stamp->is_plain || stamp->zone == KF_ZONE_NAME || raw.size > KF_SHAPE_SIZE)
        return false;
    *shape = (kf_time_shape){.month = stamp->pieces[KF_MONTH].size ? 0 : stamp->month,
                             .day = !stamp->pieces[KF_DAY_OF_MONTH].size,
                             .has_half = stamp->half,
                             .half_start = stamp->half == KF_AFTER_NOON ? KF_DAY / 2 : 0,
                             .size = (uint32_t)raw.size};
    memcpy(shape->lowest, raw.data, raw.size);
    memset(shape->range + raw.size, 0xff, KF_SHAPE_SIZE - raw.size);
    memset(shape->picks, UNPICKED, sizeof shape->picks);
    for (size_t piece = KF_YEAR; piece <= KF_FRACTION; piece++) {
        kf_text digits = stamp->pieces[piece];
        size_t offset = (uintptr_t)digits.data - (uintptr_t)raw.data, last_slot = 3 + 2 * piece;
        if (digits.size && (offset >= raw.size || digits.size > (piece == KF_YEAR       ? 4U
                                                                 : piece == KF_FRACTION ? 9U
                                                                                        : 2U)))
            return false;
        for (size_t i = 0, at = offset; i < digits.size; i++, at++) {
            shape->lowest[at] = '0';
            shape->range[at] = 9;
            if (piece != KF_FRACTION)
                shape->picks[at / 16][last_slot + 1 - digits.size + i] = at % 16;
        }
    }
    return true;
}

static uint32_t read_nanos(const char *digits, size_t size) {
    uint32_t nanos = 0;
    for (size_t i = 0; i < size; i++)
        nanos = nanos * 10 + (uint32_t)(digits[i] - '0');
    return nanos * (uint32_t)kf_powers_of_ten[9 - size];
}

/* The wall times around a settled one that surely have its offset: clocks never shift by more than a day. */
static kf_zone_span steady_walls(const kf_plan *plan, const kf_stamp *stamp) {
    if (stamp->zone == KF_ZONE_OFFSET)
        return (kf_zone_span){-KF_NO_TIME, KF_NO_TIME, stamp->offset};
    kf_zone_span span = kf_zone_find(plan->input_zone, stamp->wall.seconds);
    if (!kf_zone_shifts(plan->input_zone))
        return (kf_zone_span){-KF_NO_TIME, KF_NO_TIME, span.offset};
    return (kf_zone_span){KF_MAX(span.start, -KF_NO_TIME) + 2 * KF_DAY, KF_MIN(span.end, KF_NO_TIME) - 2 * KF_DAY,
                          span.offset};
}

/* Hides from the kernel any marker, such as 1900-01-01, that could stand in place of one of the model's cells. Returns
 * whether there is such a marker. */
static bool hide_markers(const kf_reader *reader, size_t field, const sample *model, kf_text raw, kf_extent *spans,
                         size_t count) {
    const kf_plan *plan = reader->plan;
    bool is_found = false;
    for (const kf_text *cell = model->cells; cell < model->cells + reader->layout->places[field].count; cell++)
        for (size_t i = 0; i < plan->missing_word_count; i++) {
            size_t offset = (uintptr_t)cell->data - (uintptr_t)raw.data;
            if (plan->missing_words[i].size != cell->size || cell->size < SURE_MARKER_SIZE || offset >= raw.size)
                continue;
            kf_hide_marker(reader->batch.text, spans, count, offset, plan->missing_words[i]);
            is_found = true;
        }
    return is_found;
}

/* Runs the kernel on the listed rows, of which `model` is the first; `is_all` says that they are the whole batch.
 * Leaves those that it declined listed, and counts them. */
static size_t take_alike(kf_reader *reader, size_t field, const sample *model, uint16_t *rows, size_t count,
                         bool is_all) {
    const kf_batch *batch = &reader->batch;
    const kf_stamp *stamp = &model->stamp;
    kf_column *column = &batch->columns[field];
    kf_text raw = kf_column_raw(column, batch->text, rows[0]), fraction = stamp->pieces[KF_FRACTION];
    kf_time_shape shape;
    if (!learn_shape(raw, stamp, &shape))
        return count;
    is_all = is_all && !hide_markers(reader, field, model, raw, column->spans, 0); /* hiding needs a copy */
    kf_column *from = is_all ? column : &reader->spare;
    if (!is_all) {
        for (size_t i = 0; i < count; i++)
            from->spans[i] = column->spans[rows[i]];
        (void)hide_markers(reader, field, model, raw, from->spans, count);
    }
    uint16_t *declined = reader->more_rows;
    size_t left = reader->kernels->times(&(kf_cells){batch->text, from->spans, count}, &shape, from->values, declined);
    kf_zone_span steady = steady_walls(reader->plan, stamp);
    declined[left] = (uint16_t)count;
    bool is_done = is_all && !fraction.size && !steady.offset && steady.end == KF_NO_TIME;
    for (size_t i = 0, next = 0; !is_done && i < count; i++) {
        bool is_declined = i == declined[next];
        int64_t wall = from->values[i];
        next += is_declined;
        column->values[rows[i]] = wall - steady.offset;
        if (fraction.size && !is_declined)
            column->nanos[rows[i]] =
                read_nanos(batch->text + from->spans[i].start + (fraction.data - raw.data), fraction.size);
        if ((wall < steady.start || wall >= steady.end) && !is_declined)
            settle(reader, field, rows[i], stamp, (kf_time){wall, column->nanos[rows[i]]});
    }
    column->has_nanos |= fraction.size > 0;
    for (size_t i = 0; i < left; i++)
        rows[i] = rows[declined[i]];
    return left;
}

void kf_read_times(kf_reader *reader, size_t field) {
    kf_batch *batch = &reader->batch;
    kf_column *column = &batch->columns[field];
    if (column->has_nanos)
        memset(column->nanos, 0, batch->capacity * sizeof *column->nanos);
    column->has_nanos = false;
    if (!reader->layout->places[field].count)
        return;
    kf_find_cells(reader, field);
    if (reader->plan->fields[field].is_only_for_totals) {
        for (size_t row = 0; (row = kf_find_total(reader, field, row)) < batch->count; row++)
            (void)parse_cell(reader, field, row, &(sample){});
        return;
    }

    uint16_t *rows = reader->rows;
    size_t count = batch->count, misses = 0;
    for (uint16_t row = 0, end = (uint16_t)count; row < end; row++)
        rows[row] = row;
    sample read = {};
    for (size_t round = 0; count && rows[0] < batch->count; round++) {
        size_t row = rows[0];
        if (parse_cell(reader, field, row, &read) && misses < 2 && count > 1) {
            kf_time settled = kf_column_time(column, row);
            size_t left = kf_is_epoch(reader->layout->places[field].time.form)
                              ? kf_take_epochs(reader, field, read.cells[0], rows, count)
                              : take_alike(reader, field, &read, rows, count, round == 0);
            misses += count - left < KF_MAX(FEWEST_ROWS, count / MOST_SHAPES);
            count = left;
            column->values[row] = settled.seconds;
        }
        if (count && rows[0] == row)
            rows++, count--;
    }
}
