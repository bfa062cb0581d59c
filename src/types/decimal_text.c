/* Counts and decimals as text. Nothing here writes more than seven bytes past the end that it returns. */
#include "types/decimal.h"
#include "types/digits.h"

enum { WORD_DIGITS = 19 };

KF_INLINE char *put_small(char *out, uint32_t number) {
    uint64_t spread = kf_spread_digits(number);
    return kf_put_last_digits(out, spread, 8 - kf_leading_zeros(spread));
}

/* With leading zeros; the width is 1 to 24 and holds the number. */
static char *put_padded(char *out, uint64_t number, int width) {
    uint64_t high = number / KF_EIGHT_DIGITS;
    if (width > 16)
        out = kf_put_last_digits(out, kf_spread_digits((uint32_t)(high / KF_EIGHT_DIGITS)), width - 16);
    if (width > 8)
        out = kf_put_last_digits(out, kf_spread_digits((uint32_t)(high % KF_EIGHT_DIGITS)), KF_MIN(width - 8, 8));
    return kf_put_last_digits(out, kf_spread_digits((uint32_t)(number % KF_EIGHT_DIGITS)), KF_MIN(width, 8));
}

[[gnu::noinline]] static char *put_large(char *out, uint64_t number) {
    return put_padded(out, number, kf_count_digits(number));
}

char *kf_put_count(char *out, uint64_t count) {
    return KF_LIKELY(count < KF_EIGHT_DIGITS) ? put_small(out, (uint32_t)count) : put_large(out, count);
}

/* Up to 2^127. */
KF_INLINE char *put_wide(char *out, kf_uint128 number) {
    if (number >> 64 == 0)
        return kf_put_count(out, (uint64_t)number);
    uint64_t high = (uint64_t)(number / kf_powers_of_ten[WORD_DIGITS]);
    return put_padded(kf_put_count(out, high), (uint64_t)number - high * kf_powers_of_ten[WORD_DIGITS], WORD_DIGITS);
}

static char *put_zeros(char *out, int64_t count) {
    memset(out, '0', (size_t)count);
    return out + count;
}

KF_INLINE char *put_sign(char *out, kf_int128 number) {
    *out = '-';
    return out + (number < 0);
}

/* With 0 to 7 decimals, of which the last `dropped` are left off. */
KF_INLINE char *put_small_fixed(char *out, uint64_t spread, int decimals, int dropped) {
    out = kf_put_last_digits(out, spread, KF_MAX(8 - kf_leading_zeros(spread), decimals + 1)) - decimals;
    *out = '.';
    kf_store64(out + 1, (spread | KF_ZEROS) >> (56 - 8 * decimals) >> 8);
    return out + (decimals - dropped) + (decimals > dropped);
}

/* Writes the whole part of size * 10^-decimals, for up to 38 decimals, and leaves the fraction. */
KF_INLINE char *put_whole(char *out, kf_uint128 *size, int decimals) {
    kf_uint128 one = kf_wide_power_of_ten(decimals);
    kf_uint128 whole = kf_divide_wide(*size, one, decimals);
    *size -= whole * one;
    return put_wide(out, whole);
}

[[gnu::noinline]] static char *put_large_fixed(char *out, kf_uint128 size, int decimals) {
    if (decimals <= 2 * WORD_DIGITS)
        out = put_whole(out, &size, decimals);
    else
        *out++ = '0';
    if (decimals == 0)
        return out;
    *out++ = '.';
    if (decimals <= WORD_DIGITS)
        return put_padded(out, (uint64_t)size, decimals);
    return put_wide(put_zeros(out, decimals - kf_count_digits(size | 1)), size);
}

char *kf_put_fixed(char *out, kf_int128 digits, int decimals) {
    kf_uint128 size = kf_magnitude(digits);
    out = put_sign(out, digits);
    if (KF_LIKELY(size < KF_EIGHT_DIGITS && decimals < 8))
        return put_small_fixed(out, kf_spread_digits((uint32_t)size), decimals, 0);
    return put_large_fixed(out, size, decimals);
}

/* A fraction in units of 10^-19, without its trailing zeros. */
static char *put_fraction(char *out, uint64_t fraction) {
    const uint64_t rest = kf_powers_of_ten[WORD_DIGITS - 8];
    *out = '.';
    out += fraction != 0;
    while (fraction) {
        uint64_t spread = kf_spread_digits((uint32_t)(fraction / rest));
        fraction = fraction % rest * KF_EIGHT_DIGITS;
        out = kf_put_last_digits(out, spread, 8) - (fraction ? 0 : kf_trailing_zeros(spread));
    }
    return out;
}

/* Writes nothing for an exponent far outside the range of a reading, whose text would not fit. */
[[gnu::noinline]] static char *put_any_decimal(char *out, kf_decimal value) {
    enum { LONGEST = KF_DECIMAL_TEXT - 12 };
    if (value.digits == 0)
        return kf_put_count(out, 0);
    if (value.exponent < -LONGEST || value.exponent > LONGEST - kf_count_digits(kf_magnitude(value.digits)))
        return out;
    value = kf_decimal_reduce(value);
    out = kf_put_fixed(out, value.digits, KF_MAX(-value.exponent, 0));
    return put_zeros(out, KF_MAX(value.exponent, 0));
}

/* With up to 19 decimals. */
[[gnu::noinline]] static char *put_large_decimal(char *out, kf_uint128 size, int decimals) {
    out = put_whole(out, &size, decimals);
    return put_fraction(out, (uint64_t)size * kf_powers_of_ten[WORD_DIGITS - decimals]);
}

char *kf_put_decimal(char *out, kf_int128 digits, int exponent) {
    if (KF_UNLIKELY(exponent > 0 || exponent < -WORD_DIGITS))
        return put_any_decimal(out, (kf_decimal){digits, exponent});
    int decimals = -exponent;
    kf_uint128 size = kf_magnitude(digits);
    out = put_sign(out, digits);
    if (size >= KF_EIGHT_DIGITS || decimals >= 8)
        return put_large_decimal(out, size, decimals);
    uint64_t spread = kf_spread_digits((uint32_t)size);
    return put_small_fixed(out, spread, decimals, KF_MIN(kf_trailing_zeros(spread), decimals));
}

size_t kf_decimal_format(kf_decimal value, char *out) {
    return (size_t)(kf_put_decimal(out, value.digits, value.exponent) - out);
}
