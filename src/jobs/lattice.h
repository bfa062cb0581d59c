/* Slots for groups without hashing them. Most sensors report in most periods, so each period gets a row of slots, one
 * for every key. Where that would leave most slots empty, the lattice declines, and `kf_groups` numbers the groups. */
#ifndef KF_JOBS_LATTICE_H
#define KF_JOBS_LATTICE_H

#include "jobs/groups.h"

/* Set `shift`, and zero the rest. */
typedef struct {
    unsigned shift;       /* periods that differ only in so many low bits share a row */
    size_t width;         /* of a row; 0 until it has taken a batch */
    kf_table periods;     /* numbers the rows */
    uint64_t retry_after; /* rows, if it has declined this round only for want of them; otherwise 0 */

    /* The rest is private. */
    size_t height;
    uint64_t rows, earlier_rows;
    unsigned doubts; /* rounds in a row that left most slots empty */
    bool was_too_narrow;
    bool has_moved_on; /* the last batch had none of the older half of the periods */
    uint32_t slots[KF_BATCH_ROWS];
} kf_lattice;

/* Gives the rows that `groups` has labelled their slots, if at most `most` are needed and those are likely to be used.
 * `expected_rows` is as in kf_mapping. */
bool kf_lattice_place(kf_lattice *lattice, kf_groups *groups, size_t rows, uint64_t expected_rows, size_t most,
                      bool *is_placed, kf_error *error);
kf_group_name kf_lattice_name(const kf_lattice *lattice, const kf_groups *groups, size_t slot);
/* Whether the input has left most of its periods behind. */
bool kf_lattice_is_spent(const kf_lattice *lattice);
/* Ends a round of this many rows, whether or not the lattice took them. */
void kf_lattice_clear(kf_lattice *lattice, size_t rows);

typedef struct {
    int64_t period;
    size_t start; /* plus a key's id, a slot */
} kf_lattice_row;

/* Makes `rows` hold a kf_lattice_row for each period, in order. */
bool kf_lattice_list_rows(const kf_lattice *lattice, kf_buffer *rows, kf_error *error);

#endif
