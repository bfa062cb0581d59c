#include "types/decimal.h"

#include "base/limits.h"
#include "types/ratio.h"

#include <stdckdint.h>

enum { WIDEST_POWER = 38, UNIT_DIGITS = 2 * KF_SUM_PLACES };

const uint64_t kf_powers_of_ten[20] = {
    1,
    10,
    100,
    1000,
    10'000,
    100'000,
    1'000'000,
    10'000'000,
    100'000'000,
    1'000'000'000,
    10'000'000'000,
    100'000'000'000,
    1'000'000'000'000,
    10'000'000'000'000,
    100'000'000'000'000,
    1'000'000'000'000'000,
    10'000'000'000'000'000,
    100'000'000'000'000'000,
    1'000'000'000'000'000'000,
    10'000'000'000'000'000'000U,
};

static bool is_narrow(kf_int128 digits) {
    return digits == (int64_t)digits;
}

static int sign_of(kf_int128 number) {
    return (number > 0) - (number < 0);
}

/* 0 to 18 places. */
static kf_int128 scale_narrow(kf_int128 digits, int64_t places) {
    return (kf_int128)(int64_t)digits * (int64_t)kf_powers_of_ten[places];
}

/* False on overflow. */
static bool scale_wide(kf_uint128 *size, int64_t places) {
    return *size == 0 || (places <= WIDEST_POWER && !ckd_mul(size, *size, kf_wide_power_of_ten((int)places)));
}

int kf_count_digits(kf_uint128 number) {
    uint64_t high = (uint64_t)(number >> 64);
    int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)number | 1);
    int least = bits * 1233 >> 12; /* 1233 / 4096 is just under log10(2) */
    return least + (number >= kf_wide_power_of_ten(least));
}

bool kf_decimal_in_range(kf_uint128 digits, int64_t exponent) {
    int64_t first = exponent + kf_count_digits(digits) - 1;
    return digits == 0 || (first >= -KF_MAX_EXPONENT && first <= KF_MAX_EXPONENT);
}

[[gnu::noinline]] static int compare_wide(const kf_decimal *a, const kf_decimal *b) {
    int sign = sign_of(a->digits);
    if (sign != sign_of(b->digits))
        return a->digits < b->digits ? -1 : 1;
    int64_t lowest = KF_MIN(a->exponent, b->exponent);
    kf_uint128 left = kf_magnitude(a->digits);
    kf_uint128 right = kf_magnitude(b->digits);
    if (!scale_wide(&left, a->exponent - lowest))
        return sign;
    if (!scale_wide(&right, b->exponent - lowest))
        return -sign;
    return sign * ((left > right) - (left < right));
}

int kf_compare_scaled(const kf_decimal *a, const kf_decimal *b) {
    int64_t gap = (int64_t)a->exponent - b->exponent;
    if (KF_UNLIKELY(gap < -18 || gap > 18 || !is_narrow(a->digits) || !is_narrow(b->digits)))
        return compare_wide(a, b);
    int64_t a_places = gap & ~(gap >> 63);
    kf_int128 left = scale_narrow(a->digits, a_places);
    kf_int128 right = scale_narrow(b->digits, a_places - gap);
    return (left > right) - (left < right);
}

int kf_decimal_compare(kf_decimal a, kf_decimal b) {
    return kf_decimal_order(&a, &b);
}

kf_decimal kf_decimal_reduce(kf_decimal value) {
    if (value.digits == 0)
        return (kf_decimal){0, 0};
    for (; !is_narrow(value.digits); value.digits /= 10, value.exponent++)
        if (value.digits % 10 != 0)
            return value;
    int64_t digits = (int64_t)value.digits;
    for (; digits % 10000 == 0; digits /= 10000)
        value.exponent += 4;
    for (; digits % 10 == 0; digits /= 10)
        value.exponent++;
    return (kf_decimal){digits, value.exponent};
}

/* The first 37 or 38 digits of a product. Adds the number of the others to `exponent`. */
static kf_uint128 multiply_long(kf_uint128 a, kf_uint128 b, int64_t *exponent) {
    int cut = KF_MAX(kf_count_digits(a) + kf_count_digits(b) - WIDEST_POWER, 0);
    kf_big product;
    kf_big other;
    kf_big_set(&product, (kf_int128)a);
    kf_big_set(&other, (kf_int128)b);
    kf_big_multiply(&product, &product, &other);
    kf_big_set(&other, 1);
    kf_big_scale(&other, cut);
    kf_big_divide(&product, &product, &other);
    *exponent += cut;
    return kf_magnitude(kf_big_get(&product));
}

bool kf_decimal_multiply(kf_decimal a, kf_decimal b, kf_decimal *product) {
    int64_t exponent = (int64_t)a.exponent + b.exponent;
    kf_uint128 size;
    if (ckd_mul(&size, kf_magnitude(a.digits), kf_magnitude(b.digits)))
        size = multiply_long(kf_magnitude(a.digits), kf_magnitude(b.digits), &exponent);
    for (; size >= kf_wide_power_of_ten(KF_DECIMAL_DIGITS); size /= 10)
        exponent++;
    if (!kf_decimal_in_range(size, exponent))
        return false;
    *product = (kf_decimal){kf_with_sign(size, (a.digits ^ b.digits) < 0), size ? (int32_t)exponent : 0};
    return true;
}

bool kf_wide_to_units(const kf_decimal *value, kf_int128 *units) {
    int64_t places = (int64_t)value->exponent + KF_SUM_PLACES;
    kf_uint128 size = kf_magnitude(value->digits);
    if (size && kf_count_digits(size) + places > UNIT_DIGITS)
        return false;
    if (size == 0 || places < -WIDEST_POWER) {
        size = 0;
    } else if (places >= 0) {
        size *= kf_wide_power_of_ten((int)places);
    } else {
        kf_uint128 divisor = kf_wide_power_of_ten((int)-places);
        size = (size + divisor / 2) / divisor;
    }
    *units = kf_with_sign(size, value->digits < 0);
    return true;
}

bool kf_sum_add(kf_sum *sum, kf_decimal value) {
    kf_int128 units;
    if (!kf_decimal_to_units(value, &units))
        return false;
    kf_sum_add_units(sum, units);
    return true;
}

bool kf_sum_fits(const kf_sum *sum) {
    return sum->wraps == 0 && kf_magnitude(sum->low) < kf_wide_power_of_ten(UNIT_DIGITS);
}
