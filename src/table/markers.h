/* Numbers that probably stand for "missing". Some always do; others only if they dwarf the rest of their column,
 * which is known when all rows have been read. */
#ifndef KF_TABLE_MARKERS_H
#define KF_TABLE_MARKERS_H

#include "table/plan.h"
#include "types/decimal.h"

/* What has been seen of one number field. Plain data; start from {}. */
typedef struct {
    kf_decimal suspect;              /* the largest value that may be a marker, or zero */
    kf_decimal other;                /* the largest besides it, or zero */
    uint64_t position, line, source; /* where the suspect first stands */
} kf_marker_evidence;

enum { KF_SURE_MARKERS = 6 };
extern const kf_decimal kf_sure_markers[KF_SURE_MARKERS];

bool kf_marker_is_suspect(kf_decimal value);
void kf_marker_evidence_merge(kf_marker_evidence *evidence, const kf_marker_evidence *more);
/* `evidence` has an element for each field. */
bool kf_markers_judge(const kf_marker_evidence *evidence, const kf_plan *plan, kf_error *error);
bool kf_marker_refuse(kf_decimal marker, const char *column, kf_error *error);

#endif
