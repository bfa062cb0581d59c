/* What each column holds, and which neighbours belong together. */
#include "table/detect/outline.h"

#include "base/limits.h"

static bool is_seen(const kf_profile *column) {
    for (int kind = KF_LOOKS_TEXT; kind < KF_LOOKS; kind++)
        if (column->counts[kind])
            return true;
    return false;
}

static bool has_own_clock(kf_text date) {
    kf_stamp stamp;
    return memchr(date.data, ':', date.size) &&
           kf_parse_time((kf_text[]){date, kf_text_of("1:00")}, 2, &(kf_time_style){.form = KF_TIME_SPELLED}, &stamp) ==
               KF_TIME_INVALID;
}

/* Returns how many typed cells it counted. */
static size_t count_row(kf_outline *outline, size_t line, bool only_unseen) {
    const kf_cell_row *cells = kf_outline_read(outline, line);
    size_t typed = 0;
    for (size_t i = 0; i < outline->width; i++) {
        kf_profile *column = &outline->columns[i];
        if (only_unseen && is_seen(column))
            continue;
        kf_text unit;
        kf_look kind = kf_cell_classify(cells->rules, cells->items[i], &unit);
        column->counts[kind]++;
        column->with_unit += unit.size > 0;
        column->has_own_clock = column->has_own_clock || (kind == KF_LOOKS_DATE && has_own_clock(cells->items[i]));
        typed += kind >= KF_LOOKS_NUMBER;
    }
    return typed;
}

/* A type needs only a third of the cells, so that titles and bad rows do not hide it in a short file. */
static kf_look judge_kind(const kf_profile *column) {
    kf_look best = KF_LOOKS_DATE;
    if (column->counts[KF_LOOKS_CLOCK] > column->counts[best])
        best = KF_LOOKS_CLOCK;
    if (column->counts[KF_LOOKS_NUMBER] > column->counts[best])
        best = KF_LOOKS_NUMBER;
    if (column->counts[best] && column->counts[best] * 2 >= column->counts[KF_LOOKS_TEXT])
        return best;
    return column->counts[KF_LOOKS_TEXT] ? KF_LOOKS_TEXT : KF_LOOKS_MISSING;
}

/* A number after a whole date is a value, and a word like a zone's name after it may be a key. */
static bool is_one_time(const kf_profile *columns, const kf_text *cells, size_t count) {
    bool has_more_than_numbers = false, starts_with_date = columns[0].kind == KF_LOOKS_DATE;
    for (size_t i = 0; i < count; i++)
        has_more_than_numbers |= columns[i].kind != KF_LOOKS_NUMBER;
    if (!has_more_than_numbers || (starts_with_date && columns[count - 1].kind == KF_LOOKS_NUMBER))
        return false;
    kf_stamp stamp;
    kf_time_verdict verdict = kf_parse_time(cells, count, &(kf_time_style){.form = KF_TIME_SPELLED}, &stamp);
    return verdict == KF_TIME_AMBIGUOUS || (verdict == KF_TIME_OK && (stamp.zone != KF_ZONE_NAME || !starts_with_date));
}

/* Some exports give every date a time of 00:00:00, and the real one in the next column. */
static bool is_date_and_clock(const kf_profile *columns) {
    return columns[0].kind == KF_LOOKS_DATE && columns[1].kind == KF_LOOKS_CLOCK && !columns[0].has_own_clock;
}

/* Blanks cut `8:14 PM` and `43.5 km/h` apart. `example` is a row of the table. */
static uint32_t find_span(kf_outline *outline, size_t at, const kf_text *example) {
    kf_profile *column = &outline->columns[at];
    size_t left = outline->width - at;
    if (left < 2)
        return 1;
    if (outline->dialect.delimiter == ' ') {
        for (uint32_t span = (uint32_t)KF_MIN(left, KF_MAX_TIME_COLUMNS); span > 1; span--)
            if (is_one_time(column, example + at, span)) {
                column->kind = KF_LOOKS_DATE;
                return span;
            }
        if (column->kind == KF_LOOKS_NUMBER && !column->with_unit && column[1].kind == KF_LOOKS_TEXT &&
            kf_cell_is_unit(example[at + 1]))
            return 2;
    }
    return is_date_and_clock(column) ? 2 : 1;
}

/* Any word that ends every row is a unit too, whether it is a known one or not. */
static void join_last_word(kf_outline *outline, size_t from) {
    enum { LONGEST = 24 };
    size_t last = outline->width - 1, size = 0;
    kf_profile *columns = outline->columns;
    if (outline->dialect.delimiter != ' ' || last < 2 || columns[last].span != 1 ||
        columns[last].kind != KF_LOOKS_TEXT || columns[last - 1].span != 1 ||
        columns[last - 1].kind != KF_LOOKS_NUMBER || columns[last - 1].with_unit)
        return;
    char word[LONGEST];
    for (size_t i = from; i < outline->count; i++) {
        if (!kf_outline_is_row(outline, i))
            continue;
        kf_text cell = kf_outline_read(outline, i)->items[last];
        if (cell.size > LONGEST || (size && !kf_text_equal(cell, (kf_text){word, size})))
            return;
        memcpy(word, cell.data, size = cell.size);
    }
    for (size_t i = 0; i < size; i++)
        if (kf_is_digit(word[i]))
            return;
    columns[last - 1].span = 2, columns[last].span = 0;
}

void kf_outline_profile(kf_outline *outline, size_t from, size_t most, bool looks_further) {
    memset(outline->columns, 0, outline->width * sizeof *outline->columns);
    size_t example = KF_NO_LINE, most_typed = 0;
    for (size_t i = from, rows = 0; i < outline->count && (rows < most || looks_further); i++) {
        if (!kf_outline_is_row(outline, i))
            continue;
        size_t typed = count_row(outline, i, rows++ >= most);
        if (typed >= most_typed)
            example = i, most_typed = typed;
    }
    for (size_t i = 0; i < outline->width; i++)
        outline->columns[i].kind = judge_kind(&outline->columns[i]);
    const kf_text *cells = example == KF_NO_LINE ? nullptr : kf_outline_read(outline, example)->items;
    for (size_t i = 0; i < outline->width; i += outline->columns[i].span)
        outline->columns[i].span = cells ? find_span(outline, i, cells) : 1;
    join_last_word(outline, from);
}

size_t kf_outline_spans(const kf_outline *outline) {
    size_t count = 0;
    for (size_t i = 0; i < outline->width; i++)
        count += outline->columns[i].span > 0;
    return count;
}

bool kf_outline_has_kind(const kf_outline *outline, kf_look kind) {
    for (size_t i = 0; i < outline->width && outline->width <= KF_MAX_COLUMNS; i++)
        if (outline->columns[i].kind == kind)
            return true;
    return false;
}

bool kf_outline_has_types(const kf_outline *outline) {
    return kf_outline_has_kind(outline, KF_LOOKS_NUMBER) || kf_outline_has_kind(outline, KF_LOOKS_DATE);
}
