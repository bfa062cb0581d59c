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

KF_INLINE native join_halves(__m256i low, __m256i high) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

KF_INLINE bytes load_lanes(const char *text, const uint32_t *at, size_t step) {
    return (bytes)join_halves(load_two_lanes(text, at, step), load_two_lanes(text, at + 2 * step, step));
}

KF_INLINE words load_words(const char *text, const uint32_t *at) {
    return (words)join_halves(load_four_words(text, at), load_four_words(text, at + 8));
}

KF_INLINE bytes repeat_lane(const void *lane) {
    return (bytes)_mm512_broadcast_i32x4(load_lane(lane));
}

KF_INLINE void put_lane(void *to, ints vector, size_t lane) {
    __m256i half = lane / 2 ? _mm512_extracti64x4_epi64((native)vector, 1) : _mm512_castsi512_si256((native)vector);
    _mm_storeu_si128(to, lane_of(half, lane % 2));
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

KF_INLINE uint64_t int_signs(ints vector) {
    return _mm512_movepi32_mask((native)vector);
}

KF_INLINE uint64_t word_signs(words vector) {
    return _mm512_movepi64_mask((native)vector);
}

#include "simd/lanes.h"
#include "simd/list_kernel.h"

#include "simd/scan_kernels.h"

#include "simd/checksum_kernel.h"
#include "simd/number_kernels.h"
#include "simd/text_kernel.h"
#include "simd/time_kernel.h"

const kf_kernels kf_avx512_kernels = {"avx512", survey,     whole_rows,   scan,   times,
                                      numbers,  find_texts, number_texts, bounds, checksum};
#endif
