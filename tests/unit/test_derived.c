#include "times.h"
#include "types/derived.h"

#include <time.h>

static kf_derived derived_named(const char *name) {
    kf_derived derived;
    kf_error error;
    assert_true(kf_derived_parse(kf_text_of(name), &derived, &error));
    return derived;
}

static void assert_matches_strftime(const char *name, const char *format, const kf_zone *zone) {
    kf_derived derived = derived_named(name);
    int64_t times[2000] = {KF_NO_TIME};
    int64_t numbers[KF_COUNT(times)];
    for (size_t i = 1; i < KF_COUNT(times); i++)
        times[i] = random_between(seconds_at("1000-01-02"), seconds_at("9999-12-30"));
    kf_derive_all(derived, zone, times, KF_COUNT(times), numbers);
    char text[KF_TIME_TEXT];
    assert_written(text, kf_put_derived(text, derived, numbers[0]), "");
    for (size_t i = 1; i < KF_COUNT(times); i++) {
        time_t wall = times[i] + kf_zone_find(zone, times[i]).offset;
        struct tm parts;
        char expected[KF_TIME_TEXT];
        assert_true(gmtime_r(&wall, &parts) && strftime(expected, sizeof expected, format, &parts));
        assert_written(text, kf_put_derived(text, derived, numbers[i]), expected);
        int64_t number;
        assert_true(kf_derived_from_text(derived, kf_text_of(expected), &number));
        assert_int_equal(number, numbers[i]);
    }
}

static void columns_match_strftime(void **) {
    static const char *const columns[][2] = {{"@year", "%Y"},    {"@month", "%-m"}, {"@monthday", "%m-%d"},
                                             {"@Weekday", "%u"}, {"@hour", "%-H"},  {"@clock:1h", "%H:00"},
                                             {"@clock:1s", "%T"}};
    const char *const zones[] = {nullptr, "-03:30", "Europe/Dublin"};
    for (size_t i = 0; i < KF_COUNT(columns); i++)
        for (size_t j = 0; j < KF_COUNT(zones); j++)
            assert_matches_strftime(columns[i][0], columns[i][1], zone_named(zones[j]));
}

static void other_names_and_texts_are_refused(void **) {
    const char *const names[] = {"@day", "@", "@clock", "@clock:", "@clock:0m", "@clock:25h", "@clock:1mo", "@hour:2"};
    for (size_t i = 0; i < KF_COUNT(names); i++) {
        kf_derived derived;
        kf_error error;
        assert_false(kf_derived_parse(kf_text_of(names[i]), &derived, &error));
        assert_int_equal(error.status, KF_WRONG_CALL);
    }
    assert_int_equal(derived_named("@file").kind, KF_AT_FILE);
    static const char *const texts[][2] = {{"@month", "May"},      {"@month", ""},      {"@monthday", "02-30"},
                                           {"@monthday", "0704"},  {"@clock:15m", "7"}, {"@clock:15m", "07:60"},
                                           {"@clock:15m", "24:15"}};
    for (size_t i = 0; i < KF_COUNT(texts); i++)
        assert_false(kf_derived_from_text(derived_named(texts[i][0]), kf_text_of(texts[i][1]), &(int64_t){}));
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(columns_match_strftime),
                                       cmocka_unit_test(other_names_and_texts_are_refused)};
    return cmocka_run_group_tests(tests, nullptr, release_zones);
}
