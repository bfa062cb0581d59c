#include "base/file.h"
#include "times.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void offsets_print_in_full(void **) {
    static const char *const cases[][2] = {{"UTC", "2016-05-14 20:14:17+00:00"},
                                           {"+05:30", "2016-05-14 20:14:17+05:30"},
                                           {"-0330", "2016-05-14 20:14:17-03:30"},
                                           {"-8", "0001-01-01 00:00:00-08:00"},
                                           {"Europe/Berlin", "1850-01-01 00:00:00+00:53:28"},
                                           {"Europe/Dublin", "2050-07-01 00:00:00+01:00"},
                                           {"Europe/Dublin", "9999-12-31 23:59:59+00:00"},
                                           {"Australia/Lord_Howe", "7000-01-01 00:00:00+11:00"}};
    for (size_t i = 0; i < KF_COUNT(cases); i++)
        assert_shown(seconds_at(cases[i][1]), zone_named(cases[i][0]), cases[i][1]);
    char text[KF_TIME_TEXT];
    const kf_clock dates = {zone_named("+02:00"), true};
    assert_written(text, kf_put_time(text, (kf_time){-7200, 0}, &dates), "1970-01-01");
    assert_written(text, kf_put_time(text, (kf_time){0, 0}, &dates), "1970-01-01 02:00:00+02:00");
}

static void wall_times_at_a_change(void **) {
    const kf_zone *paris = zone_named("Europe/Paris");
    int64_t skipped = seconds_at("2025-03-30 02:30");
    int64_t repeated = seconds_at("2025-10-26 02:30");
    int64_t instant;
    assert_false(kf_zone_to_instant(paris, skipped, &instant));
    assert_shown(kf_zone_reach(paris, skipped), paris, "2025-03-30 03:00:00+02:00");
    assert_true(kf_zone_to_instant(paris, repeated, &instant));
    assert_shown(instant, paris, "2025-10-26 02:30:00+02:00");
    assert_true(kf_zone_to_named_instant(paris, repeated, kf_text_of("cet"), &instant));
    assert_shown(instant, paris, "2025-10-26 02:30:00+01:00");
    assert_shown(kf_zone_highest_wall(paris, instant), nullptr, "2025-10-26 02:59:59");
    assert_false(kf_zone_to_named_instant(paris, repeated + KF_DAY, kf_text_of("CEST"), &instant));
    assert_false(kf_zone_to_named_instant(nullptr, repeated, kf_text_of("CET"), &instant));
    assert_true(kf_zone_to_instant(nullptr, repeated, &instant) && instant == repeated);
}

static void other_names_are_wrong_calls(void **) {
    const char *const names[] = {"Europe/Pariss",
                                 "Europe",
                                 "",
                                 "../zoneinfo/UTC",
                                 "/usr/share/zoneinfo/UTC",
                                 "localtime",
                                 "leapseconds",
                                 "right/UTC",
                                 "+24:00",
                                 "+05:60",
                                 "+530",
                                 "5",
                                 "UTC+8",
                                 "UTC/x"};
    for (size_t i = 0; i < KF_COUNT(names); i++) {
        kf_error error;
        assert_null(kf_zone_load(names[i], &zone_arena, &error));
        assert_int_equal(error.status, KF_WRONG_CALL);
        assert_non_null(strstr(error.message, names[i]));
    }
}

/* Loads these bytes and this text after them as the one zone of a folder. */
static const kf_zone *load_made(kf_text bytes, const char *more, kf_error *error) {
    char folder[] = "/tmp/keyfold-zone-XXXXXX";
    char path[sizeof folder + 8];
    assert_non_null(mkdtemp(folder));
    assert_true(snprintf(path, sizeof path, "%s/Made", folder) > 0);
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fputs(more, file) >= 0 &&
                fclose(file) == 0);
    assert_int_equal(setenv("TZDIR", folder, 1), 0);
    const kf_zone *zone = kf_zone_load("Made", &zone_arena, error);
    assert_true(unsetenv("TZDIR") == 0 && unlink(path) == 0 && rmdir(folder) == 0);
    return zone;
}

static kf_buffer system_file(const char *path) {
    kf_buffer bytes = {};
    kf_error error;
    assert_true(kf_file_load(path, &bytes, &error));
    return bytes;
}

static void every_form_of_closing_rule(void **) {
    static const char *const cases[][3] = {
        {"AAA0BBB,J60/0,J300\n", "2024-02-29 23:59:59+00:00", "2024-03-01 01:00:00+01:00"},
        {"AAA0BBB,59/0,300\n", "2024-02-28 23:59:59+00:00", "2024-02-29 01:00:00+01:00"},
        {"<+00>0<+0030>-0:30,M3.5.0/-1:30,M10.1.6/50\n", "2424-03-30 22:29:59+00:00", "2424-03-30 23:00:00+00:30"},
        {"AAA0BBB,0/0,J365/25\n", "2024-12-31 23:59:59+01:00", "2025-01-01 00:00:00+01:00"}};
    kf_buffer bytes = system_file("/usr/share/zoneinfo/Etc/UTC");
    bytes.size -= strlen("UTC0\n");
    kf_error error;
    for (size_t i = 0; i < KF_COUNT(cases); i++) {
        const kf_zone *zone = load_made(kf_buffer_text(&bytes), cases[i][0], &error);
        assert_non_null(zone);
        assert_shown(seconds_at(cases[i][1]), zone, cases[i][1]);
        assert_shown(seconds_at(cases[i][1]) + 1, zone, cases[i][2]);
    }
    assert_null(load_made(kf_buffer_text(&bytes), "AAA0BBB,M13.1.0,M10.1.0\n", &error));
    assert_non_null(strstr(error.message, "damaged"));
    kf_buffer_release(&bytes);
}

static void a_damaged_file_is_refused_or_stays_consistent(void **) {
    kf_buffer bytes = system_file("/usr/share/zoneinfo/Australia/Lord_Howe");
    kf_error error;
    for (size_t at = 0; at < bytes.size; at += at + 100 < bytes.size ? 7 : 1) {
        assert_null(load_made((kf_text){bytes.data, at}, "", &error));
        char original = bytes.data[at];
        bytes.data[at] = (char)random_word();
        const kf_zone *zone = load_made(kf_buffer_text(&bytes), "", &error);
        bytes.data[at] = original;
        for (int i = 0; zone && i < 50; i++) {
            int64_t instant = random_between(-4000000000, 40000000000);
            kf_zone_span span = kf_zone_find(zone, instant);
            assert_true(span.start <= instant && instant < span.end);
            assert_true(kf_zone_reach(zone, instant + span.offset) <= instant);
        }
        kf_arena_release(&zone_arena);
    }
    kf_buffer_release(&bytes);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_print_in_full),
        cmocka_unit_test(wall_times_at_a_change),
        cmocka_unit_test(other_names_are_wrong_calls),
        cmocka_unit_test(every_form_of_closing_rule),
        cmocka_unit_test(a_damaged_file_is_refused_or_stays_consistent),
    };
    return cmocka_run_group_tests(tests, nullptr, release_zones);
}
