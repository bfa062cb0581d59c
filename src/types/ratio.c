#include "types/ratio.h"

#include "base/limits.h"

#include <gmp.h>

static void multiply_by(kf_big *result, const kf_big *big, kf_int128 factor) {
    kf_big other;
    kf_big_set(&other, factor);
    kf_big_multiply(result, big, &other);
}

void kf_ratio_interpolate(kf_ratio *result, const kf_ratio *a, const kf_ratio *b, int64_t step, int64_t steps) {
    int places = KF_MAX(a->places, b->places);
    kf_big from_a;
    kf_big from_b;
    multiply_by(&from_a, &a->numerator, (kf_int128)steps - step);
    multiply_by(&from_b, &b->numerator, step);
    kf_big_scale(&from_a, places - a->places);
    kf_big_scale(&from_b, places - b->places);
    kf_big_multiply(&from_a, &from_a, &b->denominator);
    kf_big_multiply(&from_b, &from_b, &a->denominator);
    kf_big_multiply(&result->denominator, &a->denominator, &b->denominator);
    multiply_by(&result->denominator, &result->denominator, steps);
    kf_big_add(&result->numerator, &from_a, &from_b);
    result->places = places;
}

/* size / (count * 10^cut). The size is below 2^127 and `cut` at most 19. */
KF_INLINE kf_int128 round_narrow(kf_uint128 size, bool negative, uint64_t count, int cut) {
    kf_uint128 divisor = (kf_uint128)count * kf_powers_of_ten[cut];
    return kf_with_sign(kf_divide_wide(size + divisor / 2, divisor, cut), negative);
}

static char *put_big_fixed(char *out, kf_big *big, int decimals) {
    if (big->size <= 2 && kf_big_magnitude(big) >> 127 == 0)
        return kf_put_fixed(out, kf_big_get(big), decimals);
    unsigned char digits[KF_BIG_LIMBS * (KF_LIMB_DIGITS + 1)];
    size_t count = mpn_get_str(digits, 10, big->limbs, big->size);
    size_t at = 0;
    while (digits[at] == 0)
        at++;
    if (big->negative)
        *out++ = '-';
    for (; at < count; at++) {
        if (count - at == (size_t)decimals)
            *out++ = '.';
        *out++ = (char)('0' + digits[at]);
    }
    return out;
}

/* The quotient with one more decimal, cut off, decides the rounding just as the exact one would. */
[[gnu::noinline]] static char *put_wide_ratio(char *out, const kf_ratio *ratio, int decimals) {
    kf_big quotient = ratio->numerator;
    kf_big half;
    kf_big_scale(&quotient, decimals + 1 - ratio->places);
    kf_big_divide(&quotient, &quotient, &ratio->denominator);
    kf_big_cut_digits(&quotient, ratio->places - decimals - 1);
    kf_big_set(&half, quotient.negative ? -5 : 5);
    kf_big_add(&quotient, &quotient, &half);
    kf_big_cut_digits(&quotient, 1);
    return put_big_fixed(out, &quotient, decimals);
}

KF_HOT bool kf_ratio_round(const kf_ratio *ratio, int decimals, kf_int128 *digits) {
    const kf_big *numerator = &ratio->numerator;
    kf_uint128 size = kf_big_magnitude(numerator);
    int cut = ratio->places - decimals;
    if (cut < 0 && cut >= -KF_MAX_DECIMALS && numerator->size <= 1) {
        size *= kf_powers_of_ten[-cut];
        cut = 0;
    }
    if (KF_UNLIKELY(numerator->size > 2 || size >> 127 || ratio->denominator.size != 1 || cut < 0 ||
                    cut > KF_LIMB_DIGITS))
        return false;
    *digits = round_narrow(size, numerator->negative != ratio->denominator.negative, ratio->denominator.limbs[0], cut);
    return true;
}

char *kf_put_ratio(char *out, const kf_ratio *ratio, int decimals) {
    kf_int128 digits;
    return kf_ratio_round(ratio, decimals, &digits) ? kf_put_fixed(out, digits, decimals)
                                                    : put_wide_ratio(out, ratio, decimals);
}

KF_HOT bool kf_mean_round(const kf_sum *sum, uint64_t count, int decimals, kf_int128 *digits) {
    kf_uint128 size = kf_magnitude(sum->low);
    if (KF_UNLIKELY(sum->wraps || size >> 127))
        return false;
    *digits = round_narrow(size, sum->low < 0, count, KF_SUM_PLACES - decimals);
    return true;
}

size_t kf_mean_format(kf_sum sum, uint64_t count, int decimals, char *out) {
    kf_int128 digits;
    if (count == 0 || decimals < 0 || decimals > KF_MAX_DECIMALS || !kf_sum_fits(&sum) ||
        !kf_mean_round(&sum, count, decimals, &digits))
        return 0;
    return (size_t)(kf_put_fixed(out, digits, decimals) - out);
}
