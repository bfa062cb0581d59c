#include "jobs/lattice.h"

#include <stdlib.h>

/* The rows seen so far earn the slots that a round may have. Each round that leaves three quarters of them empty is a
 * doubt, which divides that by four until a round does better. Beyond the cache, listing readings is quicker unless
 * each slot takes several. */
enum {
    FREE_SLOTS = 1 << 15,
    LEAST_ROUND = 1 << 16,
    LEAST_SPENT = 1 << 18,
    MOST_DOUBTS = 15,
    CACHED_SLOTS = 1 << 21,
    ROWS_PER_FAR_SLOT = 2
};

KF_HOT static void find_slots(kf_lattice *lattice, const uint32_t *keys, size_t rows) {
    uint32_t *slots = lattice->slots, width = (uint32_t)lattice->width, oldest = UINT32_MAX;
    for (size_t row = 0; row < rows; row++) {
        oldest = KF_MIN(oldest, slots[row]);
        slots[row] = (slots[row] - 1) * width + keys[row];
    }
    lattice->has_moved_on = oldest > lattice->height / 2;
}

/* How many periods there are, to judge by how often a round's first rows repeat one: the birthday problem. */
static size_t foresee_height(size_t periods, size_t rows) {
    return periods == rows ? UINT32_MAX : KF_MAX(periods, periods * rows / (2 * (rows - periods)));
}

bool kf_lattice_place(kf_lattice *lattice, kf_groups *groups, size_t rows, uint64_t expected_rows, size_t most,
                      bool *is_placed, kf_error *error) {
    if (!kf_table_add_pairs(&lattice->periods, nullptr, kf_groups_shifted(groups, lattice->shift, rows), rows,
                            lattice->slots, error))
        return false;
    /* An odd width spreads a key's slots over the cache. */
    size_t keys = groups->keys.count, width = lattice->width, height = lattice->periods.count;
    if (!width) {
        width = (keys + (lattice->was_too_narrow ? keys : keys / 32)) | 1;
        height = foresee_height(height, rows);
    }
    uint64_t seen = lattice->earlier_rows + lattice->rows;
    uint64_t earned = (FREE_SLOTS + KF_SLOTS_PER_ROW * seen) >> 2 * lattice->doubts;
    uint64_t worthwhile = KF_MAX(CACHED_SLOTS, KF_MAX(seen, expected_rows) / ROWS_PER_FAR_SLOT);
    lattice->was_too_narrow = keys > width;
    bool fits = keys <= width && width * height <= KF_MIN(most, worthwhile);
    *is_placed = fits && width * height <= earned;
    lattice->retry_after =
        fits && !*is_placed ? ((width * height - earned) << 2 * lattice->doubts) / KF_SLOTS_PER_ROW + LEAST_ROUND : 0;
    if (!*is_placed)
        return true;
    lattice->width = width;
    lattice->height = lattice->periods.count;
    lattice->rows += rows;
    find_slots(lattice, groups->keys.ids, rows);
    groups->slots = lattice->slots;
    groups->count = width * lattice->height;
    return true;
}

kf_group_name kf_lattice_name(const kf_lattice *lattice, const kf_groups *groups, size_t slot) {
    uint32_t row = (uint32_t)(slot - 1) / (uint32_t)lattice->width;
    return (kf_group_name){kf_keys_encoded(&groups->keys, slot - row * lattice->width),
                           kf_table_pair_of(&lattice->periods, row + 1).number};
}

bool kf_lattice_is_spent(const kf_lattice *lattice) {
    return lattice->has_moved_on && lattice->width * lattice->height > LEAST_SPENT;
}

void kf_lattice_clear(kf_lattice *lattice, size_t rows) {
    size_t slots = lattice->width * lattice->height;
    if (slots)
        lattice->doubts = slots > 4 * rows ? KF_MIN(lattice->doubts + 1, MOST_DOUBTS) : 0;
    lattice->earlier_rows += rows;
    lattice->width = lattice->height = lattice->rows = lattice->retry_after = 0;
    kf_table_clear(&lattice->periods);
}

static int compare_rows(const void *first, const void *second) {
    const kf_lattice_row *a = first, *b = second;
    return (a->period > b->period) - (a->period < b->period);
}

bool kf_lattice_list_rows(const kf_lattice *lattice, kf_buffer *rows, kf_error *error) {
    rows->size = 0;
    for (size_t i = 0; i < lattice->height; i++)
        kf_buffer_add(rows, &(kf_lattice_row){kf_table_pair_of(&lattice->periods, i + 1).number, i * lattice->width},
                      sizeof(kf_lattice_row));
    if (!kf_buffer_check(rows, error))
        return false;
    qsort(rows->data, lattice->height, sizeof(kf_lattice_row), compare_rows);
    return true;
}
