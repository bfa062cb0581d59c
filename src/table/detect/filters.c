/* --where, from its text to the plan's filters. */
#include "table/detect/planner.h"

typedef struct {
    kf_text column, operand;
    int test;
} condition;

/* False if no operator starts at `at`. */
static bool split_at(kf_text text, size_t at, condition *parsed) {
    static const struct {
        const char *sign;
        int test;
    } operators[] = {{"!=", KF_UNEQUAL}, {"<=", KF_AT_MOST}, {">=", KF_AT_LEAST}, {"==", KF_EQUAL},
                     {"=", KF_EQUAL},    {"<", KF_LESS},     {">", KF_MORE}};
    for (size_t i = 0; i < KF_COUNT(operators); i++) {
        size_t end = at + strlen(operators[i].sign);
        if (end <= text.size && memcmp(text.data + at, operators[i].sign, end - at) == 0) {
            *parsed = (condition){
                kf_text_trim((kf_text){text.data, at}), {text.data + end, text.size - end}, operators[i].test};
            return true;
        }
    }
    return false;
}

/* At the first operator, unless a header name holds it: `length<5m>0`. */
static bool split_condition(const kf_survey *model, kf_text text, condition *parsed, kf_error *error) {
    bool is_found = false;
    for (size_t at = 1; at < text.size; at++) {
        condition candidate;
        if (!split_at(text, at, &candidate))
            continue;
        bool is_named = kf_survey_has_name(model, candidate.column);
        if (is_named || !is_found)
            *parsed = candidate;
        is_found = true;
        if (is_named)
            break;
    }
    return is_found || kf_wrong_call(error, "--where: '%s' is not a condition", KF_SHOW(text)) ||
           kf_hint(error, "write COL=A|B, COL!=A, or COL<5 with <, <=, > or >=, in quotes for the shell");
}

static bool parse_operand(const kf_planner *planner, const kf_field *field, kf_text text, kf_decimal *number,
                          kf_error *error) {
    if (field->kind == KF_NUMBER)
        return kf_rules_parse_number(&planner->rules, text, number) ||
               kf_wrong_call(error, "--where: '%s' is not a number", KF_SHOW(text)) ||
               kf_hint(error, "<, <=, > and >= take one plain number; --from and --to choose times");
    int64_t derived = 0;
    if (!kf_derived_from_text(field->derived, text, &derived))
        return kf_wrong_call(error, "--where: %s is never '%s'", field->name, KF_SHOW(text));
    *number = (kf_decimal){derived, 0};
    return true;
}

static bool parse_operands(kf_planner *planner, kf_text operand, kf_filter *filter, kf_error *error) {
    kf_arena *arena = &planner->plan->arena;
    const kf_field *field = &planner->fields[filter->field];
    bool compares = filter->test >= KF_LESS, is_file = field->kind == KF_DERIVED && field->derived.kind == KF_AT_FILE;
    if (compares && is_file)
        return kf_wrong_call(error, "--where: @file takes = or != only");
    size_t count = compares ? 1 : kf_count_bytes(operand, '|') + 1;
    kf_text *texts = KF_ARENA_NEW(arena, kf_text, count, error);
    kf_decimal *numbers = texts ? KF_ARENA_NEW(arena, kf_decimal, count, error) : nullptr;
    operand.data = numbers ? kf_arena_copy(arena, operand, error) : nullptr;
    if (!operand.data)
        return false;
    *filter = (kf_filter){filter->field, filter->test, texts, numbers, count};
    for (size_t i = 0; kf_text_split(&operand, compares ? '\0' : '|', &texts[i]); i++) {
        texts[i] = kf_text_trim(texts[i]);
        if (field->kind != KF_TEXT && !is_file && !parse_operand(planner, field, texts[i], &numbers[i], error))
            return false;
    }
    return true;
}

bool kf_planner_parse_filters(kf_planner *planner, kf_error *error) {
    kf_list where = planner->rules.input->where;
    kf_filter *filters = KF_ARENA_NEW(&planner->plan->arena, kf_filter, where.count, error);
    for (size_t i = 0; filters && i < where.count; i++) {
        condition *parsed = KF_ARENA_NEW(&planner->arena, condition, 1, error);
        if (!parsed || !split_condition(&planner->model, kf_text_of(where.items[i]), parsed, error))
            return false;
        filters[i].test = parsed->test;
        if (!kf_planner_use_column(planner, &parsed->column, parsed->test >= KF_LESS ? KF_NUMBER : KF_TEXT, "--where",
                                   &filters[i].field, error) ||
            !parse_operands(planner, parsed->operand, &filters[i], error))
            return false;
    }
    planner->plan->filters = filters;
    planner->plan->filter_count = filters ? where.count : 0;
    return filters != nullptr;
}
