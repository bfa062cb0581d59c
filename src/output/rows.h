/* Result rows as bytes. Every worker formats its own rows, a cell at a time, in a style that the sink chose. */
#ifndef KF_OUTPUT_ROWS_H
#define KF_OUTPUT_ROWS_H

#include "base/buffer.h"

typedef enum {
    KF_CELL_KEY,
    KF_CELL_PERIOD, /* a period's label, or a session's start */
    KF_CELL_RANK,
    KF_CELL_TIME,
    KF_CELL_NUMBER,
    KF_CELL_TEXT,
} kf_cell_kind;

typedef struct {
    const char *name;
    kf_cell_kind kind;
    /* For plots, on numbers; otherwise null. The statistic is null for a reading. */
    const char *statistic, *measure, *unit;
} kf_result_column;

/* What stands around one column's cells. Each text is followed by KF_SLACK. */
typedef struct {
    kf_text before;       /* any cell, such as `,` or `,"mean":` */
    kf_text before_plain; /* `before`, and the quote of a JSON string */
    kf_text after_plain;
    kf_text empty;
} kf_cell_style;

typedef struct {
    const kf_cell_style *cells;
    kf_text row_end;
    size_t widest;                                  /* the most bytes that stand around any cell */
    void (*add_text)(kf_buffer *out, kf_text text); /* escapes or quotes */
} kf_row_style;

typedef struct {
    kf_buffer bytes;
    const kf_row_style *style;
    size_t column; /* of the next cell */
    uint64_t count;
} kf_rows;

/* A number, time or label, which needs no escaping: write up to `most` bytes at the result, unless that is null, and
 * call kf_rows_end_plain. */
static inline char *kf_rows_begin_plain(kf_rows *rows, size_t most) {
    kf_text before = rows->style->cells[rows->column].before_plain;
    char *out = kf_buffer_room(&rows->bytes, most + rows->style->widest);
    return out ? kf_put_brief(out, before) : nullptr;
}

static inline void kf_rows_end_plain(kf_rows *rows, char *end) {
    kf_text after = rows->style->cells[rows->column++].after_plain;
    kf_buffer_end_at(&rows->bytes, kf_put_brief(end, after));
}

static inline void kf_rows_add_empty(kf_rows *rows) {
    const kf_cell_style *cell = &rows->style->cells[rows->column++];
    kf_buffer_add_text(&rows->bytes, cell->before);
    kf_buffer_add_text(&rows->bytes, cell->empty);
}

/* A user's text, in a column of any kind. */
static inline void kf_rows_add_text(kf_rows *rows, kf_text text) {
    kf_buffer_add_text(&rows->bytes, rows->style->cells[rows->column++].before);
    rows->style->add_text(&rows->bytes, text);
}

static inline void kf_rows_end_row(kf_rows *rows) {
    kf_text end = rows->style->row_end;
    char *out = kf_buffer_room(&rows->bytes, end.size);
    if (out)
        kf_buffer_end_at(&rows->bytes, kf_put_brief(out, end));
    rows->column = 0;
    rows->count++;
}

#endif
