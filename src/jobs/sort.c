/* `keyfold sort`. A record's key is the group, the fields of the order and the row's position; its value is the row. */
#include "jobs/groups.h"
#include "jobs/timeline.h"

#include "base/limits.h"

enum { STRIP = 32 };

typedef struct {
    kf_mapping mapping;
    kf_groups groups;
    kf_buffer scratch, keys;
    kf_decimal_cache cache;
} sort_mapper;

static bool mapper_init(const void *job, void *mapper, kf_error *) {
    kf_groups_init(&((sort_mapper *)mapper)->groups, job);
    return true;
}

static void mapper_release(void *mapper) {
    kf_groups_release(&((sort_mapper *)mapper)->groups);
    kf_buffer_release(&((sort_mapper *)mapper)->scratch);
    kf_buffer_release(&((sort_mapper *)mapper)->keys);
}

/* A few rows' keys, which are written a field at a time: one tight loop for each. */
typedef struct {
    size_t first, count;
    uint8_t *start[STRIP], *end[STRIP];
    size_t text_size[STRIP];
} strip;

KF_INLINE uint8_t *put_missing(uint8_t *out) {
    *out = KF_ORDERED_MISSING;
    return out + 1;
}

KF_INLINE void put_narrow(kf_decimal_cache *cache, strip *rows, const kf_column *column, int64_t sign,
                          bool has_missing) {
    const int64_t *values = column->values + rows->first;
    const uint8_t *missing = column->missing + rows->first;
    const int exponent = column->exponent;
#pragma GCC unroll 4
    for (size_t i = 0, count = rows->count; i < count; i++)
        rows->end[i] = has_missing && missing[i]
                           ? put_missing(rows->end[i])
                           : kf_put_cached_decimal(cache, rows->end[i], values[i] * sign, exponent);
}

static void put_wide(strip *rows, const kf_column *column, int64_t sign) {
    for (size_t i = 0, row = rows->first; i < rows->count; i++, row++) {
        kf_decimal value = {column->wide[row].digits * sign, column->wide[row].exponent};
        rows->end[i] = column->missing[row] ? put_missing(rows->end[i]) : kf_put_ordered_decimal(rows->end[i], value);
    }
}

KF_INLINE void put_numbers(kf_decimal_cache *cache, strip *rows, const kf_column *column, int64_t sign) {
    if (column->is_wide)
        put_wide(rows, column, sign);
    else if (column->has_missing)
        put_narrow(cache, rows, column, sign, true);
    else
        put_narrow(cache, rows, column, sign, false);
}

/* KF_NO_TIME comes last in either direction. */
KF_INLINE void put_integers(strip *rows, const int64_t *numbers, bool descending) {
#pragma GCC unroll 4
    for (size_t i = 0, first = rows->first, count = rows->count; i < count; i++) {
        int64_t number = numbers[first + i];
        rows->end[i] = kf_put_integer(rows->end[i], descending && number != KF_NO_TIME ? -number : number);
    }
}

/* Five bytes hold twice the seconds of any time from year 1 to 9999, plus one if a fraction follows. */
KF_INLINE void put_times(strip *rows, const kf_column *column, bool descending) {
    const int64_t *seconds = column->values + rows->first, middle = INT64_C(1) << 38;
    const uint32_t *nanos = column->nanos + rows->first;
    const uint64_t flip = descending ? UINT64_MAX : 0;
    uint64_t words[STRIP];
    for (size_t i = 0; i < rows->count; i++) {
        uint64_t word = ((uint64_t)(seconds[i] + middle) * 2 + (nanos[i] != 0)) << 24 ^ flip;
        words[i] = __builtin_bswap64(seconds[i] == KF_NO_TIME ? UINT64_MAX : word);
    }
#pragma GCC unroll 4
    for (size_t i = 0, count = rows->count; i < count; i++) {
        uint8_t *out = rows->end[i];
        rows->end[i] = out + 5;
        kf_store64(out, words[i]);
    }
    for (size_t i = 0; column->has_nanos && i < rows->count; i++)
        if (nanos[i] && seconds[i] != KF_NO_TIME)
            rows->end[i] = kf_put_integer(rows->end[i], (int64_t)(nanos[i] ^ flip));
}

/* A row whose texts are too long cuts the strip short. */
static void put_texts(sort_mapper *mapper, strip *rows, const kf_batch *batch, kf_use use) {
    for (size_t i = 0; i < rows->count; i++) {
        kf_text text = kf_batch_text(batch, use.field, rows->first + i, &mapper->scratch);
        uint8_t *out = rows->end[i];
        if ((rows->text_size[i] += text.size) > KF_MAX_KEY) {
            rows->count = i;
            return;
        }
        rows->end[i] = text.size ? kf_put_ordered_bytes(out, text) : put_missing(out);
        if (text.size && use.descending)
            kf_invert(out, rows->end[i]);
    }
}

KF_INLINE void put_field(sort_mapper *mapper, strip *rows, const kf_batch *batch, kf_use use) {
    const kf_column *column = &batch->columns[use.field];
    if (!column->values)
        put_texts(mapper, rows, batch, use);
    else if (column->missing)
        put_numbers(&mapper->cache, rows, column, use.descending ? -1 : 1);
    else if (column->nanos)
        put_times(rows, column, use.descending);
    else
        put_integers(rows, column->values, use.descending);
}

KF_HOT static bool map_strip(sort_mapper *mapper, const kf_batch *shared, strip *rows, kf_error *error) {
    const kf_groups *groups = &mapper->groups;
    const kf_uses order = shared->plan->wanted[0];
    for (size_t i = 0; groups->keys.ids && i < rows->count; i++) {
        kf_text key = kf_keys_of_row(&groups->keys, rows->first + i);
        rows->end[i] = kf_copy_short(rows->end[i], key.data, key.size);
    }
    if (groups->has_period)
        put_integers(rows, groups->periods, false);
    for (size_t i = 0; i < order.count; i++)
        put_field(mapper, rows, shared, order.items[i]);
    const kf_batch batch = *shared; /* a copy, which the bytes written cannot alias */
    const uint64_t base = batch.chunk ? batch.chunk->position : 0;
    kf_text keys[STRIP], lines[STRIP];
    for (size_t i = 0, row = rows->first, count = rows->count; i < count; i++, row++) {
        lines[i] = kf_batch_line(&batch, row);
        __builtin_prefetch(lines[i].data + 1024);
        uint64_t position = batch.positions ? batch.positions[row] : base + (uint64_t)(lines[i].data - batch.text);
        keys[i] = kf_text_between(rows->start[i], kf_put_integer(rows->end[i], (int64_t)(position & INT64_MAX)));
    }
    return kf_sorter_add_all(mapper->mapping.sorter, keys, lines, rows->count, error);
}

static bool map(void *state, const kf_batch *batch, kf_error *error) {
    sort_mapper *mapper = state;
    kf_groups *groups = &mapper->groups;
    const kf_uses order = batch->plan->wanted[0];
    size_t text_room = 0;
    for (size_t i = 0; i < order.count; i++)
        text_room = batch->columns[order.items[i].field].values ? text_room : 2 * (size_t)KF_MAX_KEY;
    size_t stride = (order.count + 2) * KF_ORDERED_MOST + text_room;
    stride += groups->keys.uses.count ? 2 * (size_t)KF_MAX_KEY + groups->keys.uses.count * KF_ORDERED_MOST : 0;
    uint8_t *keys = (uint8_t *)kf_buffer_room(&mapper->keys, STRIP * stride);
    if (!kf_buffer_check(&mapper->keys, error) || !kf_groups_label(groups, &mapper->mapping, batch, error))
        return false;
    strip rows;
    for (size_t i = 0; i < STRIP; i++)
        rows.start[i] = keys + i * stride;
    for (size_t first = 0; first < batch->count; first += STRIP) {
        size_t count = KF_MIN(STRIP, batch->count - first);
        rows.first = first, rows.count = count;
        memcpy(rows.end, rows.start, sizeof rows.end);
        if (text_room)
            memset(rows.text_size, 0, sizeof rows.text_size);
        if (!map_strip(mapper, batch, &rows, error))
            return false;
        if (rows.count < count)
            return kf_refuse_long_key(error) || kf_mapping_blame(&mapper->mapping, first + rows.count, error);
    }
    if (kf_groups_are_spent(groups, &mapper->mapping, batch->count, 0))
        kf_groups_clear(groups);
    return kf_buffer_check(&mapper->scratch, error);
}

typedef struct {
    const kf_scheme *scheme;
    const kf_source *source; /* the first that has columns; all have the same */
    size_t columns;
    kf_buffer fields, scratch;
} sort_reducer;

static size_t first_with_columns(const kf_plan *plan) {
    size_t source = 0;
    while (source < plan->source_count && !plan->layouts[source]->columns)
        source++;
    return source;
}

static bool reducer_init(const void *job, void *state, kf_space, kf_error *error) {
    sort_reducer *reducer = state;
    reducer->scheme = job;
    const kf_plan *plan = reducer->scheme->plan;
    reducer->source = &plan->sources[first_with_columns(plan)];
    reducer->columns = plan->layouts[first_with_columns(plan)]->columns;
    return kf_array_cover(&reducer->fields, reducer->columns, sizeof(kf_text), error);
}

static void reducer_release(void *reducer) {
    kf_buffer_release(&((sort_reducer *)reducer)->fields);
    kf_buffer_release(&((sort_reducer *)reducer)->scratch);
}

/* A number that every format, JSON included, can take as it is written. */
static bool is_plain_number(kf_text text) {
    const char *at = text.data + (text.data[0] == '-'), *end = text.data + text.size, *first = at, *mark = nullptr;
    for (; at < end; at++)
        if (*at == '.' && !mark && at > first && at + 1 < end)
            mark = at;
        else if (!kf_is_digit(*at))
            return false;
    return end > first && (*first != '0' || (mark ? mark : end) == first + 1);
}

static bool is_number_column(const kf_plan *plan, size_t column) {
    const kf_place *places = plan->layouts[first_with_columns(plan)]->places;
    for (const kf_use *key = plan->keys.items; key < plan->keys.items + plan->keys.count; key++)
        if (plan->fields[key->field].kind == KF_TEXT && places[key->field].columns[0] == column)
            return false;
    return plan->headings[column].kind == KF_NUMBER;
}

static bool add_cells(sort_reducer *reducer, kf_text line, kf_rows *rows, kf_error *error) {
    const kf_plan *plan = reducer->scheme->plan;
    kf_text *fields = (kf_text *)reducer->fields.data, rest = line;
    if (!plan->cuts)
        (void)kf_split_row(&rest, reducer->source->dialect, fields, reducer->columns);
    for (size_t i = 0; i < reducer->columns; i++) {
        kf_text text =
            kf_plan_clean(plan, plan->cuts ? kf_cut_line(line, plan->cuts[i].start, plan->cuts[i].end) : fields[i],
                          &reducer->scratch);
        bool is_number = is_number_column(plan, i);
        char *out;
        if (!kf_check_utf8(text, plan->headings[i].name, error))
            return false;
        if (is_number && !text.size)
            kf_rows_add_empty(rows);
        else if (!is_number || !is_plain_number(text))
            kf_rows_add_text(rows, text);
        else if ((out = kf_rows_begin_plain(rows, text.size)))
            kf_rows_end_plain(rows, mempcpy(out, text.data, text.size));
    }
    kf_rows_end_row(rows);
    return kf_buffer_check(&reducer->scratch, error);
}

/* The current row, and those that are ready after it as far as they fit the buffer and the outlet's limit. */
KF_HOT static bool copy_rows(kf_merger *in, kf_outlet *outlet, kf_error *error) {
    kf_buffer *bytes = &outlet->rows.bytes;
    char *out = kf_buffer_room(bytes, in->value.size + 1);
    if (!out)
        return kf_out_of_memory(error);
    const char *full = bytes->data + KF_MIN(bytes->capacity, outlet->limit);
    size_t ready, done = 0;
    const char *const *records = kf_merger_ready(in, &ready);
    for (kf_text row = in->value;; done++) {
        out = kf_copy_short(out, row.data, row.size);
        *out++ = '\n';
        if (done == ready)
            break;
        __builtin_prefetch(out + 1024, 1);
        kf_prefetch_record(records[done + KF_LOOKAHEAD]);
        kf_pair next = kf_pair_at(records[done]);
        row = (kf_text){next.key + next.key_size, next.value_size};
        if ((ptrdiff_t)row.size >= full - out)
            break;
    }
    kf_merger_skip(in, done);
    kf_buffer_end_at(bytes, out);
    outlet->rows.count += 1 + done;
    return true;
}

static bool reduce(void *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    bool ok = true;
    while (ok && in->has_record)
        ok =
            (outlet->rows.style ? add_cells(reducer, in->value, &outlet->rows, error) : copy_rows(in, outlet, error)) &&
            kf_outlet_poll(outlet, error) && kf_merger_advance(in, error);
    return ok;
}

static bool describe_result(const kf_plan *plan, kf_result_shape *shape, kf_arena *arena, kf_error *error) {
    size_t first = first_with_columns(plan);
    shape->has_input_rows = true;
    if (first == plan->source_count)
        return true;
    shape->input_delimiter = plan->sources[first].dialect.delimiter;
    shape->input_header = plan->layouts[first]->header;
    shape->column_count = plan->layouts[first]->columns;
    kf_result_column *columns = KF_ARENA_NEW(arena, kf_result_column, shape->column_count, error);
    for (size_t i = 0; columns && i < shape->column_count; i++)
        columns[i] = (kf_result_column){.name = plan->headings[i].name,
                                        .kind = is_number_column(plan, i) ? KF_CELL_NUMBER : KF_CELL_TEXT};
    shape->columns = columns;
    return columns;
}

static bool prepare(void *context, const kf_plan *plan, kf_engine_job *job, kf_arena *arena, kf_error *error) {
    *job = (kf_engine_job){.keeping = KF_KEEP_ALL_ROWS,
                           .mapper_size = sizeof(sort_mapper),
                           .mapper_init = mapper_init,
                           .map = map,
                           .mapper_release = mapper_release,
                           .reducer_size = sizeof(sort_reducer),
                           .reducer_init = reducer_init,
                           .reduce = reduce,
                           .reducer_release = reducer_release};
    if (!kf_scheme_prepare(context, plan, job, error) || !describe_result(plan, &job->shape, arena, error))
        return false;
    job->order.together = nullptr; /* so that one large group is shared out too */
    return kf_timeline_wrap(context, job, arena, error);
}

kf_status kf_sort(const kf_sort_options *options, const kf_settings *settings, kf_report *report) {
    static const char *const by_time[] = {"time"};
    kf_scheme scheme = {};
    kf_wanted order = {"--order", options->order.count ? options->order : (kf_list){by_time, 1}, KF_AS_FOUND, true};
    kf_command command = {.request = {.wanted = {order}, .whole_rows = true}, .prepare = prepare, .context = &scheme};
    kf_error error;
    if (!kf_scheme_parse(&scheme, &options->grouping, &command.request, &error))
        return kf_refuse_command(&error, report);
    return kf_run_command(&command, settings, report);
}
