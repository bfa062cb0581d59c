/* The set for any processor. It declines every time, number and text, so the general parsers do all of the work. */
#define VECTOR_SIZE 16
#include "simd/portable.h"
#include "simd/vector.h"

#include "simd/checksum_kernel.h"

/* The product gathers one bit of each byte in the top byte. */
KF_INLINE uint64_t to_bits(const chars *flags) {
    uint64_t bits = 0;
    for (size_t i = 0; i < 8; i++)
        bits |= (((words)flags[i / WORDS])[i % WORDS] & 0x8040201008040201) * 0x0101010101010101 >> 56 << 8 * i;
    return bits;
}

KF_INLINE words sum_bytes(words vector) {
    words pairs = (vector & 0x00ff00ff00ff00ff) + (vector >> 8 & 0x00ff00ff00ff00ff);
    return pairs * 0x0001000100010001 >> 48;
}

static uint32_t *list_ends(uint32_t *out, size_t at, const uint64_t *blocks, size_t count) {
    for (size_t block = 0; block < count; block++, at += 64)
        for (uint64_t bits = blocks[block]; bits; bits &= bits - 1)
            *out++ = (uint32_t)at + (uint32_t)__builtin_ctzll(bits);
    return out;
}

#include "simd/scan_kernels.h"

static size_t decline_all(size_t count, int64_t *results, uint16_t *declined) {
    for (size_t row = 0; row < count; row++) {
        results[row] = 0;
        declined[row] = (uint16_t)row;
    }
    return count;
}

static size_t times(const kf_cells *cells, const kf_time_shape *, int64_t *seconds, uint16_t *declined) {
    return decline_all(cells->count, seconds, declined);
}

static size_t numbers(const kf_cells *cells, const kf_number_shape *, int64_t *results, uint16_t *declined) {
    return decline_all(cells->count, results, declined);
}

static size_t find_texts(const kf_cells *cells, const kf_text_index *, uint32_t *hashes, uint32_t *ids,
                         uint16_t *declined) {
    for (size_t row = 0; row < cells->count; row++) {
        kf_extent span = cells->spans[row];
        hashes[row] = (uint32_t)XXH3_64bits(cells->text + span.start, KF_MIN(span.end - span.start, KF_SHORT_TEXT));
        ids[row] = 0;
        declined[row] = (uint16_t)row;
    }
    return cells->count;
}

static bool number_texts(const kf_cells *cells, uint32_t *numbers) {
    for (size_t row = 0; row < cells->count; row++) {
        kf_extent span = cells->spans[row];
        if (span.end - span.start - 1 >= 8)
            return false;
        numbers[row] = 0;
        for (const char *at = cells->text + span.start; at < cells->text + span.end; at++) {
            if (!kf_is_digit(*at))
                return false;
            numbers[row] = numbers[row] * 10 + (uint32_t)(*at - '0' + 1);
        }
    }
    return true;
}

static kf_bounds bounds(const int64_t *values, size_t count) {
    kf_bounds found = {0, 0};
    for (size_t row = 0; row < count; row++) {
        found.least = KF_MIN(found.least, values[row]);
        found.most = KF_MAX(found.most, values[row]);
    }
    return found;
}

const kf_kernels kf_scalar_kernels = {"scalar", survey,     whole_rows,   scan,   times,
                                      numbers,  find_texts, number_texts, bounds, checksum};
