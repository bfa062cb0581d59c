/* A record's key is the key columns, the time and the position; its value is the packed row. Under `--dedupe last`
 * the position is inverted, so that the row to keep always comes first. */
#include "jobs/timeline.h"

#include "jobs/keys.h"
#include "jobs/packed_row.h"
#include "jobs/sessions.h"

enum { BATCH_TEXT = 128 << 10 };

typedef struct {
    const kf_scheme *scheme;
    kf_engine_job inner;
    kf_packing packing;
    int64_t position_flip;
    /* A byte before the position puts readings before the rows of the same time that have no value, so that the
     * session or grid which a reading starts holds those too. */
    bool readings_lead;
} timeline;

static int64_t partition(void *job, kf_text key, size_t parts) {
    return kf_hash_to_part((kf_text){key.data, kf_scheme_key_size(((timeline *)job)->scheme, key)}, parts);
}

static bool together(void *job, kf_text a, kf_text b) {
    return kf_key_starts_with(a, (kf_text){b.data, kf_scheme_key_size(((timeline *)job)->scheme, b)});
}

typedef struct {
    kf_mapping mapping;
    const timeline *job;
    kf_keys keys;
} timeline_mapper;

static bool mapper_init(const void *job, void *state, kf_error *) {
    timeline_mapper *mapper = state;
    mapper->job = job;
    mapper->keys.uses = mapper->mapping.plan->keys;
    return true;
}

static void mapper_release(void *mapper) {
    kf_keys_release(&((timeline_mapper *)mapper)->keys);
}

KF_HOT static bool map(void *state, const kf_batch *batch, kf_error *error) {
    timeline_mapper *mapper = state;
    const timeline *job = mapper->job;
    kf_sorter *sorter = mapper->mapping.sorter;
    if (!kf_keys_find(&mapper->keys, &mapper->mapping, batch, error))
        return false;
    for (size_t row = 0; row < batch->count; row++) {
        kf_text key = kf_keys_of_row(&mapper->keys, row);
        uint8_t *out = kf_sorter_begin(
            sorter, key.size + 1 + 2 * (size_t)KF_ORDERED_MOST + kf_packed_most(&job->packing, batch, row), error);
        if (!out)
            return false;
        out = kf_put_ordered_time(kf_copy_short(out, key.data, key.size),
                                  kf_column_time(&batch->columns[batch->plan->time], row));
        if (job->readings_lead)
            *out++ = !kf_batch_has_value(batch, row);
        out = kf_put_integer(out, (int64_t)kf_batch_position(batch, row) ^ job->position_flip);
        if (!kf_sorter_end(sorter, out, kf_pack_row(&job->packing, batch, row, out), error))
            return false;
    }
    if (kf_keys_are_spent(&mapper->keys, batch->count, mapper->mapping.space.memory / 2))
        kf_keys_clear(&mapper->keys);
    return true;
}

/* A value column's latest reading, which holds until its next. */
typedef struct {
    bool is_set;
    kf_time time;
    kf_decimal value;
} hold;

typedef struct {
    const timeline *job;
    kf_space space;
    kf_sorter sorter;
    void *mapper, *reducer;
    kf_rebuilt rows, holds;
    hold *latest;

    /* The key in hand. */
    kf_buffer key; /* with the origin after it, once that is known */
    size_t key_size;
    bool has_reading, key_is_in_batch;
    kf_time last_row, last_reading;
    int64_t session; /* the second in which it started */
    kf_windows windows;
} walker;

static bool reducer_init(const void *job, void *state, kf_space space, kf_error *error) {
    walker *walk = state;
    walk->job = job;
    walk->space = kf_space_share(space, 1, 2);
    const kf_scheme *scheme = walk->job->scheme;
    const kf_plan *plan = scheme->plan;
    walk->windows = scheme->windows;
    if (!kf_rebuilt_init(&walk->rows, plan, error) ||
        (scheme->has_holds && !kf_rebuilt_init(&walk->holds, plan, error)))
        return false;
    walk->rows.batch.periods = scheme->is_aligned || kf_is_given(scheme->session) ? walk->rows.periods : nullptr;
    walk->holds.batch.periods = walk->holds.periods;
    walk->holds.batch.durations = walk->holds.durations;
    kf_mapping mapping = {plan, kf_kernels_choose(error), &walk->sorter, nullptr, kf_space_share(space, 1, 6)};
    return (walk->latest = KF_NEW(hold, plan->values.count, error)) &&
           kf_mapper_new(&walk->job->inner, mapping, &walk->mapper, error) &&
           kf_reducer_new(&walk->job->inner, kf_space_share(space, 1, 3), &walk->reducer, error);
}

static void reducer_release(void *state) {
    walker *walk = state;
    kf_mapper_free(&walk->job->inner, walk->mapper);
    kf_reducer_free(&walk->job->inner, walk->reducer);
    kf_rebuilt_release(&walk->rows);
    kf_rebuilt_release(&walk->holds);
    kf_free(walk->latest);
    kf_buffer_release(&walk->key);
}

static bool send(walker *walk, kf_rebuilt *rebuilt, kf_error *error) {
    if (!rebuilt->batch.count && rebuilt->text.size <= KF_SLACK)
        return true;
    rebuilt->batch.text = rebuilt->text.data;
    bool ok = kf_buffer_check(&rebuilt->text, error) &&
              (!rebuilt->batch.count || walk->job->inner.map(walk->mapper, &rebuilt->batch, error));
    kf_rebuilt_clear(rebuilt);
    return ok;
}

static bool keep_row(walker *walk, kf_rebuilt *rebuilt, int64_t period, bool has_same_key, kf_error *error) {
    kf_rebuilt_set_key(rebuilt, kf_buffer_text(&walk->key), has_same_key);
    rebuilt->periods[rebuilt->batch.count++] = period;
    return (rebuilt->batch.count < rebuilt->batch.capacity && rebuilt->text.size < BATCH_TEXT) ||
           send(walk, rebuilt, error);
}

static kf_int128 to_nanos(kf_time time) {
    return (kf_int128)time.seconds * KF_NANOS + time.nanos;
}

static bool add_hold(walker *walk, size_t held, int64_t period, kf_int128 duration, kf_error *error) {
    kf_uses values = walk->job->scheme->plan->values;
    for (size_t i = 0; i < values.count; i++)
        kf_rebuilt_set_number(&walk->holds, values.items[i].field, nullptr);
    kf_rebuilt_set_number(&walk->holds, values.items[held].field, &walk->latest[held].value);
    walk->holds.durations[walk->holds.batch.count] = duration;
    return keep_row(walk, &walk->holds, period, false, error);
}

/* Only pieces that share a window with either reading can be printed, so a long pause costs no more. */
static bool cut_hold(walker *walk, size_t held, kf_time next, kf_error *error) {
    const kf_scheme *scheme = walk->job->scheme;
    const kf_windows *windows = &walk->windows;
    kf_time start = walk->latest[held].time, end = next,
            limit = {kf_add_length(start.seconds, scheme->max_gap), start.nanos};
    if (kf_is_given(scheme->max_gap) && kf_time_order(limit, end) < 0)
        end = limit;
    if (!kf_is_given(scheme->per))
        return add_hold(walk, held, walk->session, to_nanos(end) - to_nanos(start), error);
    int64_t near_end = start.seconds + 1, far_start = next.seconds;
    if (kf_is_given(scheme->every)) {
        near_end = kf_windows_end(windows, kf_grid_find(&windows->starts, start.seconds));
        far_start = kf_grid_start(&windows->starts, kf_windows_first(windows, next.seconds));
    }
    for (int64_t piece = kf_grid_find(&windows->pieces, start.seconds); kf_time_order(start, end) < 0;) {
        int64_t following = kf_grid_next(&windows->pieces, piece);
        kf_time edge = {kf_grid_start(&windows->pieces, following), 0};
        if (!add_hold(walk, held, piece, to_nanos(kf_time_order(edge, end) < 0 ? edge : end) - to_nanos(start), error))
            return false;
        piece = edge.seconds >= near_end && edge.seconds < far_start ? kf_grid_find(&windows->pieces, far_start)
                                                                     : following;
        start = (kf_time){kf_grid_start(&windows->pieces, piece), 0};
    }
    return true;
}

static bool end_holds(walker *walk, kf_time time, kf_error *error) {
    const kf_batch *batch = &walk->rows.batch;
    for (size_t i = 0; i < batch->plan->values.count; i++) {
        const kf_column *column = &batch->columns[batch->plan->values.items[i].field];
        if (column->missing[batch->count])
            continue;
        if (walk->latest[i].is_set && !cut_hold(walk, i, time, error))
            return false;
        walk->latest[i] = (hold){true, time, kf_column_number(column, batch->count)};
    }
    return true;
}

static void forget_holds(walker *walk) {
    for (size_t i = 0; i < walk->job->scheme->plan->values.count; i++)
        walk->latest[i].is_set = false;
}

static bool is_reading(const walker *walk) {
    const kf_batch *batch = &walk->rows.batch;
    return walk->job->inner.keeping == KF_KEEP_ALL_ROWS || kf_batch_has_value(batch, batch->count);
}

static bool align_to(walker *walk, int64_t origin, kf_error *error) {
    uint8_t *out = (uint8_t *)kf_buffer_room(&walk->key, KF_ORDERED_MOST);
    if (!out)
        return kf_out_of_memory(error);
    kf_buffer_end_at(&walk->key, kf_put_integer(out, origin));
    walk->windows = walk->job->scheme->windows;
    kf_scheme_align(walk->job->scheme, &walk->windows, origin == KF_NO_TIME ? 0 : origin);
    return true;
}

/* The row has been unpacked. One without a value is left out if it falls in no period, or the job has no use for it. */
static bool place_row(walker *walk, kf_time time, kf_error *error) {
    const kf_scheme *scheme = walk->job->scheme;
    bool has_value = is_reading(walk), has_time = time.seconds != KF_NO_TIME;
    bool is_apart = scheme->is_aligned && !walk->has_reading;
    if (kf_is_given(scheme->session))
        is_apart = !walk->has_reading || kf_ends_session(scheme->session, walk->last_reading, time);
    if (!has_value && (is_apart || walk->job->inner.keeping == KF_KEEP_READINGS))
        return walk->rows.text.size < BATCH_TEXT || send(walk, &walk->rows, error); /* its texts were unpacked too */
    if (is_apart && scheme->is_aligned && !align_to(walk, time.seconds, error))
        return false;
    if (is_apart && !scheme->is_aligned) {
        walk->session = time.seconds;
        forget_holds(walk);
    }
    walk->has_reading |= has_value;
    if (has_value && has_time)
        walk->last_reading = time;
    if (scheme->has_holds && !end_holds(walk, time, error))
        return false;
    int64_t period = !has_time            ? KF_NO_TIME
                     : scheme->is_aligned ? kf_grid_find(&walk->windows.pieces, time.seconds)
                                          : walk->session;
    bool has_same_key = walk->key_is_in_batch;
    walk->key_is_in_batch = true;
    return keep_row(walk, &walk->rows, period, has_same_key, error);
}

KF_HOT static bool walk_key(walker *walk, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    const timeline *job = walk->job;
    walk->key_size = kf_scheme_key_size(job->scheme, in->key);
    walk->has_reading = walk->key_is_in_batch = false;
    walk->session = 0;
    walk->last_row = (kf_time){KF_NO_TIME, 0};
    forget_holds(walk);
    bool ok = kf_key_remember(&walk->key, (kf_text){in->key.data, walk->key_size}, error);
    while (ok && in->has_record && kf_key_starts_with(in->key, (kf_text){walk->key.data, walk->key_size})) {
        const uint8_t *at = (const uint8_t *)in->key.data + walk->key_size;
        kf_time time = kf_get_ordered_time(&at, 0);
        at += job->readings_lead;
        if (job->scheme->dedupe && time.seconds != KF_NO_TIME && kf_time_order(time, walk->last_row) == 0) {
            outlet->counters.duplicates++;
        } else {
            walk->rows.positions[walk->rows.batch.count] = (uint64_t)(kf_get_integer(&at) ^ job->position_flip);
            kf_rebuilt_set_time(&walk->rows, job->scheme->plan->time, walk->last_row = time);
            kf_rebuilt_unpack(&walk->rows, &job->packing, in->value);
            ok = place_row(walk, time, error);
        }
        ok = ok && kf_merger_advance(in, error);
    }
    return ok;
}

static bool reduce(void *state, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    walker *walk = state;
    const kf_engine_job *inner = &walk->job->inner;
    kf_sorter_init(&walk->sorter, &inner->order, walk->space);
    bool ok = true;
    while (ok && in->has_record)
        ok = walk_key(walk, in, outlet, error);
    ok = ok && send(walk, &walk->rows, error) && send(walk, &walk->holds, error) &&
         (!inner->mapper_flush || inner->mapper_flush(walk->mapper, error));
    return kf_reduce_nested(&walk->sorter, ok, inner->reduce, walk->reducer, outlet, error);
}

bool kf_timeline_wrap(const kf_scheme *scheme, kf_engine_job *job, kf_arena *arena, kf_error *error) {
    if (!scheme->dedupe && !scheme->is_aligned && !scheme->has_holds &&
        (!kf_is_given(scheme->session) || job->keeping == KF_KEEP_READINGS))
        return true;
    timeline *outer = KF_ARENA_NEW(arena, timeline, 1, error);
    if (!outer)
        return false;
    *outer = (timeline){scheme,
                        *job,
                        {},
                        scheme->dedupe == KF_LAST_DUPLICATE ? -1 : 0,
                        !scheme->dedupe && job->keeping == KF_KEEP_MISSING_VALUES};
    *job = (kf_engine_job){
        .order = {.context = outer, .partition = partition, .together = together},
        .keeping = scheme->dedupe && job->keeping == KF_KEEP_READINGS ? KF_KEEP_MISSING_VALUES : job->keeping,
        .shape = job->shape,
        .overhead = job->overhead + KF_NESTED_OVERHEAD + 2 * kf_batch_memory(scheme->plan),
        .mapper_size = sizeof(timeline_mapper),
        .mapper_init = mapper_init,
        .map = map,
        .mapper_release = mapper_release,
        .reducer_size = sizeof(walker),
        .reducer_init = reducer_init,
        .reduce = reduce,
        .reducer_release = reducer_release,
    };
    return kf_packing_init(&outer->packing, scheme->plan, job->shape.has_input_rows, arena, error);
}
