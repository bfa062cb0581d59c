#include "simd/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define VECTOR_SIZE 32
#define X86(name) _mm256_##name
typedef __m256i native;
#include "simd/x86.h"

KF_INLINE uint64_t to_bits(const chars *flags) {
    uint32_t low = (uint32_t)_mm256_movemask_epi8((native)flags[0]);
    return low | (uint64_t)(uint32_t)_mm256_movemask_epi8((native)flags[1]) << 32;
}

KF_INLINE bytes load_lanes(const char *text, const uint32_t *at, size_t step) {
    return (bytes)load_two_lanes(text, at, step);
}

KF_INLINE wholes load_wholes(const char *text, const uint32_t *at, size_t step) {
    return (wholes){(bytes)load(text + at[0]), (bytes)load(text + at[step])};
}

KF_INLINE lane_pairs halve(wholes from) {
    return (lane_pairs){(bytes)_mm256_permute2x128_si256((native)from.low, (native)from.high, 0x20),
                        (bytes)_mm256_permute2x128_si256((native)from.low, (native)from.high, 0x31)};
}

KF_INLINE words load_words(const char *text, const uint32_t *at) {
    return (words)load_four_words(text, at);
}

KF_INLINE bytes repeat_lane(const void *lane) {
    return (bytes)_mm256_broadcastsi128_si256(load_lane(lane));
}

KF_INLINE void put_lane(void *to, ints vector, size_t lane) {
    _mm_storeu_si128(to, lane_of((native)vector, lane));
}

KF_INLINE words widen(const uint32_t *numbers) {
    return (words)_mm256_cvtepu32_epi64(load_lane(numbers));
}

KF_INLINE ints narrow(words low, words high) {
    return (ints)_mm256_permute4x64_epi64((native)_mm256_shuffle_ps((__m256)low, (__m256)high, 0x88), 0xd8);
}

KF_INLINE longs choose(longs condition, longs chosen, longs other) {
    return (longs)_mm256_blendv_epi8((native)other, (native)chosen, (native)condition);
}

KF_INLINE bool has_any(words vector) {
    return !_mm256_testz_si256((native)vector, (native)vector);
}

KF_INLINE uint64_t nonzero_ints(ints vector) {
    return (uint64_t)_mm256_movemask_ps((__m256)(vector == 0)) ^ 0xff;
}

KF_INLINE uint64_t word_signs(words vector) {
    return (uint64_t)_mm256_movemask_pd((__m256d)vector);
}

#include "simd/lanes.h"
#include "simd/list_kernel.h"

#include "simd/scan_kernels.h"

#include "simd/checksum_kernel.h"
#include "simd/number_kernels.h"
#include "simd/text_kernel.h"
#include "simd/time_kernel.h"

const kf_kernels kf_avx2_kernels = {"avx2",  survey,     whole_rows,   scan,   times,
                                    numbers, find_texts, number_texts, bounds, checksum};
#endif
