#include "simd/kernels.h"

#if defined(__x86_64__)
#ifndef KF_EMULATED_INTRINSICS /* the tests supply them on processors that lack them */
#include <immintrin.h>
#endif

#define VECTOR_SIZE 64
#define X86(name) _mm512_##name
typedef __m512i native;
#include "simd/x86.h"

KF_INLINE uint64_t match(const char *block, char byte) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
}

KF_INLINE uint64_t to_bits(const chars *flags) {
    return _mm512_movepi8_mask((native)*flags);
}

KF_INLINE native join_halves(__m256i low, __m256i high) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

KF_INLINE bytes load_lanes(const char *text, const uint32_t *at, size_t step) {
    return (bytes)join_halves(load_two_lanes(text, at, step), load_two_lanes(text, at + 2 * step, step));
}

KF_INLINE __m256i load_two(const char *from) {
    return _mm256_loadu_si256((const void *)from);
}

KF_INLINE wholes load_wholes(const char *text, const uint32_t *at, size_t step) {
    return (wholes){(bytes)join_halves(load_two(text + at[0]), load_two(text + at[step])),
                    (bytes)join_halves(load_two(text + at[2 * step]), load_two(text + at[3 * step]))};
}

KF_INLINE lane_pairs halve(wholes from) {
    return (lane_pairs){(bytes)_mm512_shuffle_i64x2((native)from.low, (native)from.high, 0x88),
                        (bytes)_mm512_shuffle_i64x2((native)from.low, (native)from.high, 0xdd)};
}

KF_INLINE words load_words(const char *text, const uint32_t *at) {
    return (words)join_halves(load_four_words(text, at), load_four_words(text, at + 8));
}

KF_INLINE bytes repeat_lane(const void *lane) {
    return (bytes)_mm512_broadcast_i32x4(load_lane(lane));
}

KF_INLINE words widen(const uint32_t *numbers) {
    return (words)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const void *)numbers));
}

KF_INLINE ints narrow(words low, words high) {
    const ints evens = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return (ints)_mm512_permutex2var_epi32((native)low, (native)evens, (native)high);
}

KF_INLINE longs choose(longs condition, longs chosen, longs other) {
    return other ^ ((chosen ^ other) & condition);
}

KF_INLINE bool has_any(words vector) {
    return _mm512_test_epi64_mask((native)vector, (native)vector);
}

KF_INLINE uint64_t nonzero_ints(ints vector) {
    return _mm512_test_epi32_mask((native)vector, (native)vector);
}

KF_INLINE uint64_t word_signs(words vector) {
    return _mm512_movepi64_mask((native)vector);
}

/* One instruction packs a block's offsets. They are widened 16 at a time, and few blocks have more. */
KF_INLINE uint32_t *list_ends(uint32_t *out, size_t at, const uint64_t *blocks, size_t count) {
    bytes places;
    for (uint8_t i = 0; i < VECTOR_SIZE; i++)
        places[i] = i;
    naturals start = (naturals){} + (uint32_t)at;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, start += VECTOR_SIZE) {
        native offsets = _mm512_mask_compress_epi8((native)places, blocks[i], (native)places);
        uint32_t *end = out + __builtin_popcountll(blocks[i]);
        do {
            store(out, (words)((naturals)_mm512_cvtepu8_epi32(_mm512_castsi512_si128(offsets)) + start));
            offsets = _mm512_alignr_epi32(offsets, offsets, 4);
        } while (KF_UNLIKELY((out += INTS) < end));
        out = end;
    }
    return out;
}

#include "simd/lanes.h"

#include "simd/scan_kernels.h"

#include "simd/checksum_kernel.h"
#include "simd/number_kernels.h"
#include "simd/text_kernel.h"
#include "simd/time_kernel.h"

const kf_kernels kf_avx512_kernels = {"avx512", survey,     whole_rows,   scan,   times,
                                      numbers,  find_texts, number_texts, bounds, checksum};
#endif
