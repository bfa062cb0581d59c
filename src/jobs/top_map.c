/* Each slot collects candidates. When it has twice as many as are wanted, the best are selected and the last of them
 * becomes the bar. Nearly every row then fails one comparison with its slot's bar, and nothing of it is copied.
 * If only a few are wanted, a slot holds just so many, and a better row takes the bar's place.
 * After a round that kept most of its rows, rows bypass the slots for a while. */
#include "jobs/groups.h"
#include "jobs/selection.h"
#include "jobs/top.h"

enum { FLOOR_BITS = 50, FEW = 10, ROUNDS_BYPASSED = 15 };
static_assert(KF_NARROW_LIMIT < INT64_C(1) << FLOOR_BITS, "bit FLOOR_BITS is the highest that a floor can have");

/* Under --lowest, values are negated throughout. */
typedef struct {
    kf_decimal value;
    int64_t seconds;
    uint64_t position;
    uint32_t nanos, kept; /* `kept` is an offset in the mapper's texts */
} candidate;

typedef struct {
    candidate *items; /* the first is the bar, once `selected` */
    uint32_t count, capacity, selected;
} contest;

typedef struct {
    kf_mapping mapping;
    const kf_top_job *job;
    size_t wanted; /* in each slot */
    bool ties;
    kf_groups groups;
    /* Under --one-per, a slot is a pair of a group and a period or a column's key. If the periods nest in the group's,
     * they take its place in `groups` instead. */
    bool is_nested;
    kf_keys one_per_keys;
    kf_table pairs;

    kf_buffer contests, floors; /* for each slot; a floor is its bar as a narrow number */
    int exponent;               /* of the floors */
    uint64_t next_raise;        /* the number of rows at which to raise them */
    kf_arena candidates;
    kf_buffer kept, scratch;
    uint64_t random;
    uint64_t rows, emitted; /* in this round, and by the last flush */
    uint64_t bypassed;      /* rows still to be emitted as they are */
    kf_decimal_cache cache;
    int64_t one_per[KF_BATCH_ROWS];
    uint32_t pair_slots[KF_BATCH_ROWS];
} top_mapper;

static bool mapper_init(const void *job, void *state, kf_error *) {
    top_mapper *mapper = state;
    const kf_top_job *top = mapper->job = job;
    mapper->wanted = top->has_one_per ? 1 : top->count;
    mapper->ties = top->ties && !top->has_one_per;
    mapper->one_per_keys.uses = mapper->mapping.plan->wanted[KF_WANTED_ONE_PER];
    kf_groups_init(&mapper->groups, &top->scheme);
    mapper->is_nested =
        kf_is_given(top->one_per) && mapper->groups.grid && kf_grid_nests(&top->one_per_grid, mapper->groups.grid);
    if (mapper->is_nested)
        mapper->groups.grid = &top->one_per_grid;
    return true;
}

static void mapper_release(void *state) {
    top_mapper *mapper = state;
    kf_groups_release(&mapper->groups);
    kf_keys_release(&mapper->one_per_keys);
    kf_table_release(&mapper->pairs);
    kf_buffer_release(&mapper->contests);
    kf_buffer_release(&mapper->floors);
    kf_arena_release(&mapper->candidates);
    kf_buffer_release(&mapper->kept);
    kf_buffer_release(&mapper->scratch);
}

KF_INLINE bool beats(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    int order = kf_decimal_order(&a->value, &b->value);
    if (!order)
        order = kf_time_order((kf_time){b->seconds, b->nanos}, (kf_time){a->seconds, a->nanos});
    return order ? order > 0 : a->position < b->position;
}

KF_INLINE bool matches(const void *first, const void *second) {
    return kf_decimal_order(&((const candidate *)first)->value, &((const candidate *)second)->value) >= 0;
}

static void swap(candidate *a, candidate *b) {
    candidate held = *a;
    *a = *b;
    *b = held;
}

static void select_best(top_mapper *mapper, contest *slot) {
    candidate *items = slot->items;
    size_t last = mapper->wanted - 1;
    for (size_t low = 0, high = slot->count; high - low > 1;) {
        swap(&items[low + kf_pick_pivot(&mapper->random, high - low)], &items[high - 1]);
        size_t place = low + kf_partition(items + low, high - 1 - low, sizeof *items, beats, &items[high - 1]);
        swap(&items[place], &items[high - 1]);
        if (place == last)
            break;
        if (place < last)
            low = place + 1;
        else
            high = place;
    }
    size_t tied =
        mapper->ties ? kf_partition(items + last + 1, slot->count - last - 1, sizeof *items, matches, &items[last]) : 0;
    swap(&items[0], &items[last]);
    slot->count = slot->selected = (uint32_t)(last + 1 + tied);
}

static void put_worst_first(contest *slot) {
    candidate *worst = slot->items;
    for (candidate *each = worst + 1; each < slot->items + slot->count; each++)
        worst = beats(worst, each) ? each : worst;
    swap(slot->items, worst);
    slot->selected = slot->count;
}

static int64_t nesting_period(const kf_top_job *job, int64_t one_per) {
    return kf_grid_find(&job->scheme.windows.pieces, kf_grid_start(&job->one_per_grid, one_per));
}

/* The Nth highest, or 0 if none is lower. It is found a bit at a time. */
KF_INLINE int64_t find_bar(const int64_t *floors, size_t count, size_t wanted) {
    int64_t bar = 0;
    for (int64_t bit = count > wanted ? INT64_C(1) << FLOOR_BITS : 0; bit; bit /= 2) {
        size_t reached = 0;
        for (size_t i = 0; i < count; i++)
            reached += floors[i] >= bar + bit;
        bar += reached >= wanted ? bit : 0;
    }
    return bar;
}

/* Only a year's N hottest days are printed, so the last of those sets a floor for all of its days. This is for slots
 * that are counted off, where a group's are side by side. */
KF_HOT static void raise_floors(top_mapper *mapper) {
    const kf_top_job *job = mapper->job;
    const kf_grid *grid = &job->scheme.windows.pieces;
    int64_t *floors = (int64_t *)mapper->floors.data;
    size_t count = mapper->floors.size / sizeof *floors;
    for (size_t first = 1, end = 2; first < count; first = end++) {
        if (!floors[first])
            continue;
        int64_t period = kf_groups_name(&mapper->groups, first).period;
        int64_t next =
            kf_grid_find(&job->one_per_grid, kf_grid_start(grid, kf_grid_next(grid, nesting_period(job, period))));
        end = KF_MIN(first + (size_t)KF_MAX(next - period, 1), count);
        int64_t bar = find_bar(floors + first, end - first, job->count);
        for (size_t slot = first; slot < end; slot++)
            floors[slot] = KF_MAX(floors[slot], bar);
    }
    mapper->next_raise = 4 * mapper->groups.counted_rows;
}

/* 0 if the value has no narrow form. */
KF_INLINE int64_t floor_of(const top_mapper *mapper, kf_decimal value) {
    bool is_narrow = value.exponent == mapper->exponent && kf_magnitude(value.digits) < KF_NARROW_LIMIT;
    return is_narrow ? (int64_t)value.digits + KF_NARROW_LIMIT : 0;
}

/* `one_per` is a period, or the number of a column's key. */
KF_INLINE bool emit(top_mapper *mapper, kf_group_name name, int64_t one_per, const candidate *best, kf_error *error) {
    const kf_top_job *job = mapper->job;
    if (mapper->is_nested) {
        one_per = name.period;
        name.period = nesting_period(job, name.period);
    }
    kf_text column = kf_keys_encoded(&mapper->one_per_keys, mapper->one_per_keys.ids ? (size_t)one_per : 0);
    const char *kept = mapper->kept.size ? mapper->kept.data + best->kept : nullptr;
    size_t kept_size = kept ? kf_load64(kept) : 0;
    uint8_t *out = kf_groups_begin(&mapper->groups, name, mapper->mapping.sorter,
                                   column.size + 4 * (size_t)KF_ORDERED_MOST + kept_size, error);
    if (!out)
        return false;
    out = kf_is_given(job->one_per) ? kf_put_integer(out, one_per) : kf_copy_short(out, column.data, column.size);
    out = floor_of(mapper, best->value)
              ? kf_put_cached_decimal(&mapper->cache, out, -(int64_t)best->value.digits, mapper->exponent)
              : kf_put_ordered_decimal(out, (kf_decimal){-best->value.digits, best->value.exponent});
    out = kf_put_integer(kf_put_ordered_time(out, (kf_time){best->seconds, best->nanos}), (int64_t)best->position);
    return kf_sorter_end(mapper->mapping.sorter, out,
                         kept ? kf_copy_short(out, kept + sizeof(uint64_t), kept_size) : out, error);
}

static bool has_pairs(const top_mapper *mapper) {
    return mapper->job->has_one_per && !mapper->is_nested;
}

static bool emit_slot(top_mapper *mapper, size_t slot, const candidate *best, kf_error *error) {
    kf_table_pair pair =
        has_pairs(mapper) ? kf_table_pair_of(&mapper->pairs, slot) : (kf_table_pair){0, (uint32_t)slot};
    mapper->emitted++;
    return emit(mapper, kf_groups_name(&mapper->groups, pair.parent), pair.number, best, error);
}

static bool flush(void *state, kf_error *error) {
    top_mapper *mapper = state;
    contest *slots = (contest *)mapper->contests.data;
    mapper->emitted = 0;
    for (size_t slot = 1; slot < mapper->contests.size / sizeof *slots; slot++) {
        if (slots[slot].count > mapper->wanted)
            select_best(mapper, &slots[slot]);
        for (size_t i = 0; i < slots[slot].count; i++) {
            const candidate *best = &slots[slot].items[i];
            int64_t floor = floor_of(mapper, best->value);
            if ((!floor || floor >= ((const int64_t *)mapper->floors.data)[slot]) &&
                !emit_slot(mapper, slot, best, error))
                return false;
        }
    }
    mapper->rows = mapper->next_raise = mapper->contests.size = mapper->floors.size = mapper->kept.size = 0;
    kf_arena_release(&mapper->candidates);
    kf_groups_clear(&mapper->groups);
    kf_keys_clear(&mapper->one_per_keys);
    kf_table_clear(&mapper->pairs);
    return true;
}

/* The size of them all, then each after its own size. */
static bool keep_texts(top_mapper *mapper, const kf_batch *batch, size_t row, kf_error *error) {
    kf_uses uses = batch->plan->wanted[KF_WANTED_KEEP];
    kf_buffer *kept = &mapper->kept;
    size_t start = kept->size;
    kf_buffer_add(kept, &(uint64_t){}, sizeof(uint64_t));
    for (size_t i = 0; i < uses.count; i++) {
        kf_text text = kf_batch_text(batch, uses.items[i].field, row, &mapper->scratch);
        uint8_t *out = (uint8_t *)kf_buffer_room(kept, KF_ORDERED_MOST + text.size);
        if (out)
            kf_buffer_end_at(kept, mempcpy(kf_put_integer(out, (int64_t)text.size), text.data, text.size));
    }
    if (!kf_buffer_check(kept, error) || !kf_buffer_check(&mapper->scratch, error))
        return false;
    kf_store64(kept->data + start, kept->size - start - sizeof(uint64_t));
    return true;
}

static bool grow(top_mapper *mapper, contest *slot, size_t most, kf_error *error) {
    size_t capacity = KF_MIN(slot->capacity ? 4 * (size_t)slot->capacity : 3, most);
    candidate *items = KF_ARENA_NEW(&mapper->candidates, candidate, capacity, error);
    if (!items)
        return false;
    if (slot->count)
        memcpy(items, slot->items, slot->count * sizeof *items);
    slot->items = items;
    slot->capacity = (uint32_t)capacity;
    return true;
}

KF_INLINE candidate candidate_of(const top_mapper *mapper, const kf_batch *batch, size_t row) {
    const kf_plan *plan = batch->plan;
    kf_decimal value = kf_column_number(&batch->columns[plan->values.items[0].field], row);
    kf_time time = plan->time == KF_NO_FIELD ? (kf_time){} : kf_column_time(&batch->columns[plan->time], row);
    return (candidate){{mapper->job->lowest ? -value.digits : value.digits, value.exponent},
                       time.seconds,
                       kf_batch_position(batch, row),
                       time.nanos,
                       (uint32_t)mapper->kept.size};
}

static bool enter(top_mapper *mapper, const kf_batch *batch, size_t row, size_t id, kf_error *error) {
    const kf_plan *plan = batch->plan;
    contest *slot = (contest *)mapper->contests.data + id;
    const candidate entrant = candidate_of(mapper, batch, row);
    if (slot->selected && !(mapper->ties ? matches(&entrant, slot->items) : beats(&entrant, slot->items)))
        return true;
    bool is_exact = mapper->wanted <= FEW && !mapper->ties;
    size_t most = is_exact ? mapper->wanted : 2 * KF_MAX(mapper->wanted, slot->selected);
    bool replaces_bar = is_exact && slot->selected;
    if ((!replaces_bar && slot->count == slot->capacity &&
         !grow(mapper, slot, slot->selected > mapper->wanted ? 2 * most : most, error)) ||
        (plan->wanted[KF_WANTED_KEEP].count && !keep_texts(mapper, batch, row, error)))
        return false;
    slot->items[replaces_bar ? 0 : slot->count++] = entrant;
    if (slot->count < most)
        return true;
    if (is_exact)
        put_worst_first(slot);
    else
        select_best(mapper, slot);
    int64_t *floor = (int64_t *)mapper->floors.data + id;
    *floor = KF_MAX(*floor, floor_of(mapper, slot->items->value));
    return true;
}

static bool find_groups(top_mapper *mapper, const kf_batch *batch, kf_error *error) {
    kf_groups *groups = &mapper->groups;
    if (!kf_groups_label(groups, &mapper->mapping, batch, error))
        return false;
    while (!kf_groups_count_off(groups, batch->count)) {
        if (!groups->counted_rows)
            return kf_groups_number(groups, batch, error);
        if (!flush(mapper, error))
            return false;
    }
    return true;
}

static bool find_slots(top_mapper *mapper, const kf_batch *batch, const uint32_t **slots, size_t *count,
                       kf_error *error) {
    if (!find_groups(mapper, batch, error))
        return false;
    *slots = mapper->groups.slots;
    *count = mapper->groups.count;
    if (!has_pairs(mapper))
        return true;
    if (!kf_keys_find(&mapper->one_per_keys, &mapper->mapping, batch, error))
        return false;
    if (kf_is_given(mapper->job->one_per))
        kf_grid_find_all(&mapper->job->one_per_grid, batch->columns[batch->plan->time].values, batch->count,
                         mapper->one_per);
    for (size_t row = 0; mapper->one_per_keys.ids && row < batch->count; row++)
        mapper->one_per[row] = mapper->one_per_keys.ids[row];
    bool ok = kf_table_add_pairs(&mapper->pairs, *slots, mapper->one_per, batch->count, mapper->pair_slots, error);
    *slots = mapper->pair_slots;
    *count = mapper->pairs.count;
    return ok;
}

KF_INLINE size_t list_passing(const int64_t *values, int64_t sign, int64_t lift, const int64_t *floors,
                              const uint32_t *slots, size_t rows, uint16_t *passed) {
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; row++)
        if (KF_UNLIKELY(values[row] * sign + lift >= floors[slots[row]]))
            passed[count++] = (uint16_t)row;
    return count;
}

/* Floors are raised by KF_NARROW_LIMIT, so that zero lets everything through. The rows that pass are tried last first:
 * when values rise, the best come first and shut the others out. */
KF_HOT static bool try_rows(top_mapper *mapper, const kf_batch *batch, const uint32_t *slots, kf_error *error) {
    const kf_column *column = &batch->columns[batch->plan->values.items[0].field];
    const int64_t *floors = (const int64_t *)mapper->floors.data, *values = column->values;
    int64_t sign = mapper->job->lowest ? -1 : 1, lift = KF_NARROW_LIMIT;
    if (column->is_wide) /* every row passes */
        sign = 0, lift = INT64_MAX;
    uint16_t passed[KF_BATCH_ROWS];
    size_t count = sign == 1 ? list_passing(values, 1, KF_NARROW_LIMIT, floors, slots, batch->count, passed)
                             : list_passing(values, sign, lift, floors, slots, batch->count, passed);
    const contest *contests = (const contest *)mapper->contests.data;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(contests[slots[passed[i]]].items);
    while (count--) {
        size_t row = passed[count];
        if (values[row] * sign + lift >= floors[slots[row]] && !enter(mapper, batch, row, slots[row], error))
            return false;
    }
    return true;
}

KF_HOT static bool bypass(top_mapper *mapper, const kf_batch *batch, kf_error *error) {
    kf_groups *groups = &mapper->groups;
    if (!kf_groups_label(groups, &mapper->mapping, batch, error))
        return false;
    for (size_t row = 0; row < batch->count; row++) {
        kf_keys_prefetch(&groups->keys, row, batch->count);
        const candidate each = candidate_of(mapper, batch, row);
        if ((batch->plan->wanted[KF_WANTED_KEEP].count && !keep_texts(mapper, batch, row, error)) ||
            !emit(mapper, (kf_group_name){kf_keys_of_row(&groups->keys, row), groups->periods[row]}, 0, &each, error))
            return false;
        mapper->kept.size = 0;
    }
    mapper->bypassed -= KF_MIN(mapper->bypassed, batch->count);
    if (kf_groups_are_spent(groups, &mapper->mapping, batch->count, 0) || !mapper->bypassed)
        kf_groups_clear(groups);
    return true;
}

static bool map(void *state, const kf_batch *batch, kf_error *error) {
    top_mapper *mapper = state;
    const kf_column *column = &batch->columns[batch->plan->values.items[0].field];
    if (!column->is_wide && column->exponent != mapper->exponent) {
        if (!flush(mapper, error))
            return false;
        mapper->exponent = column->exponent;
    }
    if (mapper->bypassed)
        return bypass(mapper, batch, error);
    const uint32_t *slots;
    size_t count;
    if (!find_slots(mapper, batch, &slots, &count, error) ||
        !kf_array_cover(&mapper->contests, count, sizeof(contest), error) ||
        !kf_array_cover(&mapper->floors, count, sizeof(int64_t), error) || !try_rows(mapper, batch, slots, error))
        return false;
    mapper->rows += batch->count;
    if (mapper->is_nested && mapper->groups.counted_rows >= KF_MAX(mapper->next_raise, count))
        raise_floors(mapper);
    size_t memory = mapper->contests.size + mapper->floors.size + mapper->candidates.size + mapper->kept.size +
                    kf_table_memory(&mapper->pairs) + kf_keys_memory(&mapper->one_per_keys);
    bool is_spent = kf_groups_are_spent(&mapper->groups, &mapper->mapping, batch->count, memory) ||
                    kf_table_is_spent(&mapper->pairs, slots, batch->count);
    uint64_t rows = mapper->rows;
    if (is_spent && !flush(mapper, error))
        return false;
    if (is_spent && mapper->emitted > rows - rows / 4 && !has_pairs(mapper))
        mapper->bypassed = ROUNDS_BYPASSED * rows;
    return true;
}

void kf_top_set_mapper(kf_engine_job *job) {
    job->mapper_size = sizeof(top_mapper);
    job->mapper_init = mapper_init;
    job->map = map;
    job->mapper_flush = flush;
    job->mapper_release = mapper_release;
}
