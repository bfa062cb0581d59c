/* Which line is the header, and where the rows begin.
 *
 *     Daily report, Berlin       a title
 *     52.5,13.4                  typed, but a header follows it
 *     date,temp                  the header: the best of the untyped lines above the first good row
 *     ,°C                        units, or another line that describes the columns
 *     2016-05-14,fast            a bad row, for the reader to report
 *     2016-05-15,21              the first good row
 *
 * Where the evidence is even, the earlier line is the header and the later one a bad row: an error, not a lost row. */
#include "table/detect/outline.h"

enum { LATE_HEADER_LINES = 16, MOST_DESCRIPTIONS = 4 };

typedef enum { STRANGE, PARTLY_FAMILIAR, FAMILIAR, MENTIONED } familiarity;

/* How a line's cells compare with the columns that are not text. */
typedef struct {
    size_t matching, mistyped, spoilt, words, units;
    size_t filled; /* where the rows are, but for the first column, which a title fills and an index leaves empty */
} comparison;

/* `12k` and `-3℃/6℃` are spoilt readings, unless they stand among names, as `0 - 520 cm` does. `10m wind` is a name. */
static bool is_spoilt_reading(kf_text cell) {
    size_t sign = cell.size > 1 && (cell.data[0] == '-' || cell.data[0] == '+'), letters = 0;
    for (size_t i = 0; i < cell.size && letters < 3; i++)
        letters = kf_is_letter(cell.data[i]) ? letters + 1 : 0;
    return kf_is_digit(cell.data[sign]) && letters < 3;
}

static void compare_cell(const kf_rules *rules, const kf_profile *column, kf_text cell, comparison *result) {
    kf_text unit;
    kf_look kind = kf_cell_classify(rules, cell, &unit);
    bool has_odd_unit = unit.size && column->with_unit * 2 <= column->counts[KF_LOOKS_NUMBER];
    if (has_odd_unit)
        kind = KF_LOOKS_TEXT;
    if (kind == KF_LOOKS_MISSING)
        return;
    if (kind != KF_LOOKS_TEXT && (kind == column->kind || column->kind == KF_LOOKS_MISSING))
        result->matching++;
    else if (kind != KF_LOOKS_TEXT)
        result->mistyped++;
    else if (is_spoilt_reading(cell) || (has_odd_unit && kf_cell_is_unit(unit)))
        result->spoilt++;
    else if (column->kind == KF_LOOKS_NUMBER && kf_cell_is_unit(cell))
        result->units++;
    else
        result->words++;
}

static comparison compare_line(const kf_outline *outline, size_t line) {
    comparison result = {};
    if (!outline->lines[line].fields)
        return result;
    const kf_cell_row *cells = kf_outline_read(outline, line);
    for (size_t i = 0; i < KF_MIN(cells->count, outline->width); i++) {
        const kf_profile *column = &outline->columns[i];
        result.filled += i && cells->items[i].size && column->kind != KF_LOOKS_MISSING;
        /* The first word of `Sat May 14 2016` is text in every row. */
        if (column->kind != KF_LOOKS_TEXT && (column->kind != KF_LOOKS_DATE || column->counts[KF_LOOKS_DATE]))
            compare_cell(cells->rules, column, cells->items[i], &result);
    }
    return result;
}

/* A row, good or bad, unless a header follows it. */
static bool is_data(const kf_outline *outline, size_t line) {
    comparison cells = compare_line(outline, line);
    return !outline->lines[line].is_comment && !outline->lines[line].is_formats &&
           (cells.matching || cells.mistyped || (cells.spoilt && !cells.words) || !outline->lines[line].fields);
}

static bool is_good_row(const kf_outline *outline, size_t line) {
    if (!kf_outline_is_row(outline, line) || outline->lines[line].text.data[0] == '#')
        return false;
    comparison cells = compare_line(outline, line);
    return cells.matching && !cells.mistyped && !cells.spoilt && !cells.words && !cells.units;
}

static bool is_units(const kf_outline *outline, size_t line) {
    comparison cells = compare_line(outline, line);
    size_t times = 0;
    for (size_t i = 0; i < outline->width; i++)
        times += outline->columns[i].kind > KF_LOOKS_NUMBER;
    return !cells.matching && !cells.mistyped && cells.units && cells.words <= 2 * (cells.units - 1) + times;
}

/* `string,datetime,float`. Dates and times alone would be names. */
static bool is_types(const kf_outline *outline, size_t line) {
    if (!kf_outline_is_row(outline, line))
        return false;
    const kf_cell_row *cells = kf_outline_read(outline, line);
    bool has_type = false;
    for (const kf_text *cell = cells->items; cell < cells->items + cells->count; cell++) {
        if (kf_cell_is_one_of(*cell, "string str char varchar object int integer int64 float float64 double numeric"))
            has_type = true;
        else if (cell->size && !kf_cell_is_one_of(*cell, "date time datetime timestamp text number bool boolean"))
            return false;
    }
    return has_type;
}

/* `-----+-----`, as database shells draw it. */
static bool is_ruled(const kf_outline *outline, size_t line) {
    kf_text text = outline->lines[line].text;
    size_t dashes = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!strchr("-=+:| \t", text.data[i]) && text.data[i] != outline->dialect.delimiter)
            return false;
        dashes += text.data[i] == '-' || text.data[i] == '=';
    }
    return dashes > outline->width;
}

/* `TS,RN,Volts`, `,,Avg`, `Ticker,AAPL,AAPL`: it has words, but no key, no time and no value, so no reading is lost
 * with it. Without a column of dates, it could not be told from a bad row. */
static bool holds_no_reading(const kf_outline *outline, size_t line) {
    comparison found = compare_line(outline, line);
    if (!kf_outline_is_row(outline, line) || found.matching || found.mistyped || found.spoilt ||
        !(found.words || found.units))
        return false;
    const kf_cell_row *cells = kf_outline_read(outline, line);
    bool has_dates = false, has_numbers = false;
    for (size_t i = 0; i < outline->width; i++) {
        kf_look kind = outline->columns[i].kind;
        kf_text cell = cells->items[i];
        if (kind == KF_LOOKS_TEXT ? cell.size > 0 : kind > KF_LOOKS_NUMBER && kf_cell_has_digit(cell))
            return false;
        has_dates |= kind == KF_LOOKS_DATE;
        has_numbers |= kind == KF_LOOKS_NUMBER;
    }
    return has_dates && has_numbers;
}

/* Returns the first line after those that describe the columns. */
static size_t skip_descriptions(const kf_outline *outline, size_t below_header) {
    size_t line = below_header;
    if (line < outline->count && (outline->lines[line].is_formats ||
                                  (line + 1 < outline->count && (is_ruled(outline, line) || is_units(outline, line)))))
        line++;
    while (line + 1 < outline->count && line < below_header + MOST_DESCRIPTIONS &&
           (is_ruled(outline, line) || is_types(outline, line) || holds_no_reading(outline, line)))
        line++;
    return line;
}

static bool is_mentioned(kf_list options, kf_text name) {
    for (size_t i = 0; i < options.count; i++)
        for (kf_text rest = kf_text_of(options.items[i]), piece; kf_text_split(&rest, ',', &piece);)
            if (name.size && !kf_is_digit(name.data[0]) && name.size == kf_text_trim(piece).size &&
                kf_text_distance(name, kf_text_trim(piece)) == 0)
                return true;
    return false;
}

static familiarity judge_names(const kf_outline *outline, size_t line) {
    const kf_cell_row *cells = kf_outline_read(outline, line);
    const kf_input *input = cells->rules->input;
    size_t named = 0, familiar = 0;
    for (const kf_text *name = cells->items; name < cells->items + cells->count; name++) {
        if (is_mentioned(input->key, *name) || is_mentioned(input->time, *name) || is_mentioned(input->value, *name))
            return MENTIONED;
        named += name->size > 0;
        familiar += kf_cell_is_one_of(*name, "key time value date timestamp datetime year month day hour window name "
                                             "id station city road count mean speed temp temperature");
    }
    if (!familiar)
        return STRANGE;
    return familiar == named ? FAMILIAR : PARTLY_FAMILIAR;
}

static bool starts_with_quoted_count(const kf_outline *outline, size_t line) {
    uint64_t count = 0;
    return outline->lines[line].fields && outline->lines[line].text.data[0] == '"' &&
           kf_text_to_count(kf_outline_read(outline, line)->items[0], UINT64_MAX, &count);
}

/* Between commas, the field too many could as well come from a decimal comma. */
bool kf_outline_lacks_first_name(const kf_outline *outline, size_t line) {
    const kf_line *names = &outline->lines[line];
    size_t width = outline->dialect.delimiter == ' ' ? kf_outline_spans(outline) : outline->width;
    return outline->dialect.delimiter != ',' && names->fields > 1 && names->fields + 1 == width &&
           names->text.data[0] == '"' && line + 1 < outline->count &&
           outline->columns[outline->width - 1].kind != KF_LOOKS_MISSING && starts_with_quoted_count(outline, line + 1);
}

/* A trailing delimiter may be the header's alone, or the rows'. */
static bool has_header_width(const kf_outline *outline, size_t line) {
    if (!outline->lines[line].fields)
        return false;
    if (kf_outline_lacks_first_name(outline, line))
        return true;
    const kf_cell_row *cells = kf_outline_read(outline, line);
    size_t count = cells->count, width = outline->width;
    if (outline->dialect.delimiter == ' ')
        return count == width || count == kf_outline_spans(outline);
    while (count > width && !cells->items[count - 1].size)
        count--;
    return count == width || (count > 1 && count + 1 == width && outline->columns[count].kind == KF_LOOKS_MISSING);
}

/* A comment must be more than a sentence that happens to have the right number of commas or words. */
static bool is_prose(const kf_outline *outline, size_t line) {
    if (judge_names(outline, line) >= (outline->dialect.delimiter == ' ' ? FAMILIAR : PARTLY_FAMILIAR))
        return false;
    if (outline->dialect.delimiter == ' ' || outline->width == 1)
        return outline->lines[line].text.size < 2 || outline->lines[line].text.data[1] == ' ';
    kf_text first = kf_outline_read(outline, line)->items[0];
    return memchr(first.data, ' ', first.size) != nullptr;
}

/* `Daily report,,`, as a spreadsheet saves it. */
static bool is_padded_title(const kf_outline *outline, size_t line) {
    const kf_cell_row *cells = kf_outline_read(outline, line);
    for (size_t i = 1; i < cells->count; i++)
        if (cells->items[i].size)
            return false;
    return outline->width > 1 && compare_line(outline, line).words && judge_names(outline, line) == STRANGE;
}

static bool could_be_header(const kf_outline *outline, size_t line) {
    comparison cells = compare_line(outline, line);
    return !cells.matching && !cells.mistyped && (cells.words || (cells.units && !cells.spoilt)) &&
           has_header_width(outline, line) && !is_ruled(outline, line) && !is_padded_title(outline, line) &&
           !(outline->lines[line].is_comment && is_prose(outline, line));
}

static bool is_spaced(const kf_outline *outline, size_t line) {
    kf_text text = outline->lines[line].text;
    return memmem(text.data, text.size, (char[]){outline->dialect.delimiter, ' '}, 2) != nullptr;
}

static bool has_gap_between(const kf_outline *outline, size_t earlier, size_t later) {
    while (later > earlier && !outline->lines[later].follows_gap)
        later--;
    return later > earlier;
}

static bool is_better_header(const kf_outline *outline, size_t later, size_t earlier) {
    familiarity later_names = judge_names(outline, later), earlier_names = judge_names(outline, earlier);
    size_t later_filled = compare_line(outline, later).filled, earlier_filled = compare_line(outline, earlier).filled;
    /* pandas names the index on a line of its own, `date,,`, below names of several levels. */
    if (is_types(outline, later) || (!later_filled && earlier_filled > 1 && holds_no_reading(outline, later)))
        return false;
    if (later_names != earlier_names && KF_MAX(later_names, earlier_names) >= FAMILIAR)
        return later_names > earlier_names;
    if (is_units(outline, later))
        return false;
    if (outline->lines[later].is_comment || outline->lines[earlier].is_comment)
        return outline->lines[earlier].is_comment;
    if (later_filled != earlier_filled)
        return later_filled > earlier_filled;
    return has_gap_between(outline, earlier, later) || later_names > earlier_names ||
           (is_spaced(outline, earlier) && !is_spaced(outline, later));
}

static size_t find_line(const kf_outline *outline, bool (*test)(const kf_outline *, size_t)) {
    size_t line = 0;
    while (line < outline->count && !test(outline, line))
        line++;
    return line;
}

/* `Elevation,55` above `name,value` is a good row by its looks, so only the names can tell. */
static size_t find_late_header(const kf_outline *outline, size_t good, size_t header) {
    for (size_t i = good + 1; i + 1 < outline->count && i <= good + LATE_HEADER_LINES; i++) {
        if (!kf_outline_is_row(outline, i) || kf_outline_is_typed(outline, i) || !could_be_header(outline, i))
            continue;
        familiarity names = judge_names(outline, i);
        if (names >= (outline->lines[i].follows_gap ? PARTLY_FAMILIAR : FAMILIAR) &&
            (header == KF_NO_LINE || names > judge_names(outline, header)))
            return i;
    }
    return header;
}

/* Without a typed cell to go by, only the first line can be the header. */
static size_t find_header_of_text(const kf_outline *outline) {
    size_t line = find_line(outline, kf_outline_is_row);
    if (line == outline->count)
        return KF_NO_LINE;
    bool is_alone = line + 1 == outline->count && outline->width > 1 && !kf_outline_is_typed(outline, line);
    if (is_alone) {
        const kf_cell_row *cells = kf_outline_read(outline, line);
        is_alone = !kf_rules_is_missing(cells->rules, cells->items[cells->count - 1]);
    }
    if (is_alone || judge_names(outline, line) > STRANGE || could_be_header(outline, line))
        return line;
    bool is_named_above = line && has_header_width(outline, line - 1) && judge_names(outline, line - 1) > STRANGE;
    return is_named_above ? line - 1 : KF_NO_LINE;
}

static size_t choose_header(const kf_outline *outline) {
    size_t end = find_line(outline, is_good_row), header = KF_NO_LINE;
    if (end == outline->count)
        end = find_line(outline, is_data);
    if (end == outline->count || !outline->lines[end].fields)
        return find_header_of_text(outline);
    for (size_t i = 0; i < end; i++)
        if (could_be_header(outline, i) && (header == KF_NO_LINE || is_better_header(outline, i, header)))
            header = i;
    return find_late_header(outline, end, header);
}

static bool starts_rows(const kf_outline *outline, size_t line) {
    return is_data(outline, line) ||
           (kf_outline_is_row(outline, line) && !is_ruled(outline, line) && !is_padded_title(outline, line));
}

/* Were `date,temp` above `2016-05-14,21,5` a title, a decimal comma would pass for a delimiter. */
static bool is_header_at_odds(const kf_outline *outline, size_t line) {
    const kf_line *above = &outline->lines[line];
    return outline->dialect.delimiter != ' ' && outline->width > 1 && above->fields > 1 && !above->is_comment &&
           !above[1].follows_gap && !kf_outline_is_typed(outline, line) && !is_padded_title(outline, line) &&
           (!is_spaced(outline, line) || is_spaced(outline, line + 1) || judge_names(outline, line) >= FAMILIAR);
}

void kf_outline_find_header(kf_outline *outline) {
    const kf_input *input = outline->cells->rules->input;
    size_t header = input->no_header ? KF_NO_LINE : choose_header(outline);
    size_t first = header == KF_NO_LINE ? find_line(outline, starts_rows) : header + 1;
    if (header == KF_NO_LINE && !input->no_header && first < outline->count) {
        outline->is_at_odds = first && is_header_at_odds(outline, first - 1);
        if (outline->is_at_odds)
            header = first - 1;
        else if (input->header && outline->lines[first].fields)
            header = first++;
    }
    outline->header = header;
    outline->first = header == KF_NO_LINE ? first : skip_descriptions(outline, first);
}
