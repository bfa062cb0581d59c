#include "jobs/groups.h"

enum { STRESS_SLOT_SIZE = 16, MOST_CLOSED_SESSIONS = 1 << 15, MOST_COUNTED_OFF = 1 << 16 };

void kf_groups_init(kf_groups *groups, const kf_scheme *scheme) {
    groups->keys.uses = scheme->plan->keys;
    groups->grid = kf_is_given(scheme->per) && !scheme->is_aligned ? &scheme->windows.pieces : nullptr;
    groups->has_period = kf_scheme_has_period(scheme);
    groups->sessions.pause = kf_least_pause(scheme->session);
}

void kf_groups_release(kf_groups *groups) {
    kf_keys_release(&groups->keys);
    kf_table_release(&groups->table);
    kf_sessions_release(&groups->sessions);
}

bool kf_groups_label(kf_groups *groups, const kf_mapping *mapping, const kf_batch *batch, kf_error *error) {
    groups->periods = batch->periods ? batch->periods : groups->own_periods;
    if (groups->grid && !batch->periods)
        kf_grid_find_all(groups->grid, batch->columns[batch->plan->time].values, batch->count, groups->own_periods);
    return kf_keys_find_grouping(&groups->keys, mapping, batch, error);
}

KF_HOT bool kf_groups_count_off(kf_groups *groups, size_t rows) {
    const int64_t *periods = groups->periods;
    if (groups->keys.ids || !groups->has_period || groups->table.count)
        return false;
    if (!groups->counted_rows) {
        int64_t least = periods[0], most = least;
        for (size_t row = 1; row < rows; row++)
            least = KF_MIN(least, periods[row]), most = KF_MAX(most, periods[row]);
        groups->origin = least - (most - least) / 8 - 4;
    }
    uint64_t origin = (uint64_t)groups->origin, distances = 0;
    uint32_t *slots = groups->own_slots, highest = (uint32_t)groups->count;
    for (size_t row = 0; row < rows; row++) {
        distances |= (uint64_t)periods[row] - origin;
        slots[row] = (uint32_t)((uint64_t)periods[row] - origin) + 1;
        highest = KF_MAX(highest, slots[row]);
    }
    /* A large batch is likely to be followed by more. */
    uint64_t rows_to_come = rows < KF_BATCH_ROWS / 8 ? 0 : KF_BATCH_ROWS;
    if (distances >= MOST_COUNTED_OFF || highest > KF_SLOTS_PER_ROW * (groups->counted_rows + rows + rows_to_come))
        return false;
    groups->counted_rows += rows;
    groups->slots = slots;
    groups->count = highest;
    return true;
}

KF_HOT const int64_t *kf_groups_shifted(kf_groups *groups, unsigned shift, size_t rows) {
    const int64_t *periods = groups->periods;
    for (size_t row = 0; shift && row < rows; row++)
        groups->shifted[row] = periods[row] >> shift;
    return shift ? groups->shifted : periods;
}

bool kf_groups_number(kf_groups *groups, const kf_batch *batch, kf_error *error) {
    groups->slots = groups->own_slots;
    if (kf_is_given(groups->sessions.pause)) {
        bool ok =
            kf_sessions_find(&groups->sessions, batch, groups->keys.ids, groups->keys.count, groups->own_slots, error);
        groups->count = groups->sessions.count;
        return ok;
    }
    if (groups->has_period) {
        const int64_t *periods = kf_groups_shifted(groups, groups->shift, batch->count);
        bool ok = kf_table_add_pairs(&groups->table, groups->keys.ids, periods, batch->count, groups->own_slots, error);
        groups->count = groups->table.count;
        return ok;
    }
    groups->count = groups->keys.ids ? groups->keys.count : 1;
    if (groups->keys.ids)
        groups->slots = groups->keys.ids;
    else
        for (size_t row = 0; row < batch->count; row++)
            groups->own_slots[row] = 1;
    return true;
}

bool kf_groups_are_spent(kf_groups *groups, const kf_mapping *mapping, size_t rows, size_t memory) {
    size_t limit = kf_groups_memory_limit(mapping);
    bool is_stressed =
        mapping->space.stress && groups->count + groups->keys.count > mapping->space.stress / STRESS_SLOT_SIZE;
    groups->keys_are_spent =
        is_stressed || kf_keys_are_spent(&groups->keys, rows, groups->has_period ? limit / 2 : limit);
    memory += groups->sessions.slots.size + groups->sessions.open.size;
    return groups->keys_are_spent || groups->sessions.count > MOST_CLOSED_SESSIONS + 4 * groups->keys.count ||
           memory + kf_keys_memory(&groups->keys) + kf_table_memory(&groups->table) > limit ||
           kf_table_is_spent(&groups->table, groups->slots, rows);
}

void kf_groups_clear(kf_groups *groups) {
    if (groups->keys_are_spent || !groups->has_period)
        kf_keys_clear(&groups->keys);
    kf_table_clear(&groups->table);
    kf_sessions_clear(&groups->sessions);
    groups->count = groups->counted_rows = 0;
}
