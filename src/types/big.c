#include "types/big.h"

#include <gmp.h>
#include <stdckdint.h>

static_assert(_Generic((mp_limb_t)0, uint64_t: GMP_NUMB_BITS == 64, default: 0), "a limb must be a uint64_t");

enum { WIDE_LIMBS = sizeof(kf_wide_sum) / sizeof(uint64_t) };

/* `limbs` may be the result's own. */
static void set_limbs(kf_big *big, const uint64_t *limbs, size_t size, bool negative) {
    size = KF_MIN(size, KF_BIG_LIMBS);
    while (size && limbs[size - 1] == 0)
        size--;
    if (limbs != big->limbs)
        memcpy(big->limbs, limbs, size * sizeof *limbs);
    big->size = (uint32_t)size;
    big->negative = negative && size;
}

static void set_twos_complement(kf_big *big, const uint64_t *limbs, size_t size) {
    bool negative = limbs[size - 1] >> 63;
    if (negative)
        mpn_neg(big->limbs, limbs, (mp_size_t)size);
    set_limbs(big, negative ? big->limbs : limbs, size, negative);
}

void kf_big_set_wrapped_sum(kf_big *big, const kf_sum *sum) {
    kf_uint128 low = (kf_uint128)sum->low;
    uint64_t limbs[] = {(uint64_t)low, (uint64_t)(low >> 64), (uint64_t)sum->wraps - (sum->low < 0)};
    set_twos_complement(big, limbs, KF_COUNT(limbs));
}

kf_int128 kf_big_get(const kf_big *big) {
    return kf_with_sign(kf_big_magnitude(big), big->negative);
}

static bool is_smaller(const kf_big *a, const kf_big *b) {
    return a->size != b->size ? a->size < b->size : mpn_cmp(a->limbs, b->limbs, a->size) < 0;
}

/* Takes a carry out of the top as one more limb. */
static void set_carried(kf_big *big, uint32_t size, uint64_t carry, bool negative) {
    if (size < KF_BIG_LIMBS)
        big->limbs[size++] = carry;
    set_limbs(big, big->limbs, size, negative);
}

static void add_signed(kf_big *result, const kf_big *a, const kf_big *b, bool b_negative) {
    bool same_sign = a->negative == b_negative;
    bool swap = is_smaller(a, b);
    bool negative = swap ? b_negative : a->negative;
    const kf_big *large = swap ? b : a;
    const kf_big *small = swap ? a : b;
    uint64_t carry = same_sign ? mpn_add(result->limbs, large->limbs, large->size, small->limbs, small->size)
                               : mpn_sub(result->limbs, large->limbs, large->size, small->limbs, small->size);
    set_carried(result, large->size, carry, negative);
}

void kf_big_add(kf_big *result, const kf_big *a, const kf_big *b) {
    add_signed(result, a, b, b->negative);
}

void kf_big_subtract(kf_big *result, const kf_big *a, const kf_big *b) {
    add_signed(result, a, b, !b->negative);
}

void kf_big_multiply(kf_big *result, const kf_big *a, const kf_big *b) {
    bool negative = a->negative != b->negative;
    const kf_big *large = a->size < b->size ? b : a;
    const kf_big *small = a->size < b->size ? a : b;
    if (large->size <= 1 || small->size == 0) {
        kf_big_set_magnitude(result, kf_big_magnitude(a) * kf_big_magnitude(b), negative);
        return;
    }
    uint64_t product[2 * KF_BIG_LIMBS];
    mpn_mul(product, large->limbs, large->size, small->limbs, small->size);
    set_limbs(result, product, (size_t)a->size + b->size, negative);
}

void kf_big_scale(kf_big *big, int places) {
    for (; places > 0 && big->size; places -= KF_LIMB_DIGITS) {
        uint64_t carry = mpn_mul_1(big->limbs, big->limbs, big->size, kf_powers_of_ten[KF_MIN(places, KF_LIMB_DIGITS)]);
        set_carried(big, big->size, carry, big->negative);
    }
}

void kf_big_cut_digits(kf_big *big, int places) {
    for (; places > 0 && big->size; places -= KF_LIMB_DIGITS) {
        mpn_divrem_1(big->limbs, 0, big->limbs, big->size, kf_powers_of_ten[KF_MIN(places, KF_LIMB_DIGITS)]);
        set_limbs(big, big->limbs, big->size, big->negative);
    }
}

void kf_big_divide(kf_big *result, const kf_big *a, const kf_big *b) {
    bool negative = a->negative != b->negative;
    if (a->size < b->size) {
        kf_big_set(result, 0);
        return;
    }
    uint64_t quotient[KF_BIG_LIMBS];
    uint64_t remainder[KF_BIG_LIMBS];
    mpn_tdiv_qr(quotient, remainder, 0, a->limbs, a->size, b->limbs, b->size);
    set_limbs(result, quotient, a->size - b->size + 1, negative);
}

void kf_big_divide_rounded(kf_big *result, const kf_big *a, const kf_big *b) {
    kf_big lifted;
    mpn_rshift(lifted.limbs, b->limbs, b->size, 1);
    set_limbs(&lifted, lifted.limbs, b->size, a->negative);
    kf_big_add(&lifted, &lifted, a);
    kf_big_divide(result, &lifted, b);
}

void kf_big_root(kf_big *result, const kf_big *big) {
    uint64_t root[KF_BIG_LIMBS / 2] = {};
    if (big->size)
        mpn_sqrtrem(root, nullptr, big->limbs, big->size);
    set_limbs(result, root, (big->size + 1) / 2, false);
}

/* A wide sum as three digits of 128 bits. */
typedef struct {
    kf_uint128 low, middle, high;
} wide_parts;

KF_INLINE kf_uint128 load_pair(const uint64_t *limbs) {
    return (kf_uint128)limbs[1] << 64 | limbs[0];
}

/* Returns the carry. */
KF_INLINE bool add_to_pair(uint64_t *limbs, kf_uint128 more, bool carry) {
    kf_uint128 total;
    bool first = ckd_add(&total, load_pair(limbs), more);
    bool second = ckd_add(&total, total, (kf_uint128)carry);
    limbs[0] = (uint64_t)total;
    limbs[1] = (uint64_t)(total >> 64);
    return first | second;
}

KF_INLINE void add_parts(kf_wide_sum *sum, wide_parts more, bool negative) {
    kf_uint128 flip = -(kf_uint128)negative;
    bool carry = add_to_pair(sum->limbs, more.low ^ flip, negative);
    carry = add_to_pair(sum->limbs + 2, more.middle ^ flip, carry);
    add_to_pair(sum->limbs + 4, more.high ^ flip, carry);
}

KF_INLINE wide_parts parts_of(const uint64_t *limbs) {
    return (wide_parts){load_pair(limbs), load_pair(limbs + 2), load_pair(limbs + 4)};
}

void kf_wide_sum_add(kf_wide_sum *sum, const kf_wide_sum *more) {
    add_parts(sum, parts_of(more->limbs), false);
}

void kf_wide_sum_add_product(kf_wide_sum *sum, kf_int128 a, kf_int128 b) {
    kf_uint128 x = kf_magnitude(a);
    kf_uint128 y = kf_magnitude(b);
    kf_uint128 low = (kf_uint128)(uint64_t)x * (uint64_t)y;
    /* Both sizes are at most 2^127, so the cross terms and the carry fit together. */
    kf_uint128 cross = (x >> 64) * (uint64_t)y + (y >> 64) * (uint64_t)x + (low >> 64);
    add_parts(sum, (wide_parts){cross << 64 | (uint64_t)low, (x >> 64) * (y >> 64) + (cross >> 64), 0}, (a ^ b) < 0);
}

void kf_wide_sum_add_big(kf_wide_sum *sum, const kf_big *more) {
    uint64_t limbs[WIDE_LIMBS];
    for (uint32_t i = 0; i < WIDE_LIMBS; i++)
        limbs[i] = i < more->size ? more->limbs[i] : 0;
    add_parts(sum, parts_of(limbs), more->negative);
}

void kf_big_set_wide_sum(kf_big *big, const kf_wide_sum *sum) {
    set_twos_complement(big, sum->limbs, WIDE_LIMBS);
}
