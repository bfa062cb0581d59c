/* From what each file showed to how it is read. A file's own proof of its decimal mark or date order stands. A file
 * without any takes that of its pool, and if the pool has none either, its files are read further. What is then still
 * in doubt is refused. */
#include "table/detect/planner.h"

#include "base/limits.h"

enum { GLANCE_BYTES = 8 << 20, SHORT_SEARCH_BYTES = 1 << 20 };

/* One field, over the files of a pool. */
typedef struct {
    uint8_t answer;
    bool is_seen, is_asked; /* some file has no answer of its own, and needs one */
    bool has_doubts, seems_bare;
    size_t doubter;          /* the first source with doubts */
    size_t epochs, compacts; /* files whose numbers of ten digits look like each */
    uint8_t form;
} consensus;

typedef struct {
    kf_planner *planner;
    const kf_pool *pool;
    consensus *fields;
    kf_evidence *evidence; /* from reading ahead */
    bool *is_seen;         /* each field, in any pool */
    size_t doubted;        /* the field that is being refused */
} council;

static uint8_t given_answer(const kf_rules *rules, const kf_field *field) {
    if (field->kind == KF_TIME)
        return (uint8_t)(field->is_only_checked ? KF_DAY_FIRST : rules->order);
    if (!rules->mark)
        return KF_UNDECIDED;
    return rules->mark == ',' ? KF_COMMA : KF_POINT;
}

static void hear(consensus *field, const kf_verdict *verdict, size_t source) {
    if (verdict->answer)
        field->answer = !field->answer || field->answer == verdict->answer ? verdict->answer : KF_CONTRADICTED;
    if (!verdict->answer && verdict->has_doubts && !field->has_doubts)
        field->has_doubts = true, field->doubter = source;
    if (!field->is_seen)
        field->form = verdict->form;
    field->is_asked |= !verdict->answer && (verdict->has_doubts || verdict->needs_order);
    field->is_seen |= verdict->is_seen;
    field->seems_bare |= verdict->seems_bare;
    field->epochs += verdict->has_ten_digits && kf_is_epoch(verdict->form);
    field->compacts += verdict->has_ten_digits && verdict->form == KF_TIME_DIGITS;
}

static void hear_pool(council *state) {
    const kf_planner *planner = state->planner;
    memset(state->fields, 0, planner->plan->field_count * sizeof *state->fields);
    for (size_t source = state->pool->first; source != KF_NO_SOURCE; source = planner->files[source].next_in_pool) {
        for (size_t i = 0; i < planner->plan->field_count; i++)
            hear(&state->fields[i], &planner->files[source].finding->spellings[i].verdict, source);
    }
    for (size_t i = 0; i < planner->plan->field_count; i++) {
        uint8_t given = given_answer(&planner->rules, &planner->fields[i]);
        state->fields[i].answer = given ? given : state->fields[i].answer;
    }
}

static bool is_unanswered(const council *state, size_t field) {
    return !state->fields[field].answer && !state->evidence[field].first_answer;
}

static bool is_settled(const council *state, bool trusts_other_rows) {
    for (size_t i = 0; i < state->planner->plan->field_count; i++) {
        const kf_evidence *evidence = &state->evidence[i];
        kf_kind kind = state->planner->fields[i].kind;
        if (state->planner->fields[i].is_only_checked)
            continue;
        bool is_seen = (kind == KF_TIME ? state->fields[i].is_seen : state->is_seen[i]) || evidence->numbers ||
                       evidence->spelled || evidence->bare || (trusts_other_rows && state->fields[i].seems_bare);
        bool is_asked = state->fields[i].is_asked || evidence->votes[KF_UNDECIDED] || evidence->needs_order;
        if ((kind == KF_NUMBER || kind == KF_TIME) && (!is_seen || (is_asked && is_unanswered(state, i))))
            return false;
    }
    return true;
}

static bool has_no_question(void *context) {
    return is_settled(context, false);
}

/* The first row that --where keeps may be far off, and is unlikely to be the first with a unit. */
static bool has_no_pressing_question(void *context) {
    return is_settled(context, true);
}

static bool knows_every_mark(void *context) {
    const council *state = context;
    for (size_t i = 0; i < state->planner->plan->field_count; i++)
        if (state->planner->fields[i].kind == KF_NUMBER && is_unanswered(state, i))
            return false;
    return true;
}

static bool search_pool(council *state, kf_search search, kf_error *error) {
    kf_planner *planner = state->planner;
    for (size_t source = state->pool->first; source != KF_NO_SOURCE; source = planner->files[source].next_in_pool) {
        if (!search.budget || search.is_enough(state))
            break;
        if (!planner->files[source].finding->has_more)
            continue;
        if (!kf_planner_look_ahead(planner, source, &search, error))
            return false;
        for (size_t i = 0; i < planner->plan->field_count; i++)
            if (state->evidence[i].votes[KF_UNDECIDED] && !state->fields[i].has_doubts)
                state->fields[i].has_doubts = true, state->fields[i].doubter = source;
    }
    return true;
}

/* What was read ahead fills in for the samples that showed nothing. */
static bool hear_lookahead(council *state, size_t field, kf_error *error) {
    kf_planner *planner = state->planner;
    const kf_evidence *evidence = &state->evidence[field];
    kf_finding *first = planner->files[state->pool->first].finding;
    kf_verdict verdict = kf_evidence_judge(evidence, &first->places[field], &planner->rules);
    consensus *agreed = &state->fields[field];
    agreed->answer = agreed->answer ? agreed->answer : verdict.answer;
    if (agreed->is_seen || !verdict.is_seen)
        return true;
    agreed->form = verdict.form;
    const char *unit = kf_arena_copy(&planner->plan->arena, kf_text_of(kf_evidence_unit(evidence)), error);
    first->spellings[field] = (kf_column_spelling){verdict, unit, evidence->numbers, evidence->with_unit};
    return unit != nullptr;
}

static bool has_found_doubt(void *context) {
    const council *state = context;
    return state->evidence[state->doubted].votes[KF_UNDECIDED] > 0;
}

/* Findings hold no lines, so the file is read again for the first row in doubt. */
static bool refuse_doubt(council *state, size_t field, kf_error *error) {
    kf_planner *planner = state->planner;
    size_t source = state->fields[field].doubter;
    kf_evidence *found = &state->evidence[field];
    memset(state->evidence, 0, planner->plan->field_count * sizeof *state->evidence);
    state->doubted = field;
    kf_search search = {state->evidence, has_found_doubt, state, false, KF_MAX_LOOKAHEAD};
    if (!kf_planner_look_ahead(planner, source, &search, error))
        return false;
    unsigned column = planner->files[source].finding->places[field].columns[0] + 1;
    const char *cause = state->fields[field].answer ? "files with the same header disagree" : "no row shows which";
    if (planner->fields[field].kind == KF_TIME)
        (void)(kf_fail(error, "column %u: '%s' may have the day or the month first, and %s", column,
                       found->doubt.string, cause) ||
               kf_hint(error, "add --date-order dmy or --date-order mdy"));
    else
        (void)(kf_fail(error, "column %u: the comma in '%s' may mark decimals or thousands, and %s", column,
                       found->doubt.string, cause) ||
               kf_hint(error, "add --decimal-mark , for decimals or --decimal-mark . for thousands"));
    return kf_locate(error, kf_source_name(&planner->plan->sources[source]), found->doubt_line);
}

static uint8_t settle_form(const consensus *agreed, const kf_verdict *own) {
    if (!own->is_seen)
        return agreed->form;
    if (!own->has_ten_digits || own->form == KF_TIME_SPELLED)
        return own->form;
    return agreed->epochs >= agreed->compacts ? KF_TIME_EPOCH_SECONDS : KF_TIME_DIGITS;
}

/* False if the field stays in doubt. */
static bool settle_place(const council *state, kf_finding *finding, size_t field) {
    const kf_rules *rules = &state->planner->rules;
    const consensus *agreed = &state->fields[field];
    const kf_verdict *own = &finding->spellings[field].verdict;
    kf_kind kind = state->planner->fields[field].kind;
    kf_place *place = &finding->places[field];
    uint8_t answer = own->answer && !given_answer(rules, &state->planner->fields[field]) ? own->answer : agreed->answer;
    if (!answer && kind == KF_NUMBER)
        answer = finding->mark_elsewhere;
    if (answer == KF_CONTRADICTED)
        answer = KF_UNDECIDED;
    place->decimal_mark = kind == KF_NUMBER && answer == KF_COMMA ? ',' : '.';
    place->mark_is_proven = kind == KF_NUMBER && answer;
    if (kind == KF_TIME)
        place->time = (kf_time_style){settle_form(agreed, own), answer, rules->input->time_format};
    return answer || !agreed->has_doubts || finding != state->planner->files[agreed->doubter].finding;
}

static bool settle_pool(council *state, kf_error *error) {
    kf_planner *planner = state->planner;
    size_t field_count = planner->plan->field_count;
    memset(state->evidence, 0, field_count * sizeof *state->evidence);
    hear_pool(state);
    /* The glance comes first, since it may come upon a `1,234` that is worth a search. */
    const kf_search searches[] = {{state->evidence, knows_every_mark, state, true, GLANCE_BYTES},
                                  {state->evidence, has_no_question, state, false, SHORT_SEARCH_BYTES},
                                  {state->evidence, has_no_pressing_question, state, false, KF_MAX_LOOKAHEAD}};
    for (size_t i = 0; i < KF_COUNT(searches); i++)
        if (!search_pool(state, searches[i], error))
            return false;
    for (size_t i = 0; i < field_count; i++) {
        if (!hear_lookahead(state, i, error))
            return false;
        for (size_t source = state->pool->first; source != KF_NO_SOURCE; source = planner->files[source].next_in_pool) {
            if (!settle_place(state, planner->files[source].finding, i))
                return refuse_doubt(state, i, error);
        }
    }
    return true;
}

static void list_pools(council *state) {
    kf_planner *planner = state->planner;
    for (size_t source = 0; source < planner->plan->source_count; source++) {
        const kf_finding *finding = planner->files[source].finding;
        kf_pool *pool = finding->pool;
        planner->files[source].next_in_pool = KF_NO_SOURCE;
        if (pool->is_listed)
            planner->files[pool->last].next_in_pool = source;
        *pool = (kf_pool){pool->is_listed ? pool->first : source, source, true};
        planner->plan->layouts[source] = &finding->layout;
        for (size_t i = 0; i < planner->plan->field_count; i++)
            state->is_seen[i] |= finding->spellings[i].verdict.is_seen;
    }
}

bool kf_planner_settle(kf_planner *planner, kf_error *error) {
    size_t field_count = planner->plan->field_count;
    council state = {.planner = planner, .fields = KF_ARENA_NEW(&planner->arena, consensus, field_count, error)};
    state.evidence = state.fields ? KF_ARENA_NEW(&planner->arena, kf_evidence, field_count, error) : nullptr;
    state.is_seen = state.evidence ? KF_ARENA_NEW(&planner->arena, bool, field_count, error) : nullptr;
    if (!state.is_seen)
        return false;
    list_pools(&state);
    for (size_t source = 0; source < planner->plan->source_count; source++) {
        state.pool = planner->files[source].finding->pool;
        if (state.pool->first == source && !settle_pool(&state, error))
            return false;
    }
    return true;
}
