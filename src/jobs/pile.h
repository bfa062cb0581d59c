/* One column's values, in the order in which the reducer met them, from which percentiles are picked. A stretch that
 * fits in memory is searched by quickselect; a larger one goes through a sort of its own. */
#ifndef KF_JOBS_PILE_H
#define KF_JOBS_PILE_H

#include "base/spool.h"
#include "engine/sorter.h"
#include "jobs/statistics.h"

typedef struct [[gnu::packed, gnu::aligned(8)]] {
    kf_int128 units;
    uint64_t times;
} kf_piled;

typedef struct {
    uint64_t rank;
    kf_ranked *found;
} kf_pick;

/* Set the space, and zero the rest. */
typedef struct {
    kf_space space;
    kf_buffer values;
    uint64_t random;
} kf_picker;

/* The stretch is that of `basics`, in bytes of a spool of kf_piled. */
bool kf_pile_pick(kf_picker *picker, const kf_spool *pile, const kf_basics *basics, const kf_pick *picks, size_t count,
                  kf_counters *counters, kf_error *error);

#endif
