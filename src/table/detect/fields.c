/* From the request, the options and the model to the plan's fields. */
#include "table/detect/planner.h"

#include "base/limits.h"

#include <stdio.h>

static bool is_same_place(const kf_place *a, const kf_place *b) {
    return a->count && a->count == b->count && memcmp(a->columns, b->columns, a->count * sizeof *a->columns) == 0;
}

static bool is_same_field(const kf_planner *planner, size_t index, const kf_field *field, const kf_place *place) {
    const kf_field *known = &planner->fields[index];
    if (known->kind != field->kind)
        return false;
    if (field->kind == KF_DERIVED)
        return known->derived.kind == field->derived.kind && known->derived.step == field->derived.step;
    return is_same_place(&planner->bindings[index].place, place);
}

static bool add_field(kf_planner *planner, kf_field field, const kf_binding *binding, size_t *index, kf_error *error) {
    kf_plan *plan = planner->plan;
    for (*index = 0; *index < plan->field_count; ++*index)
        if (is_same_field(planner, *index, &field, &binding->place))
            return true;
    if (plan->field_count == KF_MAX_FIELDS)
        return kf_wrong_call(error, "a job can use at most %d columns", KF_MAX_FIELDS);
    field.unit = "";
    kf_buffer_add(&planner->field_store, &field, sizeof field);
    kf_buffer_add(&planner->binding_store, binding, sizeof *binding);
    planner->fields = (kf_field *)planner->field_store.data;
    planner->bindings = (kf_binding *)planner->binding_store.data;
    plan->field_count++;
    return kf_buffer_check(&planner->field_store, error) && kf_buffer_check(&planner->binding_store, error);
}

static kf_text header_name(const kf_survey *model, const kf_place *place, kf_kind kind) {
    bool has_one_name = place->count == 1 || (place->count && (kind == KF_NUMBER || model->names_spans));
    return model->names && has_one_name ? model->names[place->columns[0]] : kf_text_of("");
}

/* Gives a field its output name, unless it has one: the header's, or else `word` and any `number`. */
static bool name_field(kf_planner *planner, size_t index, const char *word, size_t number, bool is_printed,
                       kf_error *error) {
    kf_field *field = &planner->fields[index];
    const kf_place *place = &planner->bindings[index].place;
    kf_text name = header_name(&planner->model, place, field->kind);
    bool is_text = kf_text_is_utf8(name);
    if (!is_text && is_printed && !planner->request->whole_rows)
        return kf_fail(error, "the name of column %u, '%s', is not UTF-8", place->columns[0] + 1, KF_SHOW(name)) ||
               kf_hint(error, "name the file's encoding, such as --encoding latin1") ||
               kf_locate(error, kf_source_name(planner->model.source), 0);
    char numbered[32];
    (void)snprintf(numbered, sizeof numbered, "%s%.0zu", word, number);
    if (!field->name)
        field->name = kf_arena_copy(&planner->plan->arena, name.size && is_text ? name : kf_text_of(numbered), error);
    return field->name != nullptr;
}

static bool name_by_column(kf_planner *planner, size_t index, bool is_printed, kf_error *error) {
    const kf_place *place = &planner->bindings[index].place;
    return name_field(planner, index, "column", place->count ? place->columns[0] + 1 : 0, is_printed, error);
}

static bool add_named(kf_planner *planner, kf_names names, kf_kind kind, const char *option, size_t *index,
                      kf_error *error) {
    kf_binding binding = {option, names, KF_READING_ROLES, {.count = 0}};
    return kf_survey_place(&planner->model, names, kind, option, &binding.place, error) &&
           add_field(planner, (kf_field){.kind = kind}, &binding, index, error);
}

static bool add_inferred(kf_planner *planner, kf_reading_role role, kf_kind kind, size_t *index, kf_error *error) {
    const kf_survey *model = &planner->model;
    kf_binding binding = {kf_role_option(role), {}, role, planner->inferred.places[role]};
    bool has_one_name = kind != KF_TIME || model->names_spans;
    if (kind == KF_TEXT)
        binding.place.count = KF_MIN(binding.place.count, 1);
    if (model->names && binding.place.count && model->names[binding.place.columns[0]].size)
        binding.names = (kf_names){&model->names[binding.place.columns[0]], has_one_name ? 1 : binding.place.count};
    return add_field(planner, (kf_field){.kind = kind}, &binding, index, error);
}

static bool refuse_missing_role(const kf_planner *planner, kf_reading_role role, kf_error *error) {
    const char *file = kf_source_name(planner->model.source);
    if (role == KF_AS_TIME && planner->inferred.dates)
        kf_error_set(error, KF_WRONG_CALL, "%s has %zu columns of dates: name one with --time", KF_SHOW_STRING(file),
                     planner->inferred.dates);
    else
        kf_error_set(error, KF_WRONG_CALL, "cannot tell which column of %s is the %s: name it with %s",
                     KF_SHOW_STRING(file), kf_role_word(role), kf_role_option(role));
    bool has_short_years = false;
    for (size_t i = 0; i < planner->model.outline.width; i++)
        has_short_years |= kf_survey_has_short_years(&planner->model, i);
    return kf_survey_hint_columns(
        &planner->model, has_short_years ? "dates with two-digit years need --time-format, such as %m/%d/%y; " : "",
        error);
}

static bool is_available(const kf_planner *planner, kf_reading_role role) {
    return planner->named[role].count || planner->inferred.places[role].count;
}

/* The field for a role, or for its `nth` column. Where no file has a row, one that is nowhere to be found will do. */
static bool use_role(kf_planner *planner, kf_reading_role role, size_t nth, kf_kind kind, size_t *index,
                     kf_error *error) {
    kf_names names = planner->named[role];
    planner->is_used[role] = true;
    if (names.count)
        return add_named(planner, kind == KF_TIME ? names : (kf_names){names.items + nth, 1}, kind,
                         kf_role_option(role), index, error);
    return is_available(planner, role) || !planner->model.rows ? add_inferred(planner, role, kind, index, error)
                                                               : refuse_missing_role(planner, role, error);
}

static bool use_time(kf_planner *planner, bool is_needed, kf_error *error) {
    kf_plan *plan = planner->plan;
    plan->time_is_needed |= is_needed;
    return plan->time != KF_NO_FIELD ||
           (use_role(planner, KF_AS_TIME, 0, KF_TIME, &plan->time, error) &&
            name_field(planner, plan->time, "time", 0, !planner->request->many_values, error));
}

static bool use_derived(kf_planner *planner, kf_text name, size_t *index, kf_error *error) {
    kf_field field = {.kind = KF_DERIVED, .name = kf_arena_copy(&planner->plan->arena, name, error)};
    return field.name && kf_derived_parse(name, &field.derived, error) &&
           (field.derived.kind == KF_AT_FILE || use_time(planner, true, error)) &&
           add_field(planner, field, &(kf_binding){.role = KF_READING_ROLES}, index, error);
}

static kf_kind kind_found(kf_survey *model, uint32_t column) {
    const kf_profile *found = &kf_survey_columns(model)[column];
    if (found->kind == KF_LOOKS_DATE && found->counts[KF_LOOKS_DATE] >= found->counts[KF_LOOKS_TEXT])
        return KF_TIME;
    return found->kind == KF_LOOKS_NUMBER && found->counts[KF_LOOKS_NUMBER] >= found->counts[KF_LOOKS_TEXT] ? KF_NUMBER
                                                                                                            : KF_TEXT;
}

/* --scale applies to a value column wherever it is used, even by a job that takes no value. */
static bool mark_if_value(kf_planner *planner, size_t index, kf_error *error) {
    kf_names named = planner->named[KF_AS_VALUE];
    const kf_place *place = &planner->bindings[index].place;
    if (planner->fields[index].kind != KF_NUMBER)
        return true;
    planner->fields[index].is_value |= is_same_place(place, &planner->inferred.places[KF_AS_VALUE]);
    for (size_t i = 0; i < named.count; i++) {
        kf_place value;
        if (!kf_survey_place(&planner->model, (kf_names){named.items + i, 1}, KF_NUMBER, "--value", &value, error))
            return false;
        planner->fields[index].is_value |= is_same_place(place, &value);
    }
    return true;
}

bool kf_planner_use_column(kf_planner *planner, kf_text *name, kf_kind kind, const char *option, size_t *field,
                           kf_error *error) {
    kf_names names = {name, 1};
    if (kf_survey_is_derived(&planner->model, *name))
        return use_derived(planner, *name, field, error);
    if (kind == KF_AS_FOUND) {
        kf_place place;
        if (!kf_survey_place(&planner->model, names, KF_TEXT, option, &place, error))
            return false;
        kind = place.count ? kind_found(&planner->model, place.columns[0]) : KF_TEXT;
    }
    return add_named(planner, names, kind, option, field, error) && name_by_column(planner, *field, false, error) &&
           mark_if_value(planner, *field, error);
}

static kf_use *new_uses(kf_planner *planner, kf_uses *uses, size_t count, kf_error *error) {
    kf_use *items = KF_ARENA_NEW(&planner->plan->arena, kf_use, count, error);
    *uses = (kf_uses){items, count};
    return items;
}

/* How many fields a key or value has. */
static size_t count_fields(const kf_planner *planner, kf_reading_role role, kf_need need) {
    if (need == KF_UNUSED)
        return 0;
    return planner->named[role].count ? planner->named[role].count : need == KF_NEEDED || is_available(planner, role);
}

static bool choose_keys(kf_planner *planner, kf_error *error) {
    kf_names named = planner->named[KF_AS_KEY];
    size_t count = planner->rules.input->no_key ? 0 : count_fields(planner, KF_AS_KEY, planner->request->key);
    size_t columns = 0, number = 0;
    for (size_t i = 0; i < named.count; i++)
        columns += !kf_survey_is_derived(&planner->model, named.items[i]);
    planner->is_used[KF_AS_KEY] = planner->request->key != KF_UNUSED;
    kf_use *keys = new_uses(planner, &planner->plan->keys, count, error);
    for (size_t i = 0; keys && i < count; i++) {
        bool ok = named.count && kf_survey_is_derived(&planner->model, named.items[i])
                      ? use_derived(planner, named.items[i], &keys[i].field, error)
                      : use_role(planner, KF_AS_KEY, i, KF_TEXT, &keys[i].field, error) &&
                            name_field(planner, keys[i].field, "key", columns > 1 ? ++number : 0, true, error);
        if (!ok)
            return false;
    }
    return keys != nullptr;
}

static bool choose_values(kf_planner *planner, kf_need need, kf_error *error) {
    size_t count = count_fields(planner, KF_AS_VALUE, need);
    bool takes_many = planner->request->many_values;
    if (count > 1 && !takes_many)
        return kf_wrong_call(error, "--value names %zu columns, but this command takes one", count);
    kf_use *values = new_uses(planner, &planner->plan->values, count, error);
    for (size_t i = 0; values && i < count; i++) {
        if (!use_role(planner, KF_AS_VALUE, i, KF_NUMBER, &values[i].field, error) ||
            !name_field(planner, values[i].field, "value", count > 1 ? i + 1 : 0, count > 1 || !takes_many, error))
            return false;
        planner->fields[values[i].field].is_value = true;
    }
    return values != nullptr;
}

static bool order_by_role(kf_planner *planner, kf_reading_role role, kf_text *name, kf_kind kind, size_t *field,
                          kf_error *error) {
    kf_plan *plan = planner->plan;
    if (!is_available(planner, role) && kf_survey_has_name(&planner->model, *name))
        planner->named[role] = (kf_names){name, 1};
    if (kind != KF_AS_FOUND && kind != kf_role_kind(role))
        return use_role(planner, role, 0, kind, field, error) && name_by_column(planner, *field, false, error);
    if (!(role == KF_AS_TIME ? use_time(planner, true, error)
                             : plan->values.count || choose_values(planner, KF_NEEDED, error)))
        return false;
    *field = role == KF_AS_TIME ? plan->time : plan->values.items[0].field;
    return true;
}

static bool choose_order(kf_planner *planner, const kf_wanted *wanted, kf_text *name, kf_use *use, kf_error *error) {
    kf_kind kind = wanted->kind;
    for (const char *suffix; (suffix = kf_survey_take_suffix(&planner->model, name));) {
        use->descending |= strcmp(suffix, "desc") == 0;
        if (strcmp(suffix, "num") == 0 || strcmp(suffix, "text") == 0)
            kind = suffix[0] == 'n' ? KF_NUMBER : KF_TEXT;
    }
    for (kf_reading_role role = KF_AS_TIME; role <= KF_AS_VALUE; role++)
        if (kf_text_equal(*name, kf_text_of(kf_role_word(role))))
            return order_by_role(planner, role, name, kind, &use->field, error);
    return kf_planner_use_column(planner, name, kind, wanted->option, &use->field, error);
}

static bool choose_wanted(kf_planner *planner, const kf_wanted *wanted, kf_uses *uses, kf_error *error) {
    kf_names names;
    if (!kf_survey_split_names(&planner->model, wanted->names, &planner->arena, &names, error))
        return false;
    kf_use *items = new_uses(planner, uses, names.count, error);
    for (size_t i = 0; items && i < names.count; i++) {
        kf_text *name = &names.items[i];
        if (kf_survey_is_derived(&planner->model, *name))
            return kf_wrong_call(error, "%s: '%s' is not a column of the input", wanted->option, KF_SHOW(*name)) ||
                   kf_hint(error, "only --key and --where take the @ columns");
        if (!(wanted->is_order
                  ? choose_order(planner, wanted, name, &items[i], error)
                  : kf_planner_use_column(planner, name, wanted->kind, wanted->option, &items[i].field, error) &&
                        name_by_column(planner, items[i].field, wanted->kind != KF_NUMBER, error)))
            return false;
    }
    return items != nullptr;
}

static bool list_headings(kf_planner *planner, kf_error *error) {
    kf_survey *model = &planner->model;
    kf_heading *headings = KF_ARENA_NEW(&planner->plan->arena, kf_heading, model->outline.width, error);
    for (uint32_t i = 0; headings && i < model->outline.width; i++) {
        char numbered[32];
        (void)snprintf(numbered, sizeof numbered, "column%u", i + 1);
        kf_text name = model->names && model->names[i].size ? model->names[i] : kf_text_of(numbered);
        headings[i] = (kf_heading){kf_arena_copy(&planner->plan->arena, name, error), kind_found(model, i)};
        if (!headings[i].name)
            return false;
    }
    planner->plan->headings = headings;
    return headings != nullptr;
}

static bool choose_roles(kf_planner *planner, kf_error *error) {
    const kf_input *input = planner->rules.input;
    const kf_list options[KF_READING_ROLES] = {input->key, input->time, input->value};
    for (int role = 0; role < KF_READING_ROLES; role++)
        if (!kf_survey_split_names(&planner->model, options[role], &planner->arena, &planner->named[role], error))
            return false;
    if (!kf_roles_infer(&planner->inferred, &planner->model, planner->named, error) || !choose_keys(planner, error))
        return false;
    bool needs_time = planner->request->time == KF_NEEDED || planner->plan->has_range;
    bool has_time = needs_time || (planner->request->time == KF_IF_PRESENT && is_available(planner, KF_AS_TIME));
    return (!has_time || use_time(planner, needs_time, error)) &&
           choose_values(planner, planner->request->value, error);
}

/* As where a sheet gives the date only in each day's first row. Totals come last, so they are no gap. */
static bool has_gaps(const kf_survey *model, const kf_place *time) {
    const kf_outline *outline = &model->outline;
    bool has_blank = false;
    for (size_t i = outline->first; time->count && i < outline->count; i++) {
        if (!kf_outline_is_row(outline, i))
            continue;
        bool is_blank = !kf_outline_read(outline, i)->items[time->columns[0]].size;
        if (has_blank && (!is_blank || !outline->is_whole))
            return true;
        has_blank |= is_blank;
    }
    return false;
}

/* `Total,11` must not pass for a reading. Where the roles rest on a layout that has a time, every row needs one. */
static bool watch_for_totals(kf_planner *planner, kf_error *error) {
    kf_plan *plan = planner->plan;
    size_t field = plan->time, known = plan->field_count;
    bool is_worth_it = planner->inferred.has_timed_layout ||
                       (is_available(planner, KF_AS_TIME) && !planner->request->whole_rows && known < KF_MAX_FIELDS);
    if (plan->time_is_needed || !plan->values.count || !is_worth_it)
        return true;
    if (field == KF_NO_FIELD) {
        if (!use_role(planner, KF_AS_TIME, 0, KF_TIME, &field, error) ||
            !name_field(planner, field, "time", 0, false, error))
            return false;
        planner->is_used[KF_AS_TIME] = false;
        planner->fields[field].is_only_checked = field == known;
        planner->fields[field].is_only_for_totals = field == known && !planner->inferred.has_timed_layout;
    }
    planner->fields[field].shows_totals = true;
    planner->fields[field].has_gaps = has_gaps(&planner->model, &planner->bindings[field].place);
    return true;
}

bool kf_planner_choose_fields(kf_planner *planner, kf_error *error) {
    kf_plan *plan = planner->plan;
    if (!choose_roles(planner, error))
        return false;
    for (size_t i = 0; i < KF_MAX_WANTED; i++)
        if (!choose_wanted(planner, &planner->request->wanted[i], &plan->wanted[i], error))
            return false;
    if (!kf_planner_parse_filters(planner, error) || !watch_for_totals(planner, error) ||
        (planner->request->whole_rows && !list_headings(planner, error)))
        return false;
    planner->fields = (kf_field *)kf_arena_copy(&plan->arena, kf_buffer_text(&planner->field_store), error);
    plan->fields = planner->fields;
    return plan->fields != nullptr;
}
