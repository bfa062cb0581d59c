#include "table/detect/evidence.h"

#include "types/number.h"

enum { LONGEST_SECONDS = 11, MANY = 20 };

static void vote(kf_evidence *evidence, uint8_t answer) {
    evidence->votes[answer]++;
    if (!evidence->first_answer)
        evidence->first_answer = answer;
}

static void doubt(kf_evidence *evidence, kf_text cell, uint64_t line) {
    if (!evidence->votes[KF_UNDECIDED]++) {
        evidence->doubt = kf_show(cell);
        evidence->doubt_line = line;
    }
}

/* `1.234` proves nothing, but unlike `1,234` it is no cause for doubt. False if the cell is not a number. */
static bool read_number(kf_evidence *evidence, kf_text cell, uint64_t line, kf_number *number) {
    kf_number_verdict verdict = kf_parse_number(cell, '.', number);
    if (verdict == KF_NUMBER_OTHER_MARK) {
        vote(evidence, KF_COMMA);
        return kf_parse_number(cell, ',', number) == KF_NUMBER_OK;
    }
    if (verdict != KF_NUMBER_OK)
        return false;
    size_t size = cell.size - number->unit.size;
    bool has_comma = memchr(cell.data, ',', size);
    kf_number other;
    bool is_marked = has_comma || memchr(cell.data, '.', size);
    evidence->is_marked |= is_marked;
    bool has_short_fraction = !has_comma && size > 1 && cell.data[size - 2] == '.' && kf_is_digit(cell.data[size - 1]);
    if (is_marked && (has_short_fraction || kf_parse_number(cell, ',', &other) != KF_NUMBER_OK))
        vote(evidence, KF_POINT);
    else if (has_comma)
        doubt(evidence, cell, line);
    return true;
}

void kf_evidence_add_mark(kf_evidence *evidence, kf_text cell) {
    kf_number number;
    (void)read_number(evidence, cell, 0, &number);
}

static void count_unit(kf_evidence *evidence, kf_text unit) {
    if (!unit.size || unit.size > KF_LONGEST_UNIT || memchr(unit.data, '\0', unit.size))
        return;
    evidence->with_unit++;
    for (size_t i = 0; i < KF_UNITS_COUNTED; i++) {
        if (!evidence->units[i].count)
            memcpy(evidence->units[i].text, unit.data, unit.size);
        kf_text known = kf_text_of(evidence->units[i].text);
        if (kf_text_equal(unit, known) || kf_unit_equal(unit, known)) {
            evidence->units[i].count++;
            return;
        }
    }
}

const char *kf_evidence_unit(const kf_evidence *evidence) {
    size_t best = 0;
    for (size_t i = 1; i < KF_UNITS_COUNTED; i++)
        if (evidence->units[i].count > evidence->units[best].count)
            best = i;
    return evidence->units[best].text;
}

static bool is_marker(const kf_plan *plan, kf_decimal value) {
    for (size_t i = 0; i < plan->missing_number_count; i++)
        if (kf_decimal_compare(value, plan->missing_numbers[i]) == 0)
            return true;
    return false;
}

/* `+0214,1` is how NOAA writes 214 with quality code 1. */
static bool has_quality_code(kf_text cell) {
    return cell.size == 7 && (cell.data[0] == '+' || cell.data[0] == '-') && cell.data[1] == '0' && cell.data[5] == ',';
}

static void add_number(kf_evidence *evidence, const kf_cell_row *cells, const kf_place *place, uint64_t line) {
    kf_text cell = cells->items[place->columns[0]];
    kf_number number;
    if (kf_rules_is_missing(cells->rules, cell) || !read_number(evidence, cell, line, &number) ||
        is_marker(cells->rules->plan, number.value))
        return;
    evidence->numbers++;
    evidence->has_quality_code |= has_quality_code(cell);
    count_unit(evidence, place->count > 1 ? cells->items[place->columns[1]] : number.unit);
}

static void add_unwanted_number(kf_evidence *evidence, const kf_cell_row *cells, const kf_place *place) {
    kf_text unit;
    if (kf_cell_classify(cells->rules, cells->items[place->columns[0]], &unit) == KF_LOOKS_NUMBER)
        ++*(unit.size || place->count > 1 ? &evidence->unwanted_with_unit : &evidence->unwanted_bare);
}

/* The digits before any fraction, or 0 if the cell is not a plain number. */
static size_t count_whole_digits(kf_text cell) {
    size_t sign = cell.size && cell.data[0] == '-', at = sign;
    while (at < cell.size && kf_is_digit(cell.data[at]))
        at++;
    size_t digits = at - sign;
    at += at < cell.size && cell.data[at] == '.';
    while (at < cell.size && kf_is_digit(cell.data[at]))
        at++;
    return at == cell.size ? digits : 0;
}

bool kf_starts_with_likely_year(kf_text cell) {
    enum { YEAR_DIGITS = 4, FIRST_YEAR = 1700, LAST_YEAR = 2199 };
    uint64_t year = 0;
    return cell.size >= YEAR_DIGITS && kf_text_to_count((kf_text){cell.data, YEAR_DIGITS}, LAST_YEAR, &year) &&
           year >= FIRST_YEAR;
}

static void count_bare_number(kf_evidence *evidence, kf_text cell, size_t digits, kf_time_verdict verdict) {
    evidence->bare++;
    evidence->bare_dates += digits == cell.size && kf_starts_with_likely_year(cell) && verdict == KF_TIME_OK;
    evidence->ten_digits += digits == 10;
    for (size_t i = 0; i < KF_COUNT(evidence->finer); i++)
        evidence->finer[i] += digits > LONGEST_SECONDS + 3 * i;
}

static void add_time(kf_evidence *evidence, const kf_cell_row *cells, const kf_place *place, uint64_t line) {
    const char *format = cells->rules->input->time_format;
    kf_time_style style = {format ? KF_TIME_FORMATTED : KF_TIME_DIGITS, KF_ORDER_UNKNOWN, format};
    kf_text texts[KF_MAX_TIME_COLUMNS] = {{}};
    for (size_t i = 0; i < place->count; i++) {
        texts[i] = cells->items[place->columns[i]];
        if (kf_rules_is_missing(cells->rules, texts[i]))
            return;
    }
    kf_stamp stamp;
    kf_time_verdict verdict = kf_parse_time(texts, place->count, &style, &stamp);
    size_t digits = place->count == 1 && !format ? count_whole_digits(texts[0]) : 0;
    if (digits)
        count_bare_number(evidence, texts[0], digits, verdict);
    if (verdict == KF_TIME_AMBIGUOUS) {
        doubt(evidence, texts[0], line);
        style.order = KF_DAY_FIRST;
        verdict = kf_parse_time(texts, place->count, &style, &stamp);
    }
    if (verdict != KF_TIME_OK)
        return;
    if (stamp.needs_order && stamp.shows)
        vote(evidence, (uint8_t)stamp.shows);
    evidence->spelled += !digits;
    evidence->zoned += stamp.zone != KF_NO_ZONE;
    evidence->needs_order |= stamp.needs_order;
    evidence->has_clock |= stamp.has_clock;
    evidence->has_offset |= stamp.zone == KF_ZONE_OFFSET && stamp.offset;
    evidence->has_zone_name |= stamp.zone == KF_ZONE_NAME;
}

/* By the filters on text, which need no parsing. */
static bool is_kept(const kf_cell_row *cells, const kf_place *places) {
    const kf_plan *plan = cells->rules->plan;
    for (const kf_filter *filter = plan->filters; filter < plan->filters + plan->filter_count; filter++) {
        if (plan->fields[filter->field].kind != KF_TEXT || !places[filter->field].count)
            continue;
        bool matches = false;
        for (size_t i = 0; i < filter->count; i++)
            matches |= kf_text_equal(filter->texts[i], cells->items[places[filter->field].columns[0]]);
        if (matches != (filter->test == KF_EQUAL))
            return false;
    }
    return true;
}

void kf_evidence_add_row(kf_evidence *fields, const kf_cell_row *cells, const kf_place *places, uint64_t line) {
    const kf_plan *plan = cells->rules->plan;
    bool is_wanted = is_kept(cells, places);
    for (size_t i = 0; i < plan->field_count; i++) {
        if (plan->fields[i].kind == KF_NUMBER && places[i].count && is_wanted)
            add_number(&fields[i], cells, &places[i], line);
        if (plan->fields[i].kind == KF_NUMBER && places[i].count && !is_wanted)
            add_unwanted_number(&fields[i], cells, &places[i]);
        if (plan->fields[i].kind == KF_TIME && places[i].count)
            add_time(&fields[i], cells, &places[i], line);
    }
}

/* One bad date must not turn a column into epoch numbers. Only those of ten digits are often dates by chance. */
static bool are_dates(const kf_evidence *evidence) {
    uint64_t others = evidence->bare - evidence->bare_dates;
    return evidence->ten_digits * 2 > evidence->bare ? others * MANY <= evidence->bare : others <= evidence->bare_dates;
}

static uint8_t judge_form(const kf_evidence *evidence, const kf_place *place, const kf_rules *rules) {
    if (rules->input->time_format)
        return KF_TIME_FORMATTED;
    if (evidence->spelled > evidence->bare && place->count == 1)
        return KF_TIME_SPELLED;
    if (are_dates(evidence))
        return KF_TIME_DIGITS;
    uint8_t form = KF_TIME_EPOCH_SECONDS;
    for (size_t i = 0; i < KF_COUNT(evidence->finer); i++)
        form += evidence->finer[i] * 2 > evidence->bare;
    return form;
}

kf_verdict kf_evidence_judge(const kf_evidence *evidence, const kf_place *place, const kf_rules *rules) {
    uint64_t first = evidence->votes[KF_POINT], second = evidence->votes[KF_COMMA];
    uint8_t form = judge_form(evidence, place, rules), majority = first > second ? KF_POINT : KF_COMMA;
    bool has_zone = evidence->zoned && evidence->zoned * 2 >= evidence->spelled;
    return (kf_verdict){.is_seen = evidence->numbers || evidence->spelled || evidence->bare,
                        .answer = first == second ? evidence->first_answer : majority,
                        .has_doubts = evidence->votes[KF_UNDECIDED] > 0,
                        .seems_bare = evidence->unwanted_bare && !evidence->unwanted_with_unit,
                        .needs_order = evidence->needs_order,
                        .has_clock = evidence->has_clock,
                        .has_zone = has_zone,
                        .has_offset = has_zone && evidence->has_offset,
                        .has_zone_name = has_zone && evidence->has_zone_name,
                        .form = form,
                        .has_ten_digits = evidence->ten_digits * 2 > evidence->bare};
}
