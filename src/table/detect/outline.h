/* What the start of a file looks like under one dialect: its lines, how wide its rows are, what its columns hold, and
 * which line is the header. */
#ifndef KF_TABLE_DETECT_OUTLINE_H
#define KF_TABLE_DETECT_OUTLINE_H

#include "table/detect/cells.h"

constexpr size_t KF_NO_LINE = SIZE_MAX;

/* Blank lines are not listed. */
typedef struct {
    kf_text text;
    const char *next;
    uint64_t above, through; /* lines of the sample that end before it, and with it */
    size_t fields;           /* 0 if it is unclosed or too long */
    bool follows_gap, is_comment, is_unclosed;
    bool is_formats; /* `5s 20d 14n`, below the header of an RDB table */
} kf_line;

typedef struct {
    kf_look kind;
    /* How many columns, from this one on, make one time, or a number and its unit. 0 for those that follow. */
    uint32_t span;
    uint32_t counts[KF_LOOKS], with_unit;
    bool has_own_clock; /* a date of it leaves no room for a time of day in the next column */
} kf_profile;

/* Start from {}. It can be used again, and keeps its buffers. */
typedef struct {
    kf_dialect dialect;
    kf_cell_row *cells;
    kf_line *lines;
    size_t count;
    bool is_whole; /* the lines reach the end of the file */
    kf_profile *columns;
    size_t width;
    size_t header;   /* or KF_NO_LINE */
    size_t first;    /* the lines before this one are not rows */
    bool is_at_odds; /* the header has a width that no row has */
    kf_buffer line_store, column_store;
} kf_outline;

typedef struct {
    kf_text text;
    bool is_complete;
    size_t most_lines; /* besides comments */
    bool is_one_column;
} kf_excerpt;

bool kf_outline_draw(kf_outline *outline, kf_excerpt excerpt, kf_dialect dialect, kf_cell_row *cells, kf_error *error);
void kf_outline_release(kf_outline *outline);

/* Of the right width, and not a comment, a line of formats or the header again. */
bool kf_outline_is_row(const kf_outline *outline, size_t line);
/* Reads a line into the cells, a comment without its #. */
const kf_cell_row *kf_outline_read(const kf_outline *outline, size_t line);
/* Whether any of its cells is typed. */
bool kf_outline_is_typed(const kf_outline *outline, size_t line);

/* In profile.c: sets the columns from `most` rows, starting at line `from`, and from later ones where those are all
 * missing if `looks_further`. */
void kf_outline_profile(kf_outline *outline, size_t from, size_t most, bool looks_further);
/* How many columns there are if each span counts once. */
size_t kf_outline_spans(const kf_outline *outline);
bool kf_outline_has_kind(const kf_outline *outline, kf_look kind);
/* A column of numbers or of dates. */
bool kf_outline_has_types(const kf_outline *outline);

/* In header.c: sets `header` and `first`. */
void kf_outline_find_header(kf_outline *outline);
/* R's write.table puts no name above its row numbers: `"date" "temp"`, then `"1" 2016-05-14 21`. */
bool kf_outline_lacks_first_name(const kf_outline *outline, size_t line);

#endif
