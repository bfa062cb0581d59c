/* The sample is outlined under each delimiter that it holds, and the outline that explains most of it wins. */
#include "table/detect/survey.h"

#include "base/limits.h"

typedef struct {
    size_t lines; /* the header and the rows */
    size_t typed_bytes, dates, numbers;
} merit;

static bool fits_every_line(const kf_outline *outline) {
    for (size_t i = 0; i < outline->count; i++)
        if (outline->lines[i].fields != outline->width && !outline->lines[i].is_comment)
            return false;
    return outline->width > 0;
}

/* What blanks make of `a, 1` and of `2016-05-14 20:14,1`. */
static bool is_debris(kf_text cell) {
    for (size_t i = 0; i < cell.size; i++)
        if (strchr(",;|", cell.data[i]) &&
            (i == 0 || i + 1 == cell.size || kf_is_digit(cell.data[i - 1]) || kf_is_digit(cell.data[i + 1])))
            return true;
    return false;
}

static void weigh_row(const kf_outline *outline, size_t line, bool must_be_typed, merit *total) {
    const kf_cell_row *cells = kf_outline_read(outline, line);
    merit row = {.lines = 1};
    for (const kf_text *cell = cells->items; cell < cells->items + cells->count; cell++) {
        kf_text unit;
        kf_look kind = kf_cell_classify(cells->rules, *cell, &unit);
        if (kind == KF_LOOKS_TEXT && outline->dialect.delimiter == ' ' && is_debris(*cell))
            return;
        /* A unit counts for nothing, or `5,Berlin` would be a better number than `5`. */
        if (kind >= KF_LOOKS_NUMBER)
            row.typed_bytes +=
                cell->size - unit.size - kf_count_bytes((kf_text){cell->data, cell->size - unit.size}, ' ');
        if (unit.size && (memchr(unit.data, ',', unit.size) || memchr(unit.data, ';', unit.size)))
            return;
        row.dates += kind == KF_LOOKS_DATE;
        row.numbers += kind == KF_LOOKS_NUMBER;
    }
    if (row.typed_bytes || !must_be_typed)
        *total = (merit){total->lines + 1, total->typed_bytes + row.typed_bytes, total->dates + row.dates,
                         total->numbers + row.numbers};
}

static merit weigh(const kf_outline *outline) {
    merit total = {.lines = outline->header != KF_NO_LINE && !outline->is_at_odds};
    bool must_be_typed = kf_outline_has_types(outline);
    for (size_t i = outline->first; i < outline->count; i++)
        if (kf_outline_is_row(outline, i))
            weigh_row(outline, i, must_be_typed, &total);
    return total;
}

/* A rival is less preferred, so it must do better: a bad row must not hand a file over to a looser delimiter. */
static bool beats(merit rival, merit best) {
    if (!rival.typed_bytes)
        return !best.typed_bytes && rival.lines > 2 * best.lines;
    if (rival.lines == best.lines) /* `2016-05-14 20:14 3,5` has a decimal comma */
        return rival.dates && !best.dates && rival.numbers >= best.numbers;
    return rival.lines > best.lines && rival.typed_bytes >= best.typed_bytes;
}

static bool is_beyond_doubt(const kf_outline *outline) {
    bool is_all_blank = outline->is_whole && !outline->count;
    if (is_all_blank || outline->width > KF_MAX_COLUMNS)
        return true;
    return fits_every_line(outline) && (outline->dialect.delimiter != ',' || outline->header != KF_NO_LINE ||
                                        kf_outline_has_kind(outline, KF_LOOKS_DATE));
}

/* `date,temp` above rows that were cut short does not name one column, though `Speed, km/h` may. */
static bool has_joined_names(const kf_outline *one_column) {
    kf_text header = one_column->header == KF_NO_LINE ? kf_text_of("") : one_column->lines[one_column->header].text;
    for (size_t i = 0; i + 1 < header.size && header.data[0] != '"'; i++)
        if (strchr(",;|", header.data[i]) && header.data[i + 1] != ' ')
            return true;
    return false;
}

static bool holds(kf_text text, char delimiter) {
    return memchr(text.data, delimiter, text.size) || (delimiter == ' ' && memchr(text.data, '\t', text.size));
}

bool kf_survey_choose_delimiter(kf_survey *survey, kf_excerpt excerpt, kf_error *error) {
    static const char preferred[] = {'\t', ';', '|', ',', ' ', '\t'}; /* the last stands for a single column */
    kf_dialect dialect = survey->source->dialect;
    merit best = {};
    for (size_t i = 0; i < sizeof preferred; i++) {
        dialect.delimiter = preferred[i];
        excerpt.is_one_column = i + 1 == sizeof preferred;
        if (!excerpt.is_one_column && !holds(excerpt.text, dialect.delimiter))
            continue;
        if (!kf_outline_draw(&survey->rival, excerpt, dialect, &survey->cells, error))
            return false;
        if (excerpt.is_one_column && best.lines && has_joined_names(&survey->rival))
            break;
        bool is_certain = !best.lines && is_beyond_doubt(&survey->rival);
        merit rival = is_certain ? best : weigh(&survey->rival);
        if (is_certain || !best.lines || beats(rival, best)) {
            kf_outline loser = survey->outline;
            survey->outline = survey->rival, survey->rival = loser;
            best = rival;
        }
        if (is_certain || (best.lines && survey->outline.is_at_odds && best.typed_bytes))
            break;
    }
    return true;
}
