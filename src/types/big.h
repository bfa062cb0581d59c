/* Integers too wide for 128 bits, on GMP's allocation-free layer. A result may be one of its operands. */
#ifndef KF_TYPES_BIG_H
#define KF_TYPES_BIG_H

#include "types/decimal.h"

/* Callers keep their numbers within this many limbs. */
enum { KF_BIG_LIMBS = 24 };
/* The largest power of ten that a limb holds. */
enum { KF_LIMB_DIGITS = 19 };

/* All zero bytes is zero. */
typedef struct {
    uint32_t size; /* limbs in use */
    bool negative;
    uint64_t limbs[KF_BIG_LIMBS];
} kf_big;

/* The size of the two lowest limbs. */
static inline kf_uint128 kf_big_magnitude(const kf_big *big) {
    return (kf_uint128)(big->size > 1 ? big->limbs[1] : 0) << 64 | (big->size ? big->limbs[0] : 0);
}

static inline void kf_big_set_magnitude(kf_big *big, kf_uint128 size, bool negative) {
    big->limbs[0] = (uint64_t)size;
    big->limbs[1] = (uint64_t)(size >> 64);
    big->size = (uint32_t)(size != 0) + (size >> 64 != 0);
    big->negative = negative & (size != 0);
}

static inline void kf_big_set(kf_big *big, kf_int128 value) {
    kf_big_set_magnitude(big, kf_magnitude(value), value < 0);
}

void kf_big_set_wrapped_sum(kf_big *big, const kf_sum *sum);

static inline void kf_big_set_sum(kf_big *big, const kf_sum *sum) {
    if (KF_LIKELY(sum->wraps == 0))
        kf_big_set(big, sum->low);
    else
        kf_big_set_wrapped_sum(big, sum);
}

/* For a size below 2^127. */
kf_int128 kf_big_get(const kf_big *big);
void kf_big_add(kf_big *result, const kf_big *a, const kf_big *b);
void kf_big_subtract(kf_big *result, const kf_big *a, const kf_big *b);
void kf_big_multiply(kf_big *result, const kf_big *a, const kf_big *b);
/* Multiplies by 10^places; does nothing if `places` is negative. */
void kf_big_scale(kf_big *big, int places);
/* Divides by 10^places, toward zero; likewise. */
void kf_big_cut_digits(kf_big *big, int places);
/* Toward zero. */
void kf_big_divide(kf_big *result, const kf_big *a, const kf_big *b);
/* Half away from zero. */
void kf_big_divide_rounded(kf_big *result, const kf_big *a, const kf_big *b);
/* Rounded down. */
void kf_big_root(kf_big *result, const kf_big *big);

/* A compact running total of numbers below 2^320, in two's complement. Start from {}. */
typedef struct {
    uint64_t limbs[6];
} kf_wide_sum;

void kf_wide_sum_add(kf_wide_sum *sum, const kf_wide_sum *more);
void kf_wide_sum_add_product(kf_wide_sum *sum, kf_int128 a, kf_int128 b);
void kf_wide_sum_add_big(kf_wide_sum *sum, const kf_big *more);
void kf_big_set_wide_sum(kf_big *big, const kf_wide_sum *sum);

#endif
