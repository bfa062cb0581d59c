/* Partial totals for each slot. Narrow numbers go into tallies, or are listed: for percentiles, or where totals do not
 * pay. Wide numbers, and statistics with a state of their own unless readings are listed, go into general totals. */
#include "jobs/stats_map.h"

enum { MOST_VALUES_LISTED = 1 << 18, MOST_READINGS_LISTED = 1 << 21, LISTINGS_IN_A_ROW = 8 };

/* With fewer rows than these, a slot is not worth a record of its own. */
enum { ROWS_FOR_TALLIES = 4, ROWS_FOR_MORE = 32 };

static bool mapper_init(const void *job, void *state, kf_error *error) {
    kf_stats_mapper *mapper = state;
    mapper->job = job;
    mapper->pages.shift = mapper->job->page_bits;
    kf_groups_init(&mapper->groups, job);
    mapper->columns = KF_NEW(kf_partials, mapper->job->columns, error);
    for (size_t i = 0; mapper->columns && i < mapper->job->columns; i++)
        mapper->columns[i].tallies.has_extremes = mapper->job->traits & KF_USES_EXTREMES;
    return mapper->columns;
}

static void mapper_release(void *state) {
    kf_stats_mapper *mapper = state;
    for (size_t i = 0; mapper->columns && i < mapper->job->columns; i++) {
        kf_buffer_release(&mapper->columns[i].tallies.slots);
        kf_buffer_release(&mapper->columns[i].general);
        kf_buffer_release(&mapper->columns[i].listed_slots);
        kf_buffer_release(&mapper->columns[i].listed_values);
    }
    kf_free(mapper->columns);
    kf_buffer_release(&mapper->ordered);
    kf_buffer_release(&mapper->ends);
    kf_buffer_release(&mapper->counts);
    kf_groups_release(&mapper->groups);
    kf_table_release(&mapper->lattice.periods);
    kf_table_release(&mapper->pages.periods);
}

KF_HOT static bool add_narrow(kf_stats_mapper *mapper, kf_partials *state, const kf_batch *batch,
                              const kf_column *column, size_t count, kf_error *error) {
    const uint32_t *slots = mapper->groups.slots;
    const int64_t *values = column->values;
    if (column->has_missing) {
        for (size_t row = 0; row < count; row++)
            mapper->present_slots[row] = column->missing[row] ? 0 : slots[row];
        slots = mapper->present_slots;
    }
    if (!(mapper->job->traits & KF_USES_RANKS) && !mapper->groups.shift)
        return kf_tallies_add(&state->tallies, mapper->groups.count, slots, values, count, error);
    kf_buffer_add(&state->listed_slots, slots, count * sizeof *slots);
    const size_t width = kf_listed_width(mapper);
    int64_t *listed = (int64_t *)kf_buffer_room(&state->listed_values, count * width * sizeof *values);
    if (!listed || state->listed_slots.failed)
        return kf_out_of_memory(error);
    const int64_t *periods = mapper->groups.periods, page = 1 << mapper->groups.shift;
    for (size_t row = 0; row < count; row++)
        listed[row] = values[row] * page + (periods[row] & (page - 1));
    for (size_t row = count; width == KF_TIMED_READING && row--;) {
        listed[width * row] = listed[row];
        listed[width * row + 1] = batch->columns[batch->plan->time].values[row];
        listed[width * row + 2] = (int64_t)kf_batch_position(batch, row);
    }
    kf_buffer_end_at(&state->listed_values, listed + count * width);
    return true;
}

[[gnu::cold]] static bool refuse_large_value(const kf_batch *batch, size_t field, size_t row, kf_error *error) {
    char text[KF_DECIMAL_TEXT];
    return kf_fail(error, "column %s: %s is too large to add up: the limit is 10^18",
                   KF_SHOW_STRING(batch->plan->fields[field].name),
                   KF_SHOW(((kf_text){text, kf_decimal_format(batch->columns[field].wide[row], text)})));
}

KF_INLINE bool to_units(const kf_batch *batch, size_t field, size_t row, kf_int128 *units, kf_error *error) {
    const kf_column *column = &batch->columns[field];
    if (!column->is_wide)
        *units = kf_narrow_to_units(column->values[row], (unsigned)-column->exponent);
    return !column->is_wide || kf_decimal_to_units(column->wide[row], units) ||
           refuse_large_value(batch, field, row, error);
}

static bool observe(const kf_stats_job *job, const kf_batch *batch, size_t field, size_t row, kf_observation *reading,
                    kf_error *error) {
    const kf_plan *plan = batch->plan;
    reading->value = kf_column_number(&batch->columns[field], row);
    if (job->traits & KF_USES_UNITS && !to_units(batch, field, row, &reading->units, error))
        return false;
    if (batch->durations) {
        reading->weight = batch->durations[row];
        return true;
    }
    if (job->traits & KF_USES_TIME) {
        reading->time = kf_column_time(&batch->columns[plan->time], row);
        reading->position = kf_batch_position(batch, row);
    }
    if (job->traits & KF_NEEDS_NO_NEGATIVES && reading->value.digits < 0)
        return kf_fail(error, "column %s: a negative value has no harmonic mean",
                       KF_SHOW_STRING(plan->fields[field].name)) ||
               kf_hint(error, "leave such rows out with --where, or list the value in --missing");
    return !(job->traits & KF_USES_WEIGHT) ||
           to_units(batch, plan->wanted[0].items[0].field, row, &reading->weight, error);
}

static bool add_wide(kf_stats_mapper *mapper, size_t slot, size_t column, kf_basics *basics,
                     const kf_observation *reading, kf_error *error) {
    if (!basics->count++)
        basics->min = basics->max = reading->value;
    else if (mapper->job->traits & KF_USES_EXTREMES && kf_decimal_order(&reading->value, &basics->min) < 0)
        basics->min = reading->value;
    else if (mapper->job->traits & KF_USES_EXTREMES && kf_decimal_order(&reading->value, &basics->max) > 0)
        basics->max = reading->value;
    kf_sum_add_units(&basics->sum, reading->units);
    return !(mapper->job->traits & KF_USES_RANKS) ||
           kf_stats_emit_wide_value(mapper, slot, column, reading->units, error);
}

/* `*count` is cut short at a bad row, so that a later column can only find an earlier one. */
static bool add_general(kf_stats_mapper *mapper, const kf_batch *batch, size_t column, size_t *count, kf_error *error) {
    const kf_stats_job *job = mapper->job;
    size_t field = batch->plan->values.items[column].field;
    const kf_column *values = &batch->columns[field];
    char *general = kf_array_cover(&mapper->columns[column].general, mapper->groups.count, job->column_size, error);
    unsigned feed = batch->durations ? KF_USES_HOLDS : 0;
    kf_observation reading = {};
    for (size_t row = 0; general && row < *count; row++) {
        __builtin_prefetch(kf_totals_column(job, general, mapper->groups.slots[KF_MIN(row + 8, *count - 1)]), 1);
        kf_basics *basics = kf_totals_column(job, general, mapper->groups.slots[row]);
        if (values->missing[row]) {
            basics->missing += !feed && job->traits & KF_USES_MISSING;
            continue;
        }
        if (!observe(job, batch, field, row, &reading, error)) {
            *count = row;
            (void)kf_mapping_blame(&mapper->mapping, row, error);
            return true;
        }
        if (values->is_wide && !feed && !add_wide(mapper, mapper->groups.slots[row], column, basics, &reading, error))
            return false;
        if (feed || job->has_states)
            kf_feed_states(job, basics, &reading, feed);
    }
    return general;
}

static const kf_column *value_column(const kf_batch *batch, size_t column) {
    return &batch->columns[batch->plan->values.items[column].field];
}

static bool is_tallied(const kf_batch *batch, size_t column) {
    return !batch->durations && !value_column(batch, column)->is_wide;
}

/* The reducer feeds listed readings to the states, as far as those need only a value, a second and a position. */
static bool can_be_listed(const kf_stats_job *job, const kf_batch *batch) {
    return !(job->traits & (KF_USES_WEIGHT | KF_NEEDS_NO_NEGATIVES)) &&
           !(job->traits & KF_USES_TIME && batch->columns[batch->plan->time].has_nanos);
}

static bool needs_general(const kf_stats_mapper *mapper, const kf_batch *batch, size_t column) {
    const kf_stats_job *job = mapper->job;
    return !is_tallied(batch, column) || (job->has_states && !(mapper->groups.shift && can_be_listed(job, batch))) ||
           (value_column(batch, column)->has_missing && job->traits & KF_USES_MISSING);
}

/* What the mapper holds is emitted first if the batch has other places, could overflow a sum, or cannot be listed. */
static bool make_ready(kf_stats_mapper *mapper, const kf_batch *batch, kf_error *error) {
    bool must_flush = false;
    for (size_t i = 0; i < mapper->job->columns; i++) {
        const kf_column *column = value_column(batch, i);
        must_flush |= (mapper->groups.shift || mapper->lattice.width) && needs_general(mapper, batch, i);
        must_flush |= is_tallied(batch, i) &&
                      ((int)mapper->columns[i].places != -column->exponent ||
                       !kf_tallies_ask_for_room(&mapper->columns[i].tallies, column->magnitude, batch->count));
    }
    if (must_flush && !kf_stats_flush(mapper, error))
        return false;
    for (size_t i = 0; i < mapper->job->columns; i++)
        if (is_tallied(batch, i)) {
            mapper->columns[i].places = (unsigned)-value_column(batch, i)->exponent;
            kf_tallies_make_ready(&mapper->columns[i].tallies, value_column(batch, i)->magnitude, batch->count);
        }
    return true;
}

/* A round, from one flush to the next, keeps to the way in which it began. */
static bool may_use_lattice(const kf_stats_mapper *mapper, const kf_lattice *lattice, const kf_batch *batch) {
    bool may = mapper->job->page_bits && mapper->groups.keys.ids && (lattice->width || !mapper->rows);
    for (size_t i = 0; may && i < mapper->job->columns; i++)
        may = !needs_general(mapper, batch, i);
    return may;
}

static size_t most_lattice_slots(const kf_stats_mapper *mapper) {
    size_t size = 0;
    for (size_t i = 0; i < mapper->job->columns; i++)
        size += mapper->columns[i].tallies.size;
    return mapper->mapping.space.stress ? mapper->mapping.space.stress
                                        : kf_groups_memory_limit(&mapper->mapping) / KF_MAX(size, 1);
}

static bool try_lattice(kf_stats_mapper *mapper, kf_lattice *lattice, const kf_batch *batch, bool *is_placed,
                        kf_error *error) {
    return !may_use_lattice(mapper, lattice, batch) ||
           kf_lattice_place(lattice, &mapper->groups, batch->count, mapper->mapping.expected_rows,
                            most_lattice_slots(mapper), is_placed, error);
}

static bool find_slots(kf_stats_mapper *mapper, const kf_batch *batch, kf_error *error) {
    kf_groups *groups = &mapper->groups;
    bool is_placed = false;
    if (!make_ready(mapper, batch, error) || !kf_groups_label(groups, &mapper->mapping, batch, error) ||
        (kf_has_only_tallies(mapper->job) && !try_lattice(mapper, &mapper->lattice, batch, &is_placed, error)))
        return false;
    if (is_placed)
        groups->shift = 0;
    if (groups->shift && !try_lattice(mapper, &mapper->pages, batch, &is_placed, error))
        return false;
    if (!is_placed && (mapper->lattice.width || mapper->pages.width)) {
        /* A new round, with empty lattices, cannot come here again. */
        unsigned shift = groups->shift;
        if (!kf_stats_flush(mapper, error))
            return false;
        groups->shift = shift;
        return find_slots(mapper, batch, error);
    }
    return is_placed || kf_groups_number(groups, batch, error);
}

static bool map(void *state, const kf_batch *batch, kf_error *error) {
    kf_stats_mapper *mapper = state;
    if (!find_slots(mapper, batch, error))
        return false;
    size_t count = batch->count, memory = 0, listed = 0;
    for (size_t i = 0; i < mapper->job->columns; i++) {
        const kf_column *column = value_column(batch, i);
        kf_partials *each = &mapper->columns[i];
        if ((is_tallied(batch, i) && !add_narrow(mapper, each, batch, column, count, error)) ||
            (needs_general(mapper, batch, i) && !add_general(mapper, batch, i, &count, error)))
            return false;
        memory +=
            each->tallies.slots.size + each->general.size + each->listed_slots.size + 2 * each->listed_values.size;
        listed = KF_MAX(listed, each->listed_values.size / sizeof(int64_t));
    }
    if (count < batch->count)
        return false;
    kf_groups *groups = &mapper->groups;
    mapper->rows += count;
    memory += kf_table_memory(&mapper->lattice.periods) + kf_table_memory(&mapper->pages.periods);
    memory += groups->shift ? groups->count * sizeof(uint32_t) : 0; /* for the counting sort */
    bool should_retry = mapper->lattice.retry_after && mapper->rows >= mapper->lattice.retry_after;
    if (!kf_groups_are_spent(groups, &mapper->mapping, count, memory) && !kf_lattice_is_spent(&mapper->lattice) &&
        !should_retry && listed < (groups->shift ? MOST_READINGS_LISTED : MOST_VALUES_LISTED))
        return true;
    /* A round of totals now and then shows whether they have begun to pay. */
    size_t paying_rows = kf_has_only_tallies(mapper->job)     ? ROWS_FOR_TALLIES
                         : mapper->job->traits & KF_USES_TIME ? ROWS_FOR_MORE / KF_TIMED_READING
                                                              : ROWS_FOR_MORE;
    bool should_list =
        groups->shift ? ++mapper->listings % LISTINGS_IN_A_ROW : mapper->rows < paying_rows * groups->count;
    if (!kf_stats_flush(mapper, error))
        return false;
    groups->shift = should_list ? mapper->job->page_bits : 0;
    return true;
}

void kf_stats_set_mapper(kf_engine_job *job) {
    job->mapper_size = sizeof(kf_stats_mapper);
    job->mapper_init = mapper_init;
    job->map = map;
    job->mapper_flush = kf_stats_flush;
    job->mapper_release = mapper_release;
}
