/* A row of a batch as bytes, so that it can go through a sort, and batches that are rebuilt from such rows. */
#ifndef KF_JOBS_PACKED_ROW_H
#define KF_JOBS_PACKED_ROW_H

#include "table/batch.h"

/* The fields that a job uses besides its key and time, and whether it uses the line. */
typedef struct {
    size_t *fields;
    size_t count;
    bool has_line;
} kf_packing;

bool kf_packing_init(kf_packing *packing, const kf_plan *plan, bool has_line, kf_arena *arena, kf_error *error);
size_t kf_packed_most(const kf_packing *packing, const kf_batch *batch, size_t row);
uint8_t *kf_pack_row(const kf_packing *packing, const kf_batch *batch, size_t row, uint8_t *out);

typedef struct {
    kf_batch batch;
    kf_column keys;
    kf_buffer text; /* starts with KF_SLACK, as the kernels need */
    uint32_t *ends;
    uint64_t *positions;
    int64_t *periods;
    kf_int128 *durations;
} kf_rebuilt;

bool kf_rebuilt_init(kf_rebuilt *rebuilt, const kf_plan *plan, kf_error *error);
void kf_rebuilt_release(kf_rebuilt *rebuilt);
void kf_rebuilt_clear(kf_rebuilt *rebuilt);

/* These fill the row after the last one, which joins the batch when its count is raised. */
void kf_rebuilt_set_key(kf_rebuilt *rebuilt, kf_text key, bool is_same);
void kf_rebuilt_set_time(kf_rebuilt *rebuilt, size_t field, kf_time time);
/* Null is a missing number. */
void kf_rebuilt_set_number(kf_rebuilt *rebuilt, size_t field, const kf_decimal *value);
void kf_rebuilt_unpack(kf_rebuilt *rebuilt, const kf_packing *packing, kf_text packed);

#endif
