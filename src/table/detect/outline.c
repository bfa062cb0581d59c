#include "table/detect/outline.h"

#include "base/limits.h"
#include "table/split.h"

#include <stdlib.h>

enum { MOST_LISTED = 1 << 15, JUDGED_ROWS = 8, TYPED_VOTE = 16 };

static bool has_typed_cell(const kf_cell_row *cells) {
    kf_text unit;
    for (size_t i = 0; i < cells->count; i++)
        if (kf_cell_classify(cells->rules, cells->items[i], &unit) >= KF_LOOKS_NUMBER)
            return true;
    return false;
}

const kf_cell_row *kf_outline_read(const kf_outline *outline, size_t line) {
    kf_text text = outline->lines[line].text;
    while (outline->lines[line].is_comment && !outline->cells->rules->cut_count && text.size && text.data[0] == '#')
        text.data++, text.size--;
    kf_cell_row_read(outline->cells, text, outline->dialect);
    return outline->cells;
}

bool kf_outline_is_typed(const kf_outline *outline, size_t line) {
    return has_typed_cell(kf_outline_read(outline, line));
}

bool kf_outline_is_row(const kf_outline *outline, size_t line) {
    const kf_line *row = &outline->lines[line];
    return row->fields && row->fields == outline->width && !row->is_comment && !row->is_formats &&
           (outline->header == KF_NO_LINE || !kf_text_equal(row->text, outline->lines[outline->header].text));
}

/* `#ff0000,5` is a row whose key starts with #. */
static bool is_comment(const kf_outline *outline, kf_text text) {
    if (text.data[0] != '#')
        return false;
    if (text.size == 1 || text.data[1] == ' ' || text.data[1] == '#')
        return true;
    kf_cell_row_read(outline->cells, text, outline->dialect);
    return !has_typed_cell(outline->cells);
}

/* False if the excerpt ends inside it. A quote that never closes spoils one line only, so that those after it still
 * show what the file is like. */
static bool take_row(kf_text *rest, bool is_complete, kf_dialect dialect, kf_row *row) {
    kf_text start = *rest;
    *row = kf_split_row(rest, dialect, nullptr, 0);
    bool is_too_long = row->text.size > KF_MAX_ROW;
    if (!row->has_end && !is_complete && !is_too_long)
        return false;
    if (row->unclosed || is_too_long) {
        bool is_unclosed = row->unclosed || row->lines > 1;
        *rest = start;
        *row = kf_split_row(rest, (kf_dialect){'\0', dialect.line_end}, nullptr, 0);
        row->unclosed = is_unclosed && row->text.size <= KF_MAX_ROW;
        row->fields = 0;
    }
    return true;
}

static bool list_lines(kf_outline *outline, kf_excerpt excerpt, kf_error *error) {
    size_t cut_count = outline->cells->rules->cut_count, counted = 0;
    kf_text rest = excerpt.text;
    kf_line line = {};
    kf_row row;
    outline->line_store.size = outline->count = 0;
    while (rest.size && counted < excerpt.most_lines && outline->count < MOST_LISTED &&
           take_row(&rest, excerpt.is_complete, outline->dialect, &row)) {
        line.above = line.through;
        line.through += row.lines;
        if (row.text.size <= KF_MAX_ROW && kf_row_is_blank(row.text, outline->dialect)) {
            line.follows_gap = true;
            continue;
        }
        line.text = row.text, line.next = rest.data, line.is_unclosed = row.unclosed;
        line.fields = row.fields && cut_count ? cut_count : row.fields;
        line.is_comment = row.fields && is_comment(outline, row.text);
        kf_buffer_add(&outline->line_store, &line, sizeof line);
        outline->count++;
        counted += !line.is_comment;
        line.follows_gap = false;
    }
    outline->lines = (kf_line *)outline->line_store.data;
    outline->is_whole = excerpt.is_complete && !rest.size;
    return kf_buffer_check(&outline->line_store, error);
}

/* A width, then s, d or n for string, date or number. */
static bool is_column_format(kf_text cell) {
    uint64_t width = 0;
    return cell.size > 1 && kf_text_to_count((kf_text){cell.data, cell.size - 1}, KF_MAX_ROW, &width) &&
           kf_cell_is_one_of((kf_text){cell.data + cell.size - 1, 1}, "s d n");
}

static bool has_unit(const kf_cell_row *cells) {
    kf_text unit = {};
    for (size_t i = 0; i < cells->count && !unit.size; i++)
        (void)kf_cell_classify(cells->rules, cells->items[i], &unit);
    return unit.size > 0;
}

/* Formats look like numbers with units, so they are set aside before any column is judged. They are the second line
 * that is not a comment, and unlike durations they have no number above them and no unit below. */
static void mark_formats(kf_outline *outline) {
    enum { FEWEST_COLUMNS = 3 };
    size_t line = 1;
    while (line < outline->count && outline->lines[line - 1].is_comment)
        line++;
    if (line >= outline->count || outline->lines[line].fields < FEWEST_COLUMNS)
        return;
    const kf_cell_row *cells = kf_outline_read(outline, line);
    for (size_t i = 0; i < cells->count; i++)
        if (!is_column_format(cells->items[i]))
            return;
    outline->lines[line].is_formats = outline->lines[line - 1].fields == outline->lines[line].fields &&
                                      !kf_outline_is_typed(outline, line - 1) &&
                                      (line + 1 == outline->count || !outline->lines[line + 1].fields ||
                                       !has_unit(kf_outline_read(outline, line + 1)));
}

typedef struct {
    size_t width, first, votes;
    bool has_names;
} ballot;

static int compare_ballots(const void *left, const void *right) {
    const ballot *a = left, *b = right;
    if (a->width != b->width)
        return a->width < b->width ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Of two tables that tie, the later is the real one if it has a header, as below a table of metadata. */
static bool outvotes(const ballot *a, const ballot *b) {
    if (a->votes != b->votes)
        return a->votes > b->votes;
    return a->first > b->first ? a->has_names : !b->has_names;
}

static size_t count_votes(const kf_outline *outline, ballot *ballots, size_t count) {
    qsort(ballots, count, sizeof *ballots, compare_ballots);
    ballot best = {};
    for (size_t start = 0, end = 0; start < count; start = end) {
        ballot total = ballots[start];
        for (; end < count && ballots[end].width == total.width; end++) {
            bool is_typed = kf_outline_is_typed(outline, ballots[end].first);
            total.votes += is_typed ? TYPED_VOTE : 1;
            total.has_names |= !is_typed;
        }
        if (outvotes(&total, &best))
            best = total;
    }
    return best.width;
}

/* The most common number of fields, among typed lines above all. */
static bool elect_width(kf_outline *outline, size_t least, kf_error *error) {
    ballot *ballots = KF_NEW(ballot, outline->count, error);
    if (!ballots)
        return false;
    size_t count = 0;
    bool are_alike = true;
    for (size_t i = 0; i < outline->count; i++)
        if (outline->lines[i].fields >= least && !outline->lines[i].is_comment) {
            ballots[count++] = (ballot){.width = outline->lines[i].fields, .first = i};
            are_alike &= outline->lines[i].fields == ballots[0].width;
        }
    outline->width = are_alike ? ballots[0].width : count_votes(outline, ballots, count);
    kf_free(ballots);
    return true;
}

static bool has_date(const kf_outline *outline, size_t line) {
    const kf_cell_row *cells = kf_outline_read(outline, line);
    kf_text unit;
    for (size_t i = 0; i < cells->count; i++)
        if (kf_cell_classify(cells->rules, cells->items[i], &unit) == KF_LOOKS_DATE)
            return true;
    return false;
}

/* The last rows are the least likely to be titles. In a short table, they start after the header and any prose. */
static size_t find_judged_rows(const kf_outline *outline) {
    size_t rows[JUDGED_ROWS], found = 0; /* backwards */
    for (size_t i = outline->count; i-- > 0 && found < JUDGED_ROWS;)
        if (kf_outline_is_row(outline, i))
            rows[found++] = i;
    for (size_t dropped = 0; found > 1 && !kf_outline_is_typed(outline, rows[found - 1]); dropped++, found--)
        if (dropped && !has_date(outline, rows[0]))
            break;
    return found ? rows[found - 1] : outline->count;
}

static bool find_table(kf_outline *outline, kf_error *error) {
    outline->header = KF_NO_LINE;
    outline->first = outline->count;
    if (!outline->width || outline->width > KF_MAX_COLUMNS)
        return true;
    outline->columns = (kf_profile *)kf_buffer_room(&outline->column_store, outline->width * sizeof(kf_profile));
    if (!outline->columns)
        return kf_out_of_memory(error);
    kf_outline_profile(outline, find_judged_rows(outline), JUDGED_ROWS, false);
    kf_outline_find_header(outline);
    return true;
}

static bool has_row_like_header(const kf_outline *outline) {
    for (size_t i = outline->first; i < outline->count; i++)
        if (outline->lines[i].fields == outline->lines[outline->header].fields && !outline->lines[i].is_comment &&
            kf_outline_is_typed(outline, i))
            return true;
    return false;
}

bool kf_outline_draw(kf_outline *outline, kf_excerpt excerpt, kf_dialect dialect, kf_cell_row *cells, kf_error *error) {
    outline->dialect = dialect;
    outline->cells = cells;
    outline->is_at_odds = false;
    outline->width = 1;
    size_t least = cells->rules->delimiter || cells->rules->cut_count ? 1 : 2;
    if (!list_lines(outline, excerpt, error))
        return false;
    mark_formats(outline);
    if ((!excerpt.is_one_column && !elect_width(outline, least, error)) || !find_table(outline, error))
        return false;
    if (!outline->is_at_odds || !has_row_like_header(outline))
        return true;
    outline->width = outline->lines[outline->header].fields; /* most of the rows are bad */
    outline->is_at_odds = false;
    return find_table(outline, error);
}

void kf_outline_release(kf_outline *outline) {
    kf_buffer_release(&outline->line_store);
    kf_buffer_release(&outline->column_store);
}
