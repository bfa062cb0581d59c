/* The primitives that AVX2 and AVX-512 spell alike. The set defines `native` and X86(name) first. */
#include "simd/vector.h"

KF_INLINE __m128i load_lane(const void *from) {
    return _mm_loadu_si128((const __m128i *)from);
}

KF_INLINE __m128i lane_of(__m256i two, size_t lane) {
    return lane ? _mm256_extracti128_si256(two, 1) : _mm256_castsi256_si128(two);
}

KF_INLINE uint64_t prefix_xor(uint64_t bits) {
    return (uint64_t)_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
}

/* Separate loads are as quick as a gather at best, and much quicker on many processors. */
KF_INLINE __m256i load_four_words(const char *text, const uint32_t *at) {
    __m256i loaded[4];
    for (size_t i = 0; i < 4; i++)
        loaded[i] = _mm256_set1_epi64x((int64_t)kf_load64(text + at[2 * i]));
    return _mm256_blend_epi32(_mm256_blend_epi32(loaded[0], loaded[1], 0x0c),
                              _mm256_blend_epi32(loaded[2], loaded[3], 0xc0), 0xf0);
}

KF_INLINE __m256i load_two_lanes(const char *text, const uint32_t *at, size_t step) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_lane(text + at[0])), load_lane(text + at[step]), 1);
}

#define PRIMITIVE(result, name, argument, instruction)                                                                 \
    KF_INLINE result name(argument a, argument b) {                                                                    \
        return (result)X86(instruction)((native)a, (native)b);                                                         \
    }

PRIMITIVE(bytes, shuffle, bytes, shuffle_epi8)
PRIMITIVE(bytes, excess, bytes, subs_epu8)
PRIMITIVE(ints, weigh, bytes, madd_epi16)
PRIMITIVE(words, multiply, words, mul_epu32)
PRIMITIVE(words, shift_left, words, sllv_epi64)
PRIMITIVE(ints, zip_ints_low, ints, unpacklo_epi32)
PRIMITIVE(ints, zip_ints_high, ints, unpackhi_epi32)
PRIMITIVE(ints, zip_words_low, ints, unpacklo_epi64)
PRIMITIVE(ints, zip_words_high, ints, unpackhi_epi64)

KF_INLINE bytes join_digits(bytes digits) {
    return (bytes)X86(maddubs_epi16)((native)digits, X86(set1_epi16)(0x010a));
}

KF_INLINE words sum_bytes(words vector) {
    return (words)X86(sad_epu8)((native)vector, (native)(words){});
}
