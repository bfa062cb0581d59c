#include "base/limits.h"
#include "exact.h"

#include <inttypes.h>
#include <stdio.h>

enum { ROUNDS = 30000 };

static kf_decimal random_decimal() {
    int64_t exponent = random_word() % 16 ? random_between(-22, 2) : random_between(-400, 363);
    return (kf_decimal){random_digits(random_word() % 2 ? 9 : KF_DECIMAL_DIGITS), (int32_t)exponent};
}

static kf_decimal decimal(const char *text) {
    kf_decimal value;
    assert_true(kf_decimal_parse(kf_text_of(text), &value));
    return value;
}

static void init_in_units(mpz_t out, kf_decimal value, int exponent) {
    mpz_init(out);
    exact_set(out, value.digits);
    exact_scale(out, value.exponent - exponent);
}

static void order_is_exact(void **) {
    for (int i = 0; i < ROUNDS; i++) {
        kf_decimal a = random_decimal();
        kf_decimal b = i % 2 ? random_decimal() : kf_decimal_reduce(a);
        b.digits += i % 4 == 2 ? random_between(-1, 1) : 0;
        mpz_t left;
        mpz_t right;
        init_in_units(left, a, b.exponent);
        init_in_units(right, b, a.exponent);
        int order = mpz_cmp(left, right);
        assert_int_equal(kf_decimal_order(&a, &b), (order > 0) - (order < 0));
        assert_int_equal(kf_decimal_compare(b, a), (order < 0) - (order > 0));
        assert_true(i % 4 != 0 || (order == 0 && (b.digits % 10 != 0 || (b.digits == 0 && b.exponent == 0))));
        mpz_clears(left, right, nullptr);
    }
}

static void text_is_exact(void **) {
    for (int i = 0; i < ROUNDS; i++) {
        kf_decimal value = random_decimal();
        int decimals = KF_MAX(-value.exponent, 0);
        char expected[KF_DECIMAL_TEXT];
        char text[KF_DECIMAL_TEXT];
        mpz_t number;
        init_in_units(number, value, 0);
        exact_print(expected, number, decimals);
        if (value.exponent <= 0)
            assert_written(text, kf_put_fixed(text, value.digits, decimals), expected);
        for (; decimals && mpz_divisible_ui_p(number, 10); decimals--)
            mpz_divexact_ui(number, number, 10);
        exact_print(expected, number, decimals);
        assert_written(text, text + kf_decimal_format(value, text), expected);
        mpz_clear(number);
    }
}

static void counts_print_at_every_width(void **) {
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t count = i < 40 ? kf_powers_of_ten[i / 2] - (uint64_t)(i % 2) : random_word() >> i % 64;
        char expected[32];
        char text[32];
        assert_true(snprintf(expected, sizeof expected, "%" PRIu64, count) > 0);
        assert_written(text, kf_put_count(text, count), expected);
    }
}

static void any_decimal_stays_in_its_buffer(void **) {
    const kf_int128 digits[] = {1, -1, (kf_int128)((kf_uint128)1 << 127), (kf_int128)(~(kf_uint128)0 >> 1)};
    for (size_t i = 0; i < KF_COUNT(digits); i++) {
        for (int32_t exponent = -500; exponent <= 500; exponent++) {
            char text[KF_DECIMAL_TEXT + KF_SLACK] = {};
            size_t size = kf_decimal_format((kf_decimal){digits[i], exponent}, text);
            assert_true(size > 0 || !kf_decimal_in_range(kf_magnitude(digits[i]), exponent));
            assert_memory_equal(text + KF_DECIMAL_TEXT, (char[KF_SLACK]){}, KF_SLACK);
        }
    }
}

static void units_round_half_away_from_zero(void **) {
    for (int i = 0; i < ROUNDS; i++) {
        kf_decimal value = random_decimal();
        mpz_t number;
        mpz_t divisor;
        mpz_t limit;
        init_in_units(number, value, -KF_SUM_PLACES);
        init_in_units(divisor, (kf_decimal){1, -KF_SUM_PLACES}, value.exponent);
        init_in_units(limit, (kf_decimal){1, KF_SUM_PLACES}, KF_MIN(value.exponent, -KF_SUM_PLACES));
        kf_int128 units;
        bool fits = mpz_cmpabs(number, limit) < 0;
        assert_int_equal(kf_decimal_to_units(value, &units), fits);
        exact_divide(number, divisor);
        if (fits)
            assert_exact(units, number);
        mpz_clears(number, divisor, limit, nullptr);
    }
}

static void products_keep_37_digits(void **) {
    for (int i = 0; i < ROUNDS; i++) {
        kf_decimal a = random_decimal();
        kf_decimal b = random_decimal();
        mpz_t number;
        mpz_t other;
        init_in_units(number, a, a.exponent);
        init_in_units(other, b, b.exponent);
        mpz_mul(number, number, other);
        int exponent = a.exponent + b.exponent;
        for (mpz_ui_pow_ui(other, 10, KF_DECIMAL_DIGITS); mpz_cmpabs(number, other) >= 0; exponent++)
            mpz_tdiv_q_ui(number, number, 10);
        int first = exponent + gmp_snprintf(nullptr, 0, "%+Zd", number) - 2;
        kf_decimal product;
        bool fits = mpz_sgn(number) == 0 || abs(first) <= KF_MAX_EXPONENT;
        assert_int_equal(kf_decimal_multiply(a, b, &product), fits);
        if (fits) {
            assert_exact(product.digits, number);
            assert_int_equal(product.exponent, product.digits ? exponent : 0);
        }
        mpz_clears(number, other, nullptr);
    }
}

static void only_the_final_total_must_fit(void **) {
    kf_sum sum = {};
    char text[KF_DECIMAL_TEXT];
    assert_false(kf_sum_add(&sum, decimal("1e18")));
    for (int i = 0; i < 2000; i++) {
        assert_true(kf_sum_add(&sum, decimal(i < 1000 ? "9e17" : "-9e17")));
        assert_int_equal(kf_sum_fits(&sum), i == 0 || i >= 1998);
        assert_int_equal(kf_mean_format(sum, 1, 0, text) > 0, kf_sum_fits(&sum));
    }
    assert_true(sum.low == 0);
}

static void a_mean_is_rounded_once(void **) {
    const char *const values[] = {"33.6", "31.7", "21.9", "14.6"};
    kf_sum sum = {};
    for (size_t i = 0; i < KF_COUNT(values); i++)
        assert_true(kf_sum_add(&sum, decimal(values[i])));
    char text[KF_DECIMAL_TEXT];
    assert_written(text, text + kf_mean_format(sum, 4, 1, text), "25.5");
    assert_written(text, text + kf_mean_format(sum, 4, 0, text), "25");
    assert_written(text, text + kf_mean_format(sum, 3, 18, text), "33.933333333333333333");
    assert_written(text, text + kf_mean_format((kf_sum){-1, 0}, 1, 3, text), "0.000");
    assert_int_equal(kf_mean_format(sum, 0, 3, text), 0);
    assert_int_equal(kf_mean_format(sum, 4, 19, text), 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_is_exact),
        cmocka_unit_test(text_is_exact),
        cmocka_unit_test(counts_print_at_every_width),
        cmocka_unit_test(any_decimal_stays_in_its_buffer),
        cmocka_unit_test(units_round_half_away_from_zero),
        cmocka_unit_test(products_keep_37_digits),
        cmocka_unit_test(only_the_final_total_must_fit),
        cmocka_unit_test(a_mean_is_rounded_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
