/* Three layouts are recognised: (time, value), (key, value) and (key, time, value). A column that an option names can
 * only play that role. Any other file has no key, and a time only if exactly one column is a date. */
#include "table/detect/roles.h"

enum { WIDEST_LAYOUT = 3, NOT_NAMED = KF_READING_ROLES };

/* A column, or a span of them. */
typedef struct {
    kf_place place;
    kf_look kind;
    int named_as;
    bool has_numbers, is_unnamed;
} item;

typedef struct {
    kf_survey *survey;
    const kf_names *names;
    kf_place named[KF_READING_ROLES]; /* for a key or value, the first one */
    item items[WIDEST_LAYOUT];
    size_t count; /* which may be more than were stored */
    size_t solid; /* of those, up to the last that is not left over from trailing delimiters */
    item date;
    size_t dates;
} inference;

const char *kf_role_option(kf_reading_role role) {
    static const char *const options[] = {"--key", "--time", "--value"};
    return options[role];
}

const char *kf_role_word(kf_reading_role role) {
    return kf_role_option(role) + 2;
}

kf_kind kf_role_kind(kf_reading_role role) {
    static const kf_kind kinds[] = {KF_TEXT, KF_TIME, KF_NUMBER};
    return kinds[role];
}

static bool place_named(inference *state, kf_reading_role role, kf_error *error) {
    kf_names names = state->names[role];
    while (role == KF_AS_KEY && names.count && kf_survey_is_derived(state->survey, names.items[0]))
        names.items++, names.count--;
    if (role != KF_AS_TIME)
        names.count = KF_MIN(names.count, 1);
    return kf_survey_place(state->survey, names, kf_role_kind(role), kf_role_option(role), &state->named[role], error);
}

static int find_named_role(const inference *state, uint32_t column) {
    for (int role = KF_AS_VALUE; role >= 0; role--)
        for (size_t i = 0; i < state->named[role].count; i++)
            if (state->named[role].columns[i] == column)
                return role;
    return NOT_NAMED;
}

/* keyfold's own `year` column holds bare numbers. Beside a month or a day, it is only a piece of the time. */
static bool is_year_label(const kf_survey *survey, size_t column) {
    if (!kf_text_equal(survey->names[column], kf_text_of("year")))
        return false;
    for (size_t i = 0; i < survey->outline.width; i++)
        if (kf_cell_is_one_of(survey->names[i], "quarter season month mon mo mm week day doy date time timestamp"))
            return false;
    return survey->examples[column].size == 4;
}

static kf_look judge_kind(const kf_survey *survey, size_t column) {
    kf_look kind = survey->outline.columns[column].kind;
    if (!survey->names)
        return kind;
    if (!survey->rows && kf_cell_is_one_of(survey->names[column], "time timestamp date datetime year quarter month "
                                                                  "week day hour window"))
        return KF_LOOKS_DATE;
    return kind == KF_LOOKS_NUMBER && is_year_label(survey, column) ? KF_LOOKS_DATE : kind;
}

/* pandas calls its index `Unnamed: 0` once it has read it back. */
static bool is_no_name(kf_text name) {
    return !name.size || kf_text_is(name, "Unnamed: 0");
}

static item describe(const inference *state, uint32_t column) {
    const kf_survey *survey = state->survey;
    const kf_profile *found = &survey->outline.columns[column];
    item next = {.kind = judge_kind(survey, column),
                 .named_as = find_named_role(state, column),
                 .has_numbers = found->counts[KF_LOOKS_NUMBER] > 0,
                 .is_unnamed = survey->names && is_no_name(survey->names[column])};
    /* Keys such as 17 and A1 may share a column. */
    if (next.kind == KF_LOOKS_NUMBER && found->counts[KF_LOOKS_TEXT] > found->counts[KF_LOOKS_NUMBER])
        next.kind = KF_LOOKS_TEXT;
    bool has_own_name = found->span > 1 && next.kind != KF_LOOKS_DATE && survey->names && !survey->names_spans;
    next.place.count = has_own_name ? 1 : KF_MAX(found->span, 1);
    for (uint32_t i = 0; i < next.place.count; i++)
        next.place.columns[i] = column + i;
    return next;
}

static void list_items(inference *state) {
    item last = {.named_as = NOT_NAMED};
    for (uint32_t column = 0; column < state->survey->outline.width; column += last.place.count) {
        bool follows_time = last.named_as == KF_AS_TIME;
        last = describe(state, column);
        bool is_date = last.kind == KF_LOOKS_DATE && last.named_as != KF_AS_VALUE;
        if (is_date && !state->dates++)
            state->date = last;
        bool is_index = column == 0 && last.is_unnamed && !is_date && last.named_as == NOT_NAMED;
        if (is_index || (follows_time && last.named_as == KF_AS_TIME))
            continue;
        if (state->count < KF_COUNT(state->items))
            state->items[state->count] = last;
        state->count++;
        if (last.kind != KF_LOOKS_MISSING || last.named_as != NOT_NAMED || (state->survey->names && !last.is_unnamed))
            state->solid = state->count;
    }
}

static bool can_play(const inference *state, const item *column, kf_reading_role role) {
    if (column->named_as != NOT_NAMED)
        return column->named_as == (int)role && (role != KF_AS_VALUE || state->names[role].count == 1);
    if (role != KF_AS_KEY && state->names[role].count)
        return false;
    if (role == KF_AS_TIME)
        return column->kind == KF_LOOKS_DATE;
    if (role == KF_AS_VALUE)
        return column->kind == KF_LOOKS_MISSING || (column->has_numbers && column->kind != KF_LOOKS_DATE);
    return column->kind != KF_LOOKS_DATE && !column->is_unnamed && column->place.count == 1 &&
           !kf_survey_has_short_years(state->survey, column->place.columns[0]);
}

/* A job that needs a value is better told that `-3℃/6℃` is not a number than asked where the value is. */
static bool is_bad_value(const inference *state, const item *column) {
    return state->survey->cells.rules->needs_value && !state->names[KF_AS_VALUE].count &&
           column->named_as == NOT_NAMED && column->kind == KF_LOOKS_TEXT;
}

/* Sets the key and the value if the first `count` items are one of the layouts. */
static bool match_layout(const inference *state, size_t count, kf_roles *roles) {
    const item *items = state->items, *key = nullptr, *time = nullptr;
    if (count < 2 || count > WIDEST_LAYOUT)
        return false;
    if (can_play(state, &items[count - 2], KF_AS_TIME))
        time = &items[count - 2];
    if (!can_play(state, &items[count - 1], KF_AS_VALUE) && !(time && is_bad_value(state, &items[count - 1])))
        return false;
    if (count == WIDEST_LAYOUT || !time) {
        key = &items[0];
        bool is_plainly_key = time || key->kind != KF_LOOKS_NUMBER || key->named_as == KF_AS_KEY;
        if (!can_play(state, key, KF_AS_KEY) || !is_plainly_key || (count == WIDEST_LAYOUT && !time))
            return false;
    }
    roles->places[KF_AS_VALUE] = items[count - 1].place;
    roles->has_timed_layout = time != nullptr;
    if (key && !state->survey->cells.rules->input->no_key)
        roles->places[KF_AS_KEY] = key->place;
    return true;
}

bool kf_roles_infer(kf_roles *roles, kf_survey *survey, const kf_names named[KF_READING_ROLES], kf_error *error) {
    inference state = {.survey = survey, .names = named};
    memset(roles, 0, sizeof *roles);
    for (int role = 0; role < KF_READING_ROLES; role++)
        if (!place_named(&state, (kf_reading_role)role, error))
            return false;
    (void)kf_survey_columns(survey);
    list_items(&state);
    /* The first of the empty columns may be a value that is missing so far. */
    if (!match_layout(&state, state.solid, roles) && state.solid < state.count)
        (void)match_layout(&state, state.solid + 1, roles);
    roles->dates = state.dates;
    if (state.dates == 1)
        roles->places[KF_AS_TIME] = state.date.place;
    for (int role = 0; role < KF_READING_ROLES; role++)
        if (named[role].count)
            roles->places[role].count = 0;
    return true;
}
