#include "table/detect/rules.h"

#include "base/limits.h"
#include "types/number.h"

static bool parse_delimiter(kf_rules *rules, kf_error *error) {
    static const struct {
        const char *name;
        char byte;
    } names[] = {{"tab", '\t'},  {"\\t", '\t'}, {"space", ' '},    {"blanks", ' '},
                 {"comma", ','}, {"bar", '|'},  {"semicolon", ';'}};
    if (!rules->input->delimiter)
        return true;
    kf_text text = kf_text_of(rules->input->delimiter);
    if (text.size == 1 && !strchr("\"\r\n", text.data[0]) && !(text.data[0] & 0x80))
        rules->delimiter = text.data[0];
    for (size_t i = 0; i < KF_COUNT(names); i++)
        if (kf_text_is(text, names[i].name))
            rules->delimiter = names[i].byte;
    return rules->delimiter || kf_wrong_call(error, "--delimiter: '%s' cannot separate fields", KF_SHOW(text)) ||
           kf_hint(error, "give one ASCII character other than a quote, or tab, or space for runs of blanks");
}

static size_t count_pieces(const char *list) {
    size_t count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

static bool parse_cut(kf_text text, kf_cut *cut) {
    kf_text first;
    uint64_t start = 0, end = 0;
    (void)kf_text_split(&text, '-', &first);
    if (!kf_text_to_count(first, KF_MAX_ROW, &start) || !kf_text_to_count(text.data ? text : first, KF_MAX_ROW, &end))
        return false;
    *cut = (kf_cut){(uint32_t)start - 1, (uint32_t)end};
    return start >= 1 && start <= end;
}

static bool parse_cuts(kf_rules *rules, kf_plan *plan, kf_error *error) {
    const char *fixed = rules->input->fixed;
    if (!fixed)
        return true;
    if (count_pieces(fixed) > KF_MAX_COLUMNS)
        return kf_wrong_call(error, "--fixed: more than %d columns", KF_MAX_COLUMNS);
    kf_cut *cuts = KF_ARENA_NEW(&plan->arena, kf_cut, count_pieces(fixed), error);
    for (kf_text rest = kf_text_of(fixed), piece; cuts && kf_text_split(&rest, ',', &piece);)
        if (!parse_cut(kf_text_trim(piece), &cuts[rules->cut_count++]))
            return kf_wrong_call(error, "--fixed: '%s' is not a range of bytes", KF_SHOW(piece)) ||
                   kf_hint(error, "give each column's first and last byte, counted from 1: --fixed 5-10,16-27");
    plan->cuts = cuts;
    return cuts != nullptr;
}

static bool parse_spellings(kf_rules *rules, kf_error *error) {
    const char *order = rules->input->date_order, *mark = rules->input->decimal_mark;
    if (order && strcmp(order, "dmy") != 0 && strcmp(order, "mdy") != 0)
        return kf_wrong_call(error, "--date-order: '%s' is neither dmy nor mdy", KF_SHOW_STRING(order));
    if (order)
        rules->order = order[0] == 'd' ? KF_DAY_FIRST : KF_MONTH_FIRST;
    if (mark && (strcmp(mark, ",") == 0 || strcmp(mark, "comma") == 0))
        rules->mark = ',';
    if (mark && (strcmp(mark, ".") == 0 || strcmp(mark, "point") == 0))
        rules->mark = '.';
    return !mark || rules->mark ||
           kf_wrong_call(error, "--decimal-mark: '%s' is neither . nor ,", KF_SHOW_STRING(mark));
}

bool kf_rules_parse_number(const kf_rules *rules, kf_text text, kf_decimal *value) {
    kf_number number, grouped;
    bool has_comma = text.size && memchr(text.data, ',', text.size);
    if (has_comma && rules->mark != ',' && kf_parse_number(text, '.', &grouped) == KF_NUMBER_OK)
        return false;
    if (kf_parse_number(text, has_comma ? ',' : '.', &number) != KF_NUMBER_OK || number.unit.size)
        return false;
    *value = number.value;
    return true;
}

static bool parse_scale(const kf_rules *rules, kf_plan *plan, kf_error *error) {
    const char *scale = rules->input->scale;
    plan->scale = (kf_decimal){1, 0};
    return !scale || kf_rules_parse_number(rules, kf_text_trim(kf_text_of(scale)), &plan->scale) ||
           kf_wrong_call(error, "--scale: '%s' is not a number", KF_SHOW_STRING(scale));
}

/* A number is kept as a word too, so that -999.9 matches in a file of decimal commas. */
static bool parse_missing(const kf_rules *rules, kf_plan *plan, kf_error *error) {
    kf_list lists = rules->input->missing;
    size_t most = 0;
    for (size_t i = 0; i < lists.count; i++)
        most += count_pieces(lists.items[i]);
    kf_text *words = KF_ARENA_NEW(&plan->arena, kf_text, most, error);
    kf_decimal *numbers = words ? KF_ARENA_NEW(&plan->arena, kf_decimal, most, error) : nullptr;
    for (size_t i = 0; numbers && i < lists.count; i++) {
        const char *list = kf_arena_copy(&plan->arena, kf_text_of(lists.items[i]), error);
        if (!list)
            return false;
        plan->markers_are_numbers |= !*list;
        for (kf_text rest = kf_text_of(list), word; kf_text_split(&rest, ',', &word);) {
            word = kf_text_trim(word);
            if (word.size)
                words[plan->missing_word_count++] = word;
            plan->missing_number_count += kf_rules_parse_number(rules, word, &numbers[plan->missing_number_count]);
        }
    }
    plan->missing_words = words;
    plan->missing_numbers = numbers;
    return numbers != nullptr;
}

bool kf_rules_is_missing(const kf_rules *rules, kf_text cell) {
    for (size_t i = 0; i < rules->plan->missing_word_count; i++)
        if (kf_text_equal(cell, rules->plan->missing_words[i]))
            return true;
    return kf_is_missing_word(cell);
}

static bool load_zones(const kf_input *input, kf_plan *plan, kf_error *error) {
    if (input->input_tz) {
        plan->clock.zone = plan->input_zone = kf_zone_load(input->input_tz, &plan->arena, error);
        if (!plan->input_zone)
            return false;
    }
    if (input->tz)
        plan->clock.zone = kf_zone_load(input->tz, &plan->arena, error);
    return !input->tz || plan->clock.zone;
}

static bool check_exclusive(bool both, const char *one, const char *other, kf_error *error) {
    return !both || kf_wrong_call(error, "%s and %s cannot be used together", one, other);
}

bool kf_rules_init(kf_rules *rules, const kf_input *input, kf_plan *plan, kf_error *error) {
    *rules = (kf_rules){.input = input, .plan = plan};
    plan->has_range = input->from || input->to;
    return check_exclusive(input->header && input->no_header, "--header", "--no-header", error) &&
           check_exclusive(input->key.count && input->no_key, "--key", "--no-key", error) &&
           check_exclusive(input->fixed && input->delimiter, "--fixed", "--delimiter", error) &&
           parse_delimiter(rules, error) && parse_cuts(rules, plan, error) && parse_spellings(rules, error) &&
           (!input->time_format || kf_check_time_format(input->time_format, error)) &&
           parse_scale(rules, plan, error) && parse_missing(rules, plan, error) && load_zones(input, plan, error);
}

/* The first time past all that the stamp stands for: 1956 for `1955`. */
static kf_time end_of(const kf_stamp *stamp) {
    kf_time end = stamp->wall;
    size_t digits = KF_MIN(stamp->pieces[KF_FRACTION].size, 9);
    if (digits) {
        end.nanos += (uint32_t)kf_powers_of_ten[9 - digits];
        return (kf_time){end.seconds + end.nanos / KF_NANOS, end.nanos % KF_NANOS};
    }
    end.seconds = stamp->precision > 0 ? end.seconds + stamp->precision : kf_add_months(end.seconds, -stamp->precision);
    return end;
}

static bool parse_bound(const kf_rules *rules, bool is_end, kf_time *bound, kf_error *error) {
    const char *option = is_end ? "--to" : "--from", *typed = is_end ? rules->input->to : rules->input->from;
    *bound = (kf_time){is_end ? KF_NO_TIME : -KF_NO_TIME, 0};
    if (!typed)
        return true;
    const kf_zone *zone = rules->plan->clock.zone;
    kf_text text = kf_text_trim(kf_text_of(typed));
    kf_stamp stamp;
    kf_time_verdict verdict = kf_parse_time(&text, 1, &(kf_time_style){KF_TIME_DIGITS, rules->order, nullptr}, &stamp);
    if (verdict == KF_TIME_AMBIGUOUS)
        return kf_wrong_call(error, "%s: '%s' may have the day or the month first", option, KF_SHOW(text)) ||
               kf_hint(error, "write it like 2016-05-14, or add --date-order");
    if (verdict != KF_TIME_OK || stamp.zone == KF_ZONE_NAME)
        return kf_wrong_call(error, "%s: '%s' is not a date or time", option, KF_SHOW(text)) ||
               kf_hint(error, "write it like 1955, 1955-10, 1955-10-01 or '1955-10-01 14:00'");
    if (stamp.zone == KF_ZONE_OFFSET && !zone)
        return kf_wrong_call(error, "%s: '%s' has a zone, but the input's times have none", option, KF_SHOW(text)) ||
               kf_hint(error, "leave the zone out, or name the input's with --input-tz");
    *bound = is_end ? end_of(&stamp) : stamp.wall;
    if (zone)
        bound->seconds =
            stamp.zone == KF_ZONE_OFFSET ? bound->seconds - stamp.offset : kf_zone_reach(zone, bound->seconds);
    return true;
}

bool kf_rules_set_range(const kf_rules *rules, kf_plan *plan, kf_error *error) {
    return parse_bound(rules, false, &plan->from, error) && parse_bound(rules, true, &plan->until, error) &&
           (kf_time_order(plan->from, plan->until) < 0 ||
            kf_wrong_call(error, "--from %s is later than --to %s", KF_SHOW_STRING(rules->input->from),
                          KF_SHOW_STRING(rules->input->to)));
}
