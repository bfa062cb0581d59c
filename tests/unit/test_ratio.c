#include "base/limits.h"
#include "exact.h"
#include "types/ratio.h"

enum { ROUNDS = 20000 };

/* Limbs of all ones and all zeros make carries travel. */
static void random_big(kf_big *big, mpz_t same, int least_limbs, int most_limbs) {
    *big = (kf_big){.size = (uint32_t)random_between(least_limbs, most_limbs)};
    for (uint32_t i = 0; i < big->size; i++) {
        uint64_t choices[] = {0, UINT64_MAX, random_word(), random_word() >> random_word() % 64};
        big->limbs[i] = choices[random_word() % 4] | (i + 1 == big->size);
    }
    big->negative = big->size && random_word() % 2;
    mpz_init(same);
    mpz_import(same, big->size, -1, sizeof(uint64_t), 0, 0, big->limbs);
    if (big->negative)
        mpz_neg(same, same);
}

static void assert_big(const kf_big *big, const mpz_t expected) {
    assert_int_equal(big->size, mpz_size(expected));
    assert_int_equal(big->negative, mpz_sgn(expected) < 0);
    assert_memory_equal(big->limbs, mpz_limbs_read(expected), big->size * sizeof(uint64_t));
}

static void divide_rounded(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
    mpz_set(result, a);
    exact_divide(result, b);
}

static void arithmetic_matches_gmp_in_place(void **) {
    static const struct {
        void (*big)(kf_big *, const kf_big *, const kf_big *);
        void (*exact)(mpz_ptr, mpz_srcptr, mpz_srcptr);
        int least_limbs;
    } operations[] = {{kf_big_add, mpz_add, 0},
                      {kf_big_subtract, mpz_sub, 0},
                      {kf_big_multiply, mpz_mul, 0},
                      {kf_big_divide, mpz_tdiv_q, 1},
                      {kf_big_divide_rounded, divide_rounded, 1}};
    for (size_t i = 0; i < ROUNDS; i++) {
        size_t which = i % KF_COUNT(operations);
        kf_big numbers[3];
        mpz_t a;
        mpz_t b;
        random_big(&numbers[0], a, 0, i % 2 ? 2 : KF_BIG_LIMBS / 2);
        random_big(&numbers[1], b, operations[which].least_limbs, i % 2 ? 2 : KF_BIG_LIMBS / 2);
        operations[which].big(&numbers[i % 3], &numbers[0], &numbers[1]);
        operations[which].exact(a, a, b);
        assert_big(&numbers[i % 3], a);
        mpz_clears(a, b, nullptr);
    }
}

static void scales_and_roots_match_gmp(void **) {
    for (int i = 0; i < ROUNDS; i++) {
        kf_big big;
        mpz_t same;
        random_big(&big, same, 0, KF_BIG_LIMBS - 4);
        kf_big_scale(&big, i % 70);
        exact_scale(same, i % 70);
        assert_big(&big, same);
        big.negative = false;
        mpz_abs(same, same);
        kf_big_root(&big, &big);
        mpz_sqrt(same, same);
        assert_big(&big, same);
        mpz_clear(same);
    }
}

static void wide_sums_are_exact(void **) {
    kf_wide_sum total = {};
    mpz_t expected;
    mpz_t a;
    mpz_t b;
    mpz_inits(expected, a, b, nullptr);
    for (int i = 0; i < ROUNDS; i++) {
        kf_int128 x = random_digits(38);
        kf_int128 y = random_digits(38);
        kf_wide_sum part = {};
        kf_wide_sum_add_product(i % 2 ? &part : &total, x, y);
        exact_set(a, x);
        exact_set(b, y);
        mpz_addmul(expected, a, b);
        kf_big big;
        mpz_t same;
        random_big(&big, same, 0, 5);
        kf_wide_sum_add_big(&part, &big);
        mpz_add(expected, expected, same);
        mpz_clear(same);
        kf_wide_sum_add(&total, &part);
        kf_big_set_wide_sum(&big, &total);
        assert_big(&big, expected);
    }
    mpz_clears(expected, a, b, nullptr);
}

static void a_sum_that_wraps_keeps_its_value(void **) {
    kf_sum sum = {};
    mpz_t expected;
    mpz_t more;
    mpz_inits(expected, more, nullptr);
    for (int i = 0; i < ROUNDS; i++) {
        kf_int128 units = (kf_int128)kf_magnitude(random_digits(38)) * (i < ROUNDS / 4 ? 1 : -1);
        kf_sum_add_units(&sum, units);
        exact_set(more, units);
        mpz_add(expected, expected, more);
        kf_big big;
        kf_big_set_sum(&big, &sum);
        assert_big(&big, expected);
    }
    assert_true(sum.wraps < 0);
    mpz_clears(expected, more, nullptr);
}

static void ratios_print_rounded_once(void **) {
    for (int i = 0; i < 4 * ROUNDS; i++) {
        kf_ratio ratio = {.places = (int)random_between(0, i % 50 ? 40 : 440)};
        int decimals = (int)random_between(0, KF_MAX_DECIMALS);
        mpz_t numerator;
        mpz_t denominator;
        random_big(&ratio.numerator, numerator, 0, i % 4 ? 2 : 21);
        random_big(&ratio.denominator, denominator, 1, i % 3 ? 1 : 4);
        exact_scale(numerator, decimals);
        exact_scale(denominator, ratio.places);
        exact_divide(numerator, denominator);
        char expected[KF_DECIMAL_TEXT];
        char text[KF_DECIMAL_TEXT];
        exact_print(expected, numerator, decimals);
        assert_written(text, kf_put_ratio(text, &ratio, decimals), expected);
        mpz_clears(numerator, denominator, nullptr);
    }
}

static kf_ratio ratio_of(int numerator, int denominator, int places) {
    kf_ratio ratio = {.places = places};
    kf_big_set(&ratio.numerator, numerator);
    kf_big_set(&ratio.denominator, denominator);
    return ratio;
}

static void interpolation_is_exact(void **) {
    char text[KF_DECIMAL_TEXT];
    kf_ratio a = ratio_of(1, 3, 0);
    kf_ratio b = ratio_of(-250, 7, 2);
    kf_ratio_interpolate(&a, &a, &b, 2, 5);
    assert_written(text, kf_put_ratio(text, &a, 18), "0.057142857142857143");
    a = ratio_of(-10, 1, 1);
    b = ratio_of(0, 9, 0);
    kf_ratio_interpolate(&b, &a, &b, 1, 2);
    assert_written(text, kf_put_ratio(text, &b, 0), "-1");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_matches_gmp_in_place),
        cmocka_unit_test(scales_and_roots_match_gmp),
        cmocka_unit_test(wide_sums_are_exact),
        cmocka_unit_test(a_sum_that_wraps_keeps_its_value),
        cmocka_unit_test(ratios_print_rounded_once),
        cmocka_unit_test(interpolation_is_exact),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
