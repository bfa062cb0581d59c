/* Gives each row of a batch a slot, the number of its group, under which a mapper keeps partial results. */
#ifndef KF_JOBS_GROUPS_H
#define KF_JOBS_GROUPS_H

#include "jobs/keys.h"
#include "jobs/sessions.h"

/* Slots may be left empty, up to so many for each row: one costs about a sixteenth of what not hashing a row saves. */
enum { KF_SLOTS_PER_ROW = 16 };

typedef struct {
    kf_keys keys;
    const kf_grid *grid; /* Null if there are no periods, or the batches bring their own */
    bool has_period;
    unsigned shift;         /* periods that differ only in so many low bits share a slot */
    const int64_t *periods; /* of the last batch's rows */
    const uint32_t *slots;  /* likewise; from 1, so that slot 0 can take what is to be ignored */
    size_t count;           /* the highest slot */

    kf_sessions sessions;  /* in place of the table, under --session */
    uint64_t counted_rows; /* that kf_groups_count_off has taken since the groups were cleared */

    /* The rest is private. */
    kf_table table;
    bool keys_are_spent;
    int64_t origin; /* the period of slot 1, if they are counted off */
    int64_t own_periods[KF_BATCH_ROWS], shifted[KF_BATCH_ROWS];
    uint32_t own_slots[KF_BATCH_ROWS];
} kf_groups;

void kf_groups_init(kf_groups *groups, const kf_scheme *scheme);
void kf_groups_release(kf_groups *groups);

/* Finds the keys and periods. */
bool kf_groups_label(kf_groups *groups, const kf_mapping *mapping, const kf_batch *batch, kf_error *error);
/* The periods of the rows just labelled, without so many low bits. */
const int64_t *kf_groups_shifted(kf_groups *groups, unsigned shift, size_t rows);
/* Finds the slots of the rows just labelled. */
bool kf_groups_number(kf_groups *groups, const kf_batch *batch, kf_error *error);
/* A quicker way, if there are no keys and the periods are close together: a slot for each, also for those that have no
 * rows. If this declines when `counted_rows` is not 0, the mapper must emit and clear the groups before it numbers
 * them. */
bool kf_groups_count_off(kf_groups *groups, size_t rows);

/* Tables and arrays double as they grow, so they are cleared at half of the memory. */
static inline size_t kf_groups_memory_limit(const kf_mapping *mapping) {
    return KF_MIN(mapping->space.memory / 2, UINT32_MAX / 2);
}

/* Whether the mapper, whose partial results take `memory`, should now emit them and clear the groups. */
bool kf_groups_are_spent(kf_groups *groups, const kf_mapping *mapping, size_t rows, size_t memory);
void kf_groups_clear(kf_groups *groups);

typedef struct {
    kf_text key;
    int64_t period;
} kf_group_name;

static inline kf_group_name kf_groups_name(const kf_groups *groups, size_t slot) {
    if (!groups->has_period)
        return (kf_group_name){kf_keys_encoded(&groups->keys, groups->keys.ids ? slot : 0), 0};
    if (groups->counted_rows)
        return (kf_group_name){kf_keys_encoded(&groups->keys, 0), groups->origin + (int64_t)slot - 1};
    const kf_session_slot *session = groups->sessions.count ? kf_session_at(&groups->sessions, slot) : nullptr;
    kf_table_pair pair =
        session ? (kf_table_pair){session->start, session->key} : kf_table_pair_of(&groups->table, slot);
    return (kf_group_name){kf_keys_encoded(&groups->keys, pair.parent), pair.number};
}

/* Begins a record with the group's name, and room for `more` bytes after it. Null on failure. */
KF_INLINE uint8_t *kf_groups_begin(const kf_groups *groups, kf_group_name name, kf_sorter *sorter, size_t more,
                                   kf_error *error) {
    uint8_t *out = kf_sorter_begin(sorter, name.key.size + KF_ORDERED_MOST + more, error);
    if (!out)
        return nullptr;
    out = kf_copy_short(out, name.key.data, name.key.size);
    return groups->has_period ? kf_put_integer(out, name.period) : out;
}

#endif
