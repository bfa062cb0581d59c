#include "simd/kernels.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#define VECTOR_SIZE 16
#include "simd/portable.h"
#include "simd/vector.h"

/* Gives each set byte its bit within a group of eight, then adds neighbours until a group is one byte. */
KF_INLINE uint64_t to_bits(const chars *flags) {
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t found[4];
    for (size_t i = 0; i < 4; i++)
        found[i] = vandq_u8((uint8x16_t)flags[i], bits);
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(found[0], found[1]), vpaddq_u8(found[2], found[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

KF_INLINE bytes repeat_lane(const void *lane) {
    return (bytes)vld1q_u8(lane);
}

KF_INLINE bytes load_lanes(const char *text, const uint32_t *at, size_t) {
    return repeat_lane(text + at[0]);
}

KF_INLINE wholes load_wholes(const char *text, const uint32_t *at, size_t) {
    return (wholes){repeat_lane(text + at[0]), repeat_lane(text + at[0] + 16)};
}

KF_INLINE lane_pairs halve(wholes from) {
    return (lane_pairs){from.low, from.high};
}

KF_INLINE words load_words(const char *text, const uint32_t *at) {
    return (words){kf_load64(text + at[0]), kf_load64(text + at[2])};
}

KF_INLINE void put_lane(void *to, ints vector, size_t) {
    vst1q_s32(to, (int32x4_t)vector);
}

KF_INLINE words widen(const uint32_t *numbers) {
    return (words)vmovl_u32(vld1_u32(numbers));
}

#define PRIMITIVE(type, name, native, instruction)                                                                     \
    KF_INLINE type name(type a, type b) {                                                                              \
        return (type)instruction((native)a, (native)b);                                                                \
    }

PRIMITIVE(bytes, shuffle, uint8x16_t, vqtbl1q_u8)
PRIMITIVE(bytes, excess, uint8x16_t, vqsubq_u8)
PRIMITIVE(words, shift_left, int64x2_t, vshlq_s64)
PRIMITIVE(ints, zip_ints_low, int32x4_t, vzip1q_s32)
PRIMITIVE(ints, zip_ints_high, int32x4_t, vzip2q_s32)
PRIMITIVE(ints, zip_words_low, int64x2_t, vzip1q_s64)
PRIMITIVE(ints, zip_words_high, int64x2_t, vzip2q_s64)

KF_INLINE bytes join_digits(bytes digits) {
    return (bytes)vpaddlq_u8(vmulq_u8((uint8x16_t)digits, vreinterpretq_u8_u16(vdupq_n_u16(0x010a))));
}

KF_INLINE ints weigh(bytes vector, bytes weights) {
    int16x8_t a = (int16x8_t)vector, b = (int16x8_t)weights;
    return (ints)vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

KF_INLINE words sum_bytes(words vector) {
    return (words)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)vector)));
}

KF_INLINE words multiply(words a, words b) {
    return (words)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}

KF_INLINE ints narrow(words low, words high) {
    return (ints)vuzp1q_u32((uint32x4_t)low, (uint32x4_t)high);
}

KF_INLINE longs choose(longs condition, longs chosen, longs other) {
    return other ^ ((chosen ^ other) & condition);
}

KF_INLINE bool has_any(words vector) {
    return vmaxvq_u32((uint32x4_t)vector);
}

KF_INLINE uint64_t nonzero_ints(ints vector) {
    return vaddvq_u32((uint32x4_t)((vector != 0) & (ints){1, 2, 4, 8}));
}

KF_INLINE uint64_t word_signs(words vector) {
    return vaddvq_u64((uint64x2_t)(vector >> 63 << (words){0, 1}));
}

#include "simd/lanes.h"
#include "simd/list_kernel.h"

#include "simd/scan_kernels.h"

#include "simd/checksum_kernel.h"
#include "simd/number_kernels.h"
#include "simd/text_kernel.h"
#include "simd/time_kernel.h"

const kf_kernels kf_neon_kernels = {"neon",  survey,     whole_rows,   scan,   times,
                                    numbers, find_texts, number_texts, bounds, checksum};
#endif
