/* A batch: up to about four thousand rows, as one column for each field of the plan. Rows are in input order. */
#ifndef KF_TABLE_BATCH_H
#define KF_TABLE_BATCH_H

#include "input/chunks.h"
#include "table/plan.h"
#include "table/split.h"
#include "types/decimal.h"

enum { KF_BATCH_ROWS = 4096 };

/* A narrow number is smaller than this, so that a batch's sum fits 64 bits with room to spare. */
constexpr int64_t KF_NARROW_LIMIT = 1'000'000'000'000'000;

typedef struct {
    kf_extent *spans; /* of each cell in the batch's text, with its quotes and padding */

    /* Narrow numbers, which are values * 10^exponent; the seconds of times; or the numbers of an @ column. */
    int64_t *values;
    uint32_t *nanos; /* of times */
    bool has_nanos;  /* may be other than zero */

    /* Numbers are narrow unless one of the batch does not fit. A missing one is zero. */
    bool is_wide;
    kf_decimal *wide;
    int exponent;      /* from -18 to 0 */
    int64_t magnitude; /* no narrow number is larger, either way */
    uint8_t *missing;
    bool has_missing;
    unsigned places; /* the most that a narrow number has had so far */
} kf_column;

typedef struct {
    const kf_plan *plan;
    size_t count, capacity;
    kf_column *columns;
    const char *text;

    /* Row r lies between the bytes at ends[first[r]] and ends[first[r] + width]. */
    const uint32_t *ends;
    uint32_t *first;
    size_t width;

    const kf_chunk *chunk; /* where the rows were read */

    /* In place of `chunk`, for rows that have been put in time order. */
    const uint64_t *positions;
    const kf_column *encoded_keys;
    const int64_t *periods;     /* if they are not simply those of a grid */
    const kf_int128 *durations; /* if set, these are not readings but nanoseconds for which values held */

    kf_arena arena;
} kf_batch;

bool kf_batch_init(kf_batch *batch, const kf_plan *plan, kf_error *error);
void kf_batch_release(kf_batch *batch);
/* The rows that a batch for this plan holds, and what it takes, at most. */
size_t kf_batch_capacity(const kf_plan *plan);
size_t kf_batch_memory(const kf_plan *plan);
/* An array with an element for each row that the batch can hold. */
#define KF_BATCH_ARRAY(batch, arena, type, error) KF_ARENA_NEW(arena, type, (batch)->capacity + KF_LANES, error)

static inline uint32_t kf_batch_row_start(const kf_batch *batch, size_t row) {
    return batch->ends[batch->first[row]] + 1;
}

static inline uint64_t kf_batch_position(const kf_batch *batch, size_t row) {
    return batch->chunk ? batch->chunk->position + kf_batch_row_start(batch, row) : batch->positions[row];
}

/* Without its line end. */
static inline kf_text kf_batch_line(const kf_batch *batch, size_t row) {
    const char *start = batch->text + kf_batch_row_start(batch, row);
    kf_text line = kf_text_between(start, batch->text + batch->ends[batch->first[row] + batch->width]);
    while (KF_UNLIKELY(line.size && line.data[line.size - 1] == '\r'))
        line.size--;
    return line;
}

static inline kf_text kf_column_raw(const kf_column *column, const char *text, size_t row) {
    return kf_text_between(text + column->spans[row].start, text + column->spans[row].end);
}

/* Bytes `start` to `end` of a fixed-width line, as far as it has them. */
static inline kf_text kf_cut_line(kf_text line, size_t start, size_t end) {
    end = KF_MIN(end, line.size);
    return kf_text_between(line.data + KF_MIN(start, end), line.data + end);
}

/* Without padding and quotes. It lasts until `scratch` is next used. */
static inline kf_text kf_plan_clean(const kf_plan *plan, kf_text raw, kf_buffer *scratch) {
    raw = kf_text_trim(raw);
    if (!raw.size || raw.data[0] != '"' || plan->cuts)
        return raw;
    char *room = kf_buffer_room(scratch, raw.size);
    return room ? kf_field_clean(raw, room) : raw;
}

/* The text of a text field or an @ column. Check `scratch` afterwards. */
kf_text kf_batch_text(const kf_batch *batch, size_t field, size_t row, kf_buffer *scratch);
/* Fails, with a hint at --encoding, unless the text is UTF-8. */
bool kf_check_utf8(kf_text text, const char *column, kf_error *error);

static inline kf_decimal kf_column_number(const kf_column *column, size_t row) {
    return column->is_wide ? column->wide[row] : (kf_decimal){column->values[row], column->exponent};
}

static inline kf_time kf_column_time(const kf_column *column, size_t row) {
    return (kf_time){column->values[row], column->nanos[row]};
}

static inline bool kf_batch_has_value(const kf_batch *batch, size_t row) {
    for (size_t i = 0; i < batch->plan->values.count; i++)
        if (!batch->columns[batch->plan->values.items[i].field].missing[row])
            return true;
    return false;
}

/* Filling a number column: start, set rows below `count` (the others must hold a narrow number), and finish. */
void kf_numbers_start(kf_column *column, size_t capacity);
void kf_numbers_set(kf_column *column, size_t count, size_t row, const kf_decimal *value);
void kf_numbers_set_missing(kf_column *column, size_t row);
void kf_numbers_widen(kf_column *column, size_t count);
/* The value as a narrow number with this exponent, if it can be one. */
bool kf_to_narrow(kf_decimal value, int exponent, int64_t *narrow);

/* Moves the rows that are kept to the front. */
void kf_column_compact(kf_column *column, kf_kind kind, const uint16_t *kept, size_t count);

#endif
