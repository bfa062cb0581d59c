/* The options of `keyfold stats`, and its columns. */
#include "jobs/stats.h"

#include "base/limits.h"
#include "jobs/timeline.h"
#include "types/number.h"

enum { DEFAULT_DECIMALS = 3, MOST_STATISTICS = 256, MOST_PAGE_SIZE = 256 << 10, MOST_PAGE_COLUMNS = 64 };

void kf_column_totals_merge(const kf_stats_job *job, kf_basics *basics, const kf_basics *more) {
    kf_basics_merge(basics, more);
    for (const kf_chosen *chosen = job->chosen; chosen < job->chosen + job->chosen_count; chosen++)
        if (chosen->statistic->merge)
            chosen->statistic->merge(kf_state_of(basics, chosen), kf_state_of(more, chosen));
}

void kf_totals_merge(const kf_stats_job *job, void *totals, const void *more) {
    for (size_t column = 0; column < job->columns; column++)
        kf_column_totals_merge(job, kf_totals_column(job, totals, column), kf_totals_column(job, more, column));
}

static bool choose(kf_stats_job *job, const char *names, kf_error *error) {
    for (kf_text rest = kf_text_of(names), name; kf_text_split(&rest, ',', &name);) {
        if (job->chosen_count == MOST_STATISTICS)
            return kf_wrong_call(error, "--stat names more than the limit of %d statistics", MOST_STATISTICS);
        kf_chosen *chosen = &job->chosen[job->chosen_count++];
        name = kf_text_trim(name);
        if (!kf_statistic_parse(name, chosen, error) || !(chosen->name = kf_arena_copy(&job->arena, name, error)))
            return false;
        chosen->offset = job->column_size;
        job->column_size += chosen->statistic->state_size;
        job->traits |= chosen->statistic->traits;
    }
    return true;
}

static bool choose_all(kf_stats_job *job, const kf_stats_options *options, kf_error *error) {
    job->column_size = sizeof(kf_basics);
    bool ok = (job->chosen = KF_ARENA_NEW(&job->arena, kf_chosen, MOST_STATISTICS, error)) &&
              (options->stat.count || choose(job, "count,min,mean,max", error));
    for (size_t i = 0; ok && i < options->stat.count; i++)
        ok = choose(job, options->stat.items[i], error);
    return ok;
}

static bool parse_fill(kf_stats_job *job, const kf_stats_options *options, kf_error *error) {
    static const char *const modes[] = {
        [KF_FILL_EMPTY] = "empty", [KF_FILL_PREVIOUS] = "previous", [KF_FILL_LINEAR] = "linear"};
    if (!options->fill)
        return true;
    if (!options->grouping.per)
        return kf_wrong_call(error, "--fill needs --per");
    for (job->fill = KF_FILL_EMPTY; job->fill < KF_FILL_NUMBER; job->fill++)
        if (kf_text_is(kf_text_of(options->fill), modes[job->fill]))
            return true;
    kf_number number;
    kf_int128 units;
    if (kf_parse_number(kf_text_of(options->fill), '.', &number) != KF_NUMBER_OK || number.unit.size ||
        !kf_decimal_to_units(number.value, &units))
        return kf_wrong_call(error, "--fill takes empty, previous, linear or a number below 10^18, not '%s'",
                             KF_SHOW_STRING(options->fill));
    job->fill_number = number.value;
    return true;
}

static bool parse_options(kf_stats_job *job, const kf_stats_options *options, kf_request *request, kf_error *error) {
    kf_scheme *scheme = &job->scheme;
    if (!kf_parse_count_option("--decimals", options->decimals, 0, KF_MAX_DECIMALS, &job->decimals, error) ||
        !kf_parse_count_option("--min-count", options->min_count, 0, INT64_MAX, &job->min_count, error) ||
        !kf_parse_length_option("--every", options->every, &scheme->every, error) ||
        !kf_parse_length_option("--max-gap", options->max_gap, &scheme->max_gap, error) ||
        !kf_scheme_parse(scheme, &options->grouping, request, error) || !choose_all(job, options, error) ||
        !parse_fill(job, options, error))
        return false;
    for (size_t i = 0; job->fill != KF_FILL_LINEAR && i < job->chosen_count; i++)
        kf_statistic_round_early(&job->chosen[i], (int)job->decimals);
    if (!options->weight != !(job->traits & KF_USES_WEIGHT))
        return kf_wrong_call(error,
                             options->weight ? "--weight needs --stat weighted" : "--stat weighted needs --weight COL");
    scheme->has_holds = job->traits & KF_USES_HOLDS;
    if (options->max_gap && !options->fill && !scheme->has_holds)
        return kf_wrong_call(error, "--max-gap needs --fill or --stat time-weighted");
    if (options->weight)
        request->wanted[0] = (kf_wanted){"--weight", {&options->weight, 1}, KF_NUMBER, false};
    if (job->traits & KF_USES_TIME)
        request->time = KF_NEEDED;
    if (!job->min_count)
        job->traits |= KF_USES_MISSING;
    scheme->spans_periods = options->fill || options->every || options->grouping.session;
    return true;
}

static const char *column_name(const kf_stats_job *job, size_t column, const kf_chosen *chosen, kf_arena *arena,
                               kf_error *error) {
    if (job->columns == 1)
        return chosen->name;
    kf_buffer name = {};
    kf_buffer_printf(&name, "%s_%s", kf_value_name(job, column), chosen->name);
    const char *copy = kf_buffer_check(&name, error) ? kf_arena_copy(arena, kf_buffer_text(&name), error) : nullptr;
    kf_buffer_release(&name);
    return copy;
}

static bool describe_result(const kf_stats_job *job, kf_result_shape *shape, kf_arena *arena, kf_error *error) {
    const kf_plan *plan = job->scheme.plan;
    kf_result_column *columns =
        KF_ARENA_NEW(arena, kf_result_column, plan->keys.count + 2 + job->columns * job->chosen_count, error);
    if (!columns)
        return false;
    size_t count = kf_scheme_columns(&job->scheme, columns);
    for (size_t column = 0; column < job->columns; column++)
        for (const kf_chosen *chosen = job->chosen; chosen < job->chosen + job->chosen_count; chosen++) {
            const kf_field *field = &plan->fields[plan->values.items[column].field];
            kf_result_kind kind = chosen->statistic->kind;
            columns[count] = (kf_result_column){column_name(job, column, chosen, arena, error),
                                                kind == KF_RESULT_TIME ? KF_CELL_TIME : KF_CELL_NUMBER, chosen->name,
                                                field->name, kind == KF_RESULT_COUNT ? "" : field->unit};
            if (!columns[count++].name)
                return false;
        }
    shape->columns = columns;
    shape->column_count = count;
    return true;
}

static bool check_plan(const kf_stats_job *job, const kf_plan *plan, kf_error *error) {
    if (plan->wanted[0].count > 1)
        return kf_wrong_call(error, "--weight takes one column");
    for (size_t i = 0; job->scheme.has_holds && i < plan->keys.count; i++) {
        const kf_field *key = &plan->fields[plan->keys.items[i].field];
        if (key->kind == KF_DERIVED && key->derived.kind != KF_AT_FILE)
            return kf_wrong_call(error, "time-weighted cannot be used with %s as a key", key->name) ||
                   kf_hint(error, "a reading would hold until that key comes round again; use --per, or two commands");
    }
    return true;
}

static bool fits_a_page(const kf_stats_job *job) {
    return job->columns * job->column_size * KF_PAGE <= MOST_PAGE_SIZE &&
           job->columns * job->chosen_count <= MOST_PAGE_COLUMNS;
}

/* A page goes to one part, so with parts it must be small enough to leave them even. It also goes to one reducer,
 * and percentiles without keys could then leave the others idle. */
static bool can_have_pages(const kf_stats_job *job) {
    const kf_grid *grid = &job->scheme.windows.pieces;
    bool has_keys = job->scheme.plan->keys.count;
    bool is_small = has_keys && !grid->length.months && grid->length.seconds <= KF_HOUR;
    return kf_is_given(job->scheme.per) && !grid->by_instant && fits_a_page(job) && (!job->has_parts || is_small) &&
           (has_keys || !(job->traits & KF_USES_RANKS));
}

static bool prepare(void *context, const kf_plan *plan, kf_engine_job *job, kf_arena *arena, kf_error *error) {
    kf_stats_job *stats = context;
    stats->columns = plan->values.count;
    *job = (kf_engine_job){.keeping = stats->traits & KF_USES_MISSING ? KF_KEEP_MISSING_VALUES : KF_KEEP_READINGS};
    kf_stats_set_mapper(job);
    kf_stats_set_reducer(job);
    if (!check_plan(stats, plan, error) || !kf_scheme_prepare(&stats->scheme, plan, job, error))
        return false;
    /* Every row of a batch may open a slot before the mapper next looks at its memory. */
    job->overhead = stats->columns * (kf_batch_capacity(plan) * (stats->column_size + sizeof(kf_tally)) +
                                      2 * stats->chosen_count * sizeof(kf_result));
    for (const kf_chosen *chosen = stats->chosen; chosen < stats->chosen + stats->chosen_count; chosen++)
        stats->has_states |= chosen->statistic->add && !(chosen->statistic->traits & KF_USES_HOLDS);
    stats->page_bits = can_have_pages(stats) ? KF_PAGE_BITS : 0;
    stats->has_key_pages = !kf_scheme_has_period(&stats->scheme) && plan->keys.count && fits_a_page(stats);
    return describe_result(stats, &job->shape, arena, error) && kf_timeline_wrap(&stats->scheme, job, arena, error);
}

kf_status kf_stats(const kf_stats_options *options, const kf_settings *settings, kf_report *report) {
    kf_stats_job job = {.decimals = DEFAULT_DECIMALS, .min_count = 1, .has_parts = settings->output.parts > 1};
    kf_command command = {.request = {.value = KF_NEEDED, .many_values = true}, .prepare = prepare, .context = &job};
    kf_error error;
    kf_status status = parse_options(&job, options, &command.request, &error)
                           ? kf_run_command(&command, settings, report)
                           : kf_refuse_command(&error, report);
    kf_arena_release(&job.arena);
    return status;
}
