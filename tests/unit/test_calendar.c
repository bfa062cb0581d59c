#include "times.h"
#include "types/civil.h"

#include <stdlib.h>
#include <time.h>

static void dates_match_libc(void **) {
    for (int64_t day = -9000000; day < 11000000; day += llabs(day) < 200000 ? 1 : 97) {
        time_t seconds = day * KF_DAY + random_between(0, KF_DAY - 1);
        struct tm expected;
        assert_non_null(gmtime_r(&seconds, &expected));
        kf_date date = kf_time_date((kf_time){seconds, 0});
        kf_date same = {expected.tm_year + 1900, expected.tm_mon + 1, expected.tm_mday,
                        expected.tm_hour,        expected.tm_min,     expected.tm_sec};
        assert_memory_equal(&date, &same, sizeof date);
        int64_t month = (date.year - 1970L) * 12 + date.month - 1;
        assert_true(kf_month_of(day * KF_DAY) == month && kf_month_of((day + 1) * KF_DAY - 1) == month);
        assert_int_equal(kf_days_of(date.year, date.month, date.day), day);
        assert_int_equal(kf_date_of(day + 1).day == 1, date.day == kf_days_in_month(date.year, date.month));
    }
}

static void months_clamp_to_their_last_day(void **) {
    int64_t start = seconds_at("1904-01-31 09:30");
    assert_shown(kf_add_months(start, 1), nullptr, "1904-02-29 09:30:00");
    assert_shown(kf_add_months(start, 2), nullptr, "1904-03-31 09:30:00");
    assert_shown(kf_add_months(start, -47), nullptr, "1900-02-28 09:30:00");
}

static void times_print_with_the_fraction_they_have(void **) {
    static const struct {
        kf_time time;
        const char *text;
    } cases[] = {{{-1, 0}, "1969-12-31 23:59:59"},           {{0, 500000000}, "1970-01-01 00:00:00.5"},
                 {{0, 1}, "1970-01-01 00:00:00.000000001"},  {{0, 120000000}, "1970-01-01 00:00:00.12"},
                 {{-62135596800, 0}, "0001-01-01 00:00:00"}, {{-62167219201, 0}, "-0001-12-31 23:59:59"},
                 {{253402300800, 0}, "10000-01-01 00:00:00"}};
    char text[KF_TIME_TEXT];
    for (size_t i = 0; i < KF_COUNT(cases); i++)
        assert_written(text, text + kf_time_format(cases[i].time, text), cases[i].text);
}

static void any_time_stays_in_its_buffer(void **) {
    for (int i = 0; i < 100000; i++) {
        char text[2 * KF_TIME_TEXT] = {};
        assert_in_range(kf_time_format((kf_time){(int64_t)random_word(), (uint32_t)random_word()}, text), 19,
                        KF_TIME_TEXT);
        assert_memory_equal(text + KF_TIME_TEXT, (char[KF_TIME_TEXT]){}, KF_TIME_TEXT);
    }
}

static void a_divider_rounds_down(void **) {
    for (int i = 0; i < 200000; i++) {
        int64_t divisor = random_between(1, INT64_C(1) << i % 41);
        int64_t dividend = random_between(-(INT64_C(1) << 58), INT64_C(1) << 58) / divisor * divisor - i % 2;
        kf_divider divider = kf_divider_of(divisor);
        assert_int_equal(kf_divide(&divider, dividend), kf_floor_divide(dividend, divisor));
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_match_libc),
        cmocka_unit_test(months_clamp_to_their_last_day),
        cmocka_unit_test(times_print_with_the_fraction_they_have),
        cmocka_unit_test(any_time_stays_in_its_buffer),
        cmocka_unit_test(a_divider_rounds_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
