/* Lets src/simd/avx512.c be compiled and tested on a processor without AVX-512. */
#define KF_EMULATED_INTRINSICS
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/clmul.h>

/* SIMDe 0.7 misdeclares the first and lacks the second. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_cvtepu32_epi64
#define _mm512_cvtepu32_epi64(ints)                                                                                    \
    simde_mm512_inserti64x4(                                                                                           \
        simde_mm512_castsi256_si512(simde_mm256_cvtepu32_epi64(simde_mm256_castsi256_si128(ints))),                    \
        simde_mm256_cvtepu32_epi64(simde_mm256_extracti128_si256(ints, 1)), 1)

/* It lacks these too. */
#define _mm512_mask_compress_epi8 emulate_compress
#define _mm512_cvtepu8_epi32 emulate_widening
#define _mm512_alignr_epi32 emulate_align
#undef _mm512_shuffle_i64x2
#define _mm512_shuffle_i64x2 emulate_lane_shuffle

typedef union {
    simde__m512i whole;
    simde__m128i lanes[4];
    uint32_t ints[16];
    uint8_t bytes[64];
} emulated;

static inline simde__m512i emulate_compress(simde__m512i rest, uint64_t mask, simde__m512i from) {
    emulated result = {rest};
    for (size_t i = 0; mask; mask &= mask - 1)
        result.bytes[i++] = (emulated){from}.bytes[__builtin_ctzll(mask)];
    return result.whole;
}

static inline simde__m512i emulate_widening(simde__m128i from) {
    emulated result, source = {.lanes = {from}};
    for (size_t i = 0; i < 16; i++)
        result.ints[i] = source.bytes[i];
    return result.whole;
}

static inline simde__m512i emulate_align(simde__m512i high, simde__m512i low, size_t shift) {
    emulated result;
    for (size_t i = 0; i < 16; i++)
        result.ints[i] = (emulated){i + shift < 16 ? low : high}.ints[(i + shift) % 16];
    return result.whole;
}

static inline simde__m512i emulate_lane_shuffle(simde__m512i low, simde__m512i high, unsigned picks) {
    emulated result;
    for (size_t i = 0; i < 4; i++)
        result.lanes[i] = (emulated){i < 2 ? low : high}.lanes[picks >> 2 * i & 3];
    return result.whole;
}
