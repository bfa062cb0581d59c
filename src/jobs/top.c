/* The options and the reducer of `keyfold top`. */
#include "jobs/top.h"

#include "base/limits.h"
#include "jobs/labels.h"
#include "jobs/timeline.h"

enum { DEFAULT_COUNT = 10 };

typedef struct {
    const kf_top_job *job;
    kf_space space;
    kf_labels labels;
    kf_buffer prefix, value;
} top_reducer;

static bool reducer_init(const void *job, void *state, kf_space space, kf_error *) {
    top_reducer *reducer = state;
    *reducer = (top_reducer){.job = job, .space = space, .labels.scheme = job};
    return true;
}

static void reducer_release(void *state) {
    top_reducer *reducer = state;
    kf_labels_release(&reducer->labels);
    kf_buffer_release(&reducer->prefix);
    kf_buffer_release(&reducer->value);
}

static bool add_kept(const kf_plan *plan, kf_text packed, kf_rows *rows, kf_error *error) {
    const uint8_t *at = (const uint8_t *)packed.data;
    kf_uses kept = plan->wanted[KF_WANTED_KEEP];
    for (size_t i = 0; i < kept.count; i++) {
        size_t size = (size_t)kf_get_integer(&at);
        kf_text text = {(const char *)at, size};
        if (!kf_check_utf8(text, plan->fields[kept.items[i].field].name, error))
            return false;
        kf_rows_add_text(rows, text);
        at += size;
    }
    return true;
}

static bool add_row(const top_reducer *reducer, const kf_merger *in, int64_t period, uint64_t rank, kf_outlet *outlet,
                    kf_error *error) {
    const kf_plan *plan = reducer->job->scheme.plan;
    const uint8_t *at = (const uint8_t *)in->key.data + reducer->prefix.size;
    kf_decimal value = kf_get_ordered_decimal(&at, 0);
    kf_labels_begin_row(&reducer->labels, period, &outlet->rows);
    kf_rows_add_count(&outlet->rows, rank);
    if (plan->time != KF_NO_FIELD)
        kf_rows_add_time(&outlet->rows, kf_get_ordered_time(&at, 0), &plan->clock);
    kf_rows_add_decimal(&outlet->rows, reducer->job->lowest ? value.digits : -value.digits, value.exponent);
    if (!add_kept(plan, in->value, &outlet->rows, error))
        return false;
    kf_rows_end_row(&outlet->rows);
    return kf_outlet_poll(outlet, error);
}

static bool is_under_prefix(const top_reducer *reducer, const kf_merger *in) {
    return in->has_record && kf_key_starts_with(in->key, kf_buffer_text(&reducer->prefix));
}

static bool skip_prefix(const top_reducer *reducer, kf_merger *in, kf_error *error) {
    bool ok = true;
    while (ok && is_under_prefix(reducer, in))
        ok = kf_merger_advance(in, error);
    return ok;
}

static bool rank_group(top_reducer *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    const kf_top_job *job = reducer->job;
    const kf_keyed_period group = kf_labels_period(&reducer->labels, in->key);
    if (!kf_key_remember(&reducer->prefix, (kf_text){in->key.data, group.size}, error))
        return false;
    outlet->counters.groups++;
    for (uint64_t place = 1, rank = 0; is_under_prefix(reducer, in); place++) {
        kf_text rest = {in->key.data + group.size, in->key.size - group.size};
        if (!job->ties || place == 1 || !kf_key_starts_with(rest, kf_buffer_text(&reducer->value)))
            rank = place;
        if (rank > job->count)
            break;
        if (job->ties && rank == place) {
            const uint8_t *end = (const uint8_t *)rest.data;
            (void)kf_get_ordered_decimal(&end, 0);
            if (!kf_key_remember(&reducer->value, kf_text_between(rest.data, end), error))
                return false;
        }
        if (!add_row(reducer, in, group.period, rank, outlet, error) || !kf_merger_advance(in, error))
            return false;
    }
    return skip_prefix(reducer, in, error);
}

static bool rank_groups(void *state, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    top_reducer *reducer = state;
    bool ok = true;
    while (ok && in->has_record) {
        ok = kf_labels_set_key(&reducer->labels, in->key, outlet->rows.style, error);
        while (ok && in->has_record && kf_labels_have_key(&reducer->labels, in->key))
            ok = rank_group(reducer, in, outlet, error);
    }
    return ok;
}

/* The first record under each --one-per is its best. It goes on without that part of its key. */
static bool pass_on_best(top_reducer *reducer, kf_merger *in, kf_sorter *sorter, kf_error *error) {
    const kf_top_job *job = reducer->job;
    size_t group_size = kf_scheme_group_size(&job->scheme, in->key);
    const uint8_t *rest = (const uint8_t *)in->key.data + group_size;
    if (kf_is_given(job->one_per))
        (void)kf_get_integer(&rest);
    for (size_t i = 0; i < job->scheme.plan->wanted[KF_WANTED_ONE_PER].count; i++)
        kf_skip_ordered_text(&rest, 0);
    uint8_t *out = kf_sorter_begin(sorter, in->key.size + in->value.size, error);
    if (!out)
        return false;
    out = kf_copy_short(kf_copy_short(out, in->key.data, group_size), rest, kf_text_between(rest, in->value.data).size);
    return kf_sorter_end(sorter, out, kf_copy_short(out, in->value.data, in->value.size), error) &&
           kf_key_remember(&reducer->prefix, kf_text_between(in->key.data, rest), error) &&
           skip_prefix(reducer, in, error);
}

static bool rank_best(void *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    const kf_order by_bytes = {.parts = 1};
    kf_sorter sorter;
    kf_sorter_init(&sorter, &by_bytes, ((top_reducer *)reducer)->space);
    bool ok = true;
    while (ok && in->has_record)
        ok = pass_on_best(reducer, in, &sorter, error);
    return kf_reduce_nested(&sorter, ok, rank_groups, reducer, outlet, error);
}

static bool describe_result(const kf_scheme *scheme, kf_result_shape *shape, kf_arena *arena, kf_error *error) {
    const kf_plan *plan = scheme->plan;
    const kf_field *value = &plan->fields[plan->values.items[0].field];
    kf_uses kept = plan->wanted[KF_WANTED_KEEP];
    kf_result_column *columns = KF_ARENA_NEW(arena, kf_result_column, plan->keys.count + 5 + kept.count, error);
    if (!columns)
        return false;
    size_t count = kf_scheme_columns(scheme, columns);
    columns[count++] = (kf_result_column){.name = "rank", .kind = KF_CELL_RANK};
    if (plan->time != KF_NO_FIELD)
        columns[count++] = (kf_result_column){.name = plan->fields[plan->time].name, .kind = KF_CELL_TIME};
    columns[count++] = (kf_result_column){value->name, KF_CELL_NUMBER, nullptr, value->name, value->unit};
    for (size_t i = 0; i < kept.count; i++)
        columns[count++] = (kf_result_column){.name = plan->fields[kept.items[i].field].name, .kind = KF_CELL_TEXT};
    shape->columns = columns;
    shape->column_count = count;
    return true;
}

static bool prepare(void *context, const kf_plan *plan, kf_engine_job *job, kf_arena *arena, kf_error *error) {
    kf_top_job *top = context;
    *job = (kf_engine_job){.reducer_size = sizeof(top_reducer),
                           .reducer_init = reducer_init,
                           .reduce = top->has_one_per ? rank_best : rank_groups,
                           .reducer_release = reducer_release};
    kf_top_set_mapper(job);
    job->overhead = top->has_one_per && plan->wanted[KF_WANTED_KEEP].count ? KF_NESTED_OVERHEAD : 0;
    if (kf_is_given(top->one_per))
        kf_grid_init(&top->one_per_grid, top->one_per, top->scheme.offset, plan->clock.zone);
    return kf_scheme_prepare(&top->scheme, plan, job, error) &&
           describe_result(&top->scheme, &job->shape, arena, error) &&
           kf_timeline_wrap(&top->scheme, job, arena, error);
}

static bool parse_options(kf_top_job *top, const kf_top_options *options, kf_request *request, kf_error *error) {
    kf_length length;
    if (options->grouping.session)
        return kf_wrong_call(error, "--session works with stats and sort, not with top");
    if (options->one_per && !kf_length_parse(kf_text_of(options->one_per), &length))
        request->wanted[KF_WANTED_ONE_PER] = (kf_wanted){"--one-per", {&options->one_per, 1}, KF_TEXT, false};
    else if (!kf_parse_length_option("--one-per", options->one_per, &top->one_per, error))
        return false;
    kf_request_length(request, top->one_per);
    top->scheme.has_other_grid = kf_is_given(top->one_per);
    return kf_parse_count_option("-n", options->count, 1, KF_MAX_TOP, &top->count, error) &&
           kf_scheme_parse(&top->scheme, &options->grouping, request, error);
}

kf_status kf_top(const kf_top_options *options, const kf_settings *settings, kf_report *report) {
    kf_top_job top = {
        .count = DEFAULT_COUNT, .lowest = options->lowest, .ties = options->ties, .has_one_per = options->one_per};
    kf_command command = {
        .request = {.time = KF_IF_PRESENT, .value = KF_NEEDED, .wanted = {{"--keep", options->keep, KF_TEXT, false}}},
        .prepare = prepare,
        .context = &top};
    kf_error error;
    if (!parse_options(&top, options, &command.request, &error))
        return kf_refuse_command(&error, report);
    return kf_run_command(&command, settings, report);
}
