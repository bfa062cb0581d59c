/* Exact arithmetic on decimals, and their text. The public half is in keyfold/values.h. */
#ifndef KF_TYPES_DECIMAL_H
#define KF_TYPES_DECIMAL_H

#include "base/text.h"

#include <stdckdint.h>

enum { KF_DECIMAL_DIGITS = 37, KF_SUM_PLACES = 18 };

extern const uint64_t kf_powers_of_ten[20];

/* Without a branch on whether the exponents are equal, for where that is hard to foresee. */
int kf_compare_scaled(const kf_decimal *a, const kf_decimal *b);

static inline int kf_decimal_order(const kf_decimal *a, const kf_decimal *b) {
    if (KF_LIKELY(a->exponent == b->exponent))
        return (a->digits > b->digits) - (a->digits < b->digits);
    return kf_compare_scaled(a, b);
}

static inline kf_uint128 kf_magnitude(kf_int128 number) {
    /* Without a branch, which mixed signs would mispredict. */
    kf_uint128 flip = (kf_uint128)(number >> 127);
    return ((kf_uint128)number ^ flip) - flip;
}

static inline kf_int128 kf_with_sign(kf_uint128 size, bool negative) {
    kf_uint128 flip = -(kf_uint128)negative;
    return (kf_int128)((size ^ flip) - flip);
}

/* 0 to 38. */
static inline kf_uint128 kf_wide_power_of_ten(int exponent) {
    return exponent < 20 ? kf_powers_of_ten[exponent]
                         : (kf_uint128)kf_powers_of_ten[19] * kf_powers_of_ten[exponent - 19];
}

/* For a divisor with a factor of 2^twos, as 10^twos has: without it, both often fit the processor's own division. */
static inline kf_uint128 kf_divide_wide(kf_uint128 dividend, kf_uint128 divisor, int twos) {
    dividend >>= twos & 63;
    divisor >>= twos & 63;
    return (dividend | divisor) >> 64 ? dividend / divisor : (uint64_t)dividend / (uint64_t)divisor;
}

/* Zero has none. */
int kf_count_digits(kf_uint128 number);
/* Whether the first digit of digits * 10^exponent is within KF_MAX_EXPONENT. */
bool kf_decimal_in_range(kf_uint128 digits, int64_t exponent);
/* Without trailing zeros; zero is {0, 0}. */
kf_decimal kf_decimal_reduce(kf_decimal value);
/* Digits past the 37th are cut off. False if the product is outside KF_MAX_EXPONENT. */
bool kf_decimal_multiply(kf_decimal a, kf_decimal b, kf_decimal *product);
bool kf_wide_to_units(const kf_decimal *value, kf_int128 *units);

/* The value in units of 10^-18, rounded half away from zero. False if its size is 10^18 or more. */
static inline bool kf_decimal_to_units(kf_decimal value, kf_int128 *units) {
    /* With a decimal place, 19 digits stay below 10^18. */
    bool small = value.exponent < 0 || (value.exponent == 0 && kf_magnitude(value.digits) < kf_powers_of_ten[18]);
    if (KF_UNLIKELY(!small || value.exponent < -KF_SUM_PLACES || value.digits != (int64_t)value.digits))
        return kf_wide_to_units(&(kf_decimal){value.digits, value.exponent}, units);
    *units = (kf_int128)(int64_t)value.digits * (int64_t)kf_powers_of_ten[value.exponent + KF_SUM_PLACES];
    return true;
}

static inline void kf_sum_add_units(kf_sum *sum, kf_int128 units) {
    kf_int128 low;
    if (KF_UNLIKELY(ckd_add(&low, sum->low, units)))
        sum->wraps += units < 0 ? -1 : 1;
    sum->low = low;
}

/* False if the total's size is 10^18 or more. Otherwise it is sum->low units. */
bool kf_sum_fits(const kf_sum *sum);

/* Returns the end. May write up to KF_SLACK bytes past it, like all internal formatting. */
char *kf_put_count(char *out, uint64_t count);
/* As kf_decimal_format writes it. The parts travel in registers, where a struct would make the processor wait. */
char *kf_put_decimal(char *out, kf_int128 digits, int exponent);
/* digits * 10^-decimals with exactly that many decimals. Zero has no sign. */
char *kf_put_fixed(char *out, kf_int128 digits, int decimals);

#endif
