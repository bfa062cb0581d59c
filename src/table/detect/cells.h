/* One row's cells, trimmed and unquoted, and what each of them looks like. */
#ifndef KF_TABLE_DETECT_CELLS_H
#define KF_TABLE_DETECT_CELLS_H

#include "table/detect/rules.h"

/* The kinds from KF_LOOKS_NUMBER on are *typed*: they are what tells a row from a title or a header. */
typedef enum {
    KF_LOOKS_MISSING,
    KF_LOOKS_TEXT,
    KF_LOOKS_NUMBER,
    KF_LOOKS_DATE, /* with a time of day or without */
    KF_LOOKS_CLOCK,
    KF_LOOKS
} kf_look;

/* Start from {}. The items last until the next row is read. */
typedef struct {
    const kf_rules *rules;
    kf_text *items;
    size_t count;
    kf_buffer item_store, scratch;
} kf_cell_row;

/* Makes room for any row of up to `size` bytes, so that reading one cannot fail. */
bool kf_cell_row_reserve(kf_cell_row *cells, const kf_rules *rules, size_t size, kf_error *error);
/* Keeps the first KF_MAX_COLUMNS. */
void kf_cell_row_read(kf_cell_row *cells, kf_text row, kf_dialect dialect);
void kf_cell_row_release(kf_cell_row *cells);

/* Sets `unit`, which is empty unless the cell is a number that has one. */
kf_look kf_cell_classify(const kf_rules *rules, kf_text cell, kf_text *unit);
bool kf_cell_has_digit(kf_text cell);
/* `°C`, `km/h`, `[mm]`, `hPa`: what stands in a row or a column of units. */
bool kf_cell_is_unit(kf_text cell);
/* Equal to one of the words between spaces, but for case. */
bool kf_cell_is_one_of(kf_text cell, const char *words);

#endif
