/* One column's values in a page, which arrive with their pieces mixed and are taken a piece at a time. They are put in
 * order a bufferful at a time, and all but the last of those *layers* go to a spool. */
#ifndef KF_JOBS_JUMBLE_H
#define KF_JOBS_JUMBLE_H

#include "jobs/pile.h"
#include "jobs/stats.h"

typedef struct {
    int64_t value : 51;
    uint64_t places : 5, piece : KF_PAGE_BITS;
} kf_jumbled;

/* Set the spool's fields, and zero the rest. It takes up to three times the spool's limit. */
typedef struct {
    kf_spool layers; /* each has its starts, and then its values */
    kf_buffer mixed, ordered;
    uint32_t starts[KF_PAGE + 1]; /* of each piece in `ordered` */
} kf_jumble;

bool kf_jumble_add(kf_jumble *jumble, const kf_jumbled *values, size_t count, kf_error *error);
/* Call it between adding and taking. */
bool kf_jumble_order(kf_jumble *jumble, kf_error *error);
/* Copies a piece's values onto the pile. */
bool kf_jumble_take(const kf_jumble *jumble, size_t piece, kf_spool *pile, kf_error *error);
void kf_jumble_clear(kf_jumble *jumble);
void kf_jumble_release(kf_jumble *jumble);

#endif
