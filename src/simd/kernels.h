/* The vector kernels, one set for each kind of processor. A kernel handles the common shapes and declines the rest,
 * which go to the general parsers. All text is surrounded by KF_SLACK, and all arrays are followed by KF_LANES. */
#ifndef KF_SIMD_KERNELS_H
#define KF_SIMD_KERNELS_H

#include "base/text.h"
#include "simd/dialect.h"

enum { KF_LANES = 16, KF_SCAN_STEP = 4096, KF_SHAPE_SIZE = 32, KF_NARROW_DIGITS = 15, KF_NARROW_PLACES = 10 };

typedef struct {
    size_t line_ends;
    bool has_quotes;
} kf_census;

/* Finds where fields end, from the start of a row until the text, the room or the rows wanted run out. */
typedef struct {
    const char *text;
    uint32_t from, to;
    kf_dialect dialect;
    bool has_quotes;
    size_t most_ends, most_rows; /* each may be passed by up to KF_SCAN_STEP */
    uint32_t *ends;
    size_t end_count, row_count;
} kf_scan;

typedef struct {
    uint32_t start, end;
} kf_extent;

/* One column of a batch. */
typedef struct {
    const char *text;
    const kf_extent *spans;
    size_t count;
} kf_cells;

/* Times that differ only in their digits. A byte matches if byte - lowest, unsigned, is at most its range. */
typedef struct {
    uint8_t lowest[KF_SHAPE_SIZE], range[KF_SHAPE_SIZE];
    /* For each half of the text, where the digits of YYYYMMDDhhmmss stand in it, or 0x80. */
    uint8_t picks[2][16];
    int32_t month, day; /* of all the times, if they have no digits for it; otherwise 0 */
    bool has_half;      /* AM or PM */
    int32_t half_start;
    uint32_t size;
} kf_time_shape;

/* A sign, digits and a mark in at most 16 bytes, then a fixed suffix such as a unit. A result has at most
 * KF_NARROW_DIGITS digits. */
typedef struct {
    char mark;
    unsigned places; /* results are scaled by 10^places, at most KF_NARROW_PLACES */
    unsigned suffix_size;
    uint64_t suffix; /* in its top bytes */
} kf_number_shape;

enum { KF_SHORT_TEXT = 31, KF_PADDING = 0x80 };

/* Padded with KF_PADDING plus its size. No cell matches one that ends in FF. */
typedef struct {
    char bytes[KF_SHORT_TEXT];
    uint8_t padding;
} kf_short_text;

/* The id of a text that is in its first place is slots[hash >> shift]. */
typedef struct {
    const uint32_t *slots;
    unsigned shift;
    const kf_short_text *texts; /* by id */
} kf_text_index;

typedef struct {
    int64_t least, most;
} kf_bounds;

typedef struct {
    const char *name;
    kf_census (*survey)(kf_text text, char line_end);
    /* The size of the whole rows at the front of a text that starts with a row. */
    size_t (*whole_rows)(kf_text text, kf_dialect dialect);
    void (*scan)(kf_scan *scan);
    /* These list the rows that they decline, and return how many. A declined number is left as 0. */
    size_t (*times)(const kf_cells *cells, const kf_time_shape *shape, int64_t *seconds, uint16_t *declined);
    size_t (*numbers)(const kf_cells *cells, const kf_number_shape *shape, int64_t *numbers, uint16_t *declined);
    /* Hashes every short cell, and declines those that it does not find in their first place. */
    size_t (*find_texts)(const kf_cells *cells, const kf_text_index *index, uint32_t *hashes, uint32_t *ids,
                         uint16_t *declined);
    /* Gives each cell of one to eight digits a number of its own, which counts leading zeros too: 0 is 1, 9 is 10, and
     * 00 is 11. False if there is a cell of any other kind. */
    bool (*number_texts)(const kf_cells *cells, uint32_t *numbers);
    /* Of the numbers and zero. */
    kf_bounds (*bounds)(const int64_t *numbers, size_t count);
    uint64_t (*checksum)(kf_text text);
} kf_kernels;

extern const kf_kernels kf_scalar_kernels, kf_avx2_kernels, kf_avx512_kernels, kf_neon_kernels;

/* The set with this name, or the best if it is null or empty. Null if this processor cannot run it. */
const kf_kernels *kf_kernels_find(const char *name);
/* The set that KEYFOLD_CPU asks for. */
const kf_kernels *kf_kernels_choose(kf_error *error);

#endif
