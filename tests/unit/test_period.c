#include "times.h"

#define PICK(array) (array)[random_word() % KF_COUNT(array)]

/* Changes of the clock: ordinary, of half an hour, at midnight, over a whole day either way, and far ahead. */
static const struct {
    const char *zone, *change;
} scenes[] = {
    {nullptr, "1969-12-31 00:00"},
    {"+05:45", "2016-02-29 12:00"},
    {"Europe/Paris", "2025-03-30 01:00"},
    {"Europe/Paris", "2025-10-26 01:00"},
    {"Australia/Lord_Howe", "2024-04-06 15:00"},
    {"Australia/Lord_Howe", "2024-10-05 15:30"},
    {"America/Sao_Paulo", "2017-10-15 03:00"},
    {"America/Havana", "2020-11-01 05:00"},
    {"America/St_Johns", "2009-11-01 02:31"},
    {"Pacific/Apia", "2011-12-30 10:00"},
    {"Pacific/Kwajalein", "1969-09-30 13:00"},
    {"Europe/Dublin", "2825-10-26 01:00"},
};

static const char *const lengths[] = {"7m",  "15m", "25m", "hour", "90m",   "2h",      "7h",
                                      "36h", "day", "3d",  "week", "month", "quarter", "5mo"};
static const char *const offsets[] = {nullptr, nullptr, "9h", "-90m", "150m", "-1d", "-1mo"};

static kf_grid grid_of(const char *length, const char *offset, const char *zone) {
    kf_grid grid;
    kf_grid_init(&grid, length_of(length), length_of(offset), zone_named(zone));
    return grid;
}

static void assert_label(const kf_grid *grid, int64_t period, const char *expected) {
    char text[KF_TIME_TEXT];
    assert_written(text, kf_put_period(text, grid, period), expected);
}

static void lengths_parse(void **) {
    assert_int_equal(length_of("90s").seconds, 90);
    assert_int_equal(length_of("+2w").seconds, 14 * KF_DAY);
    assert_int_equal(length_of("-1mo").months, -1);
    assert_int_equal(length_of("10000y").months, 120000);
    assert_string_equal(kf_length_name(length_of("Quarter")), "quarter");
    assert_string_equal(kf_length_name(length_of("15min")), "window");
    const char *const bad[] = {
        "", "15", "m", "15M", "1.5h", "1h30m", "10001y", "3652426d", "18446744073709551617s", "window", "-day"};
    for (size_t i = 0; i < KF_COUNT(bad); i++)
        assert_false(kf_length_parse(kf_text_of(bad[i]), &(kf_length){}));
}

static void periods_have_their_labels(void **) {
    /* Length, offset, zone, a time, its period and the next. */
    static const char *const cases[][6] = {
        {"year", nullptr, nullptr, "1949-10-01 14:21", "1949", "1950"},
        {"quarter", nullptr, nullptr, "1949-10-01 14:21", "1949-Q4", "1950-Q1"},
        {"month", nullptr, "+10:00", "1949-09-30 14:21", "1949-10", "1949-11"},
        {"week", nullptr, nullptr, "1949-10-01 14:21", "1949-09-26", "1949-10-03"},
        {"7d", nullptr, nullptr, "1969-12-31 14:21", "1969-12-25 00:00:00", "1970-01-01 00:00:00"},
        {"7d", "1mo", nullptr, "1970-02-03 14:21", "1970-02-01 00:00:00", "1970-02-08 00:00:00"},
        {"day", "9h", nullptr, "1949-10-01 08:59", "1949-09-30 09:00:00", "1949-10-01 09:00:00"},
        {"quarter", "-1mo", nullptr, "1950-02-28 23:59", "1949-12-01 00:00:00", "1950-03-01 00:00:00"},
        {"10000y", nullptr, nullptr, "0001-01-01 00:00", "-8030-01-01 00:00:00", "1970-01-01 00:00:00"},
        {"hour", nullptr, "UTC", "1949-10-01 14:21", "1949-10-01 14:00:00+00:00", "1949-10-01 15:00:00+00:00"},
        {"hour", nullptr, "Europe/Paris", "2025-10-26 00:30", "2025-10-26 02:00:00+02:00", "2025-10-26 02:00:00+01:00"},
        {"2h", nullptr, "Europe/Paris", "2025-03-30 01:30", "2025-03-30 03:00:00+02:00", "2025-03-30 04:00:00+02:00"},
        {"1d", nullptr, "America/Sao_Paulo", "2017-10-15 12:00", "2017-10-15 01:00:00-02:00",
         "2017-10-16 00:00:00-02:00"},
        {"day", nullptr, "Pacific/Apia", "2011-12-30 09:59", "2011-12-29", "2011-12-31"},
    };
    for (size_t i = 0; i < KF_COUNT(cases); i++) {
        kf_grid grid = grid_of(cases[i][0], cases[i][1], cases[i][2]);
        int64_t period = kf_grid_find(&grid, seconds_at(cases[i][3]));
        assert_label(&grid, period, cases[i][4]);
        assert_label(&grid, kf_grid_next(&grid, period), cases[i][5]);
        assert_label(&grid, kf_grid_find(&grid, KF_NO_TIME), "");
    }
}

static void aligned_months_clamp(void **) {
    kf_grid grid = grid_of("month", nullptr, nullptr);
    kf_grid_align(&grid, seconds_at("2016-01-31 09:30"));
    assert_label(&grid, kf_grid_find(&grid, seconds_at("2016-02-29 09:29")), "2016-01-31 09:30:00");
    assert_label(&grid, kf_grid_find(&grid, seconds_at("2016-03-31 09:29")), "2016-02-29 09:30:00");
    assert_label(&grid, kf_grid_find(&grid, seconds_at("2016-03-31 09:30")), "2016-03-31 09:30:00");
}

/* The rule itself, minute by minute, with a grid that has no zone to say where the points are. */
static void assert_starts_follow_the_clock(const kf_grid *grid, const kf_grid *points, int64_t change) {
    int64_t before = 0;
    int64_t highest = INT64_MIN;
    for (int64_t at = change - 2L * KF_DAY; at < change + 2L * KF_DAY; at += KF_MINUTE) {
        int64_t wall = at + kf_zone_find(grid->zone, at).offset;
        int64_t point = kf_grid_start(points, kf_grid_find(points, wall));
        bool starts = grid->length.seconds % KF_DAY ? point == wall || point > before : point > highest;
        if (highest != INT64_MIN) {
            assert_int_equal(kf_grid_find(grid, at) != kf_grid_find(grid, at - KF_MINUTE), starts);
            assert_int_equal(kf_grid_start(grid, kf_grid_find(grid, at)) == at, starts);
        }
        before = wall;
        highest = KF_MAX(highest, wall);
    }
}

static void starts_follow_the_clock(void **) {
    for (size_t i = 0; i < KF_COUNT(scenes) * KF_COUNT(lengths); i++) {
        const char *offset = PICK(offsets);
        size_t scene = i / KF_COUNT(lengths);
        kf_grid grid = grid_of(lengths[i % KF_COUNT(lengths)], offset, scenes[scene].zone);
        kf_grid points = grid_of(lengths[i % KF_COUNT(lengths)], offset, nullptr);
        assert_starts_follow_the_clock(&grid, &points, seconds_at(scenes[scene].change));
    }
}

/* From seconds to months away, often on a quarter of an hour. */
static int64_t near(int64_t time) {
    int64_t reach = INT64_C(1) << random_between(8, 24);
    int64_t distance = random_between(-reach, reach);
    return time + (random_word() % 2 ? distance : distance / 900 * 900);
}

static bool is_edge(const kf_grid *grid, int64_t instant) {
    return kf_grid_start(grid, kf_grid_find(grid, instant)) == instant;
}

static void assert_holds(const kf_grid *grid, int64_t period, int64_t time) {
    int64_t next = kf_grid_next(grid, period);
    assert_true(next > period && kf_grid_start(grid, period) <= time && time < kf_grid_start(grid, next));
    assert_int_equal(kf_grid_find(grid, kf_grid_start(grid, period)), period);
    assert_int_equal(kf_grid_find(grid, kf_grid_start(grid, next) - 1), period);
    assert_int_equal(kf_grid_find(grid, kf_grid_start(grid, next)), next);
}

static void every_time_lies_in_its_period(void **state) {
    for (size_t i = 0; i < 3000; i++) {
        int64_t change = seconds_at(scenes[i % KF_COUNT(scenes)].change);
        kf_grid grid = grid_of(PICK(lengths), PICK(offsets), scenes[i % KF_COUNT(scenes)].zone);
        kf_grid inner;
        kf_grid_init(&inner, length_of(PICK(lengths)), i % 5 ? grid.offset : length_of(PICK(offsets)), grid.zone);
        int64_t times[40] = {KF_NO_TIME, near(change)};
        int64_t periods[KF_COUNT(times)];
        if (random_word() % 2) {
            kf_grid_align(&grid, times[1]);
            kf_grid_align(&inner, times[1]);
            assert_true(is_edge(&grid, times[1]));
        }
        for (size_t j = 2; j < KF_COUNT(times); j++)
            times[j] = j % 8 ? near(change) : random_between(seconds_at("0001-01-01"), seconds_at("9999-12-31"));
        kf_grid_find_all(&grid, times, KF_COUNT(times), periods);
        assert_int_equal(periods[0], KF_NO_TIME);
        for (size_t j = 1; j < KF_COUNT(times); j++) {
            assert_holds(&grid, periods[j], times[j]);
            assert_true(!kf_grid_nests(&inner, &grid) || is_edge(&inner, kf_grid_start(&grid, periods[j])));
        }
        release_zones(state);
    }
}

static void usual_grids_nest(void **) {
    const char *const names[] = {"15m", "hour", "day", "month", "quarter", "year"};
    for (size_t i = 0; i < KF_COUNT(names); i++) {
        for (size_t j = 0; j < KF_COUNT(names); j++) {
            kf_grid inner = grid_of(names[i], "9h", nullptr);
            kf_grid outer = grid_of(names[j], "9h", nullptr);
            assert_int_equal(kf_grid_nests(&inner, &outer), i <= j);
        }
    }
}

static void windows_end_where_they_should(void **) {
    /* Length, every, zone, a window's start and its end. */
    static const char *const cases[][5] = {
        {"2h", "30m", nullptr, "2016-05-14 23:30:00", "2016-05-15 01:30:00"},
        {"14d", "week", nullptr, "2016-05-09 00:00:00", "2016-05-23 00:00:00"},
        {"month", "day", nullptr, "2016-01-31 00:00:00", "2016-02-29 00:00:00"},
        {"year", "quarter", nullptr, "1949-10-01 00:00:00", "1950-10-01 00:00:00"},
        {"36h", "month", nullptr, "1949-10-01 00:00:00", "1949-10-02 12:00:00"},
        {"2h", "30m", "Europe/Paris", "2025-10-26 01:30:00+02:00", "2025-10-26 02:30:00+01:00"},
        {"6h", "3h", "Europe/Paris", "2025-10-26 00:00:00+02:00", "2025-10-26 06:00:00+01:00"},
        {"1d", "15m", "Europe/Paris", "2025-10-26 02:15:00+02:00", "2025-10-27 02:15:00+01:00"},
        {"1d", "15m", "Europe/Paris", "2025-10-26 02:15:00+01:00", "2025-10-27 03:00:00+01:00"},
        {"1d", "15m", "Europe/Paris", "2025-03-29 02:15:00+01:00", "2025-03-30 03:00:00+02:00"},
        {"2h", "1h", "Australia/Lord_Howe", "2024-04-07 00:00:00+11:00", "2024-04-07 02:00:00+10:30"},
    };
    for (size_t i = 0; i < KF_COUNT(cases); i++) {
        kf_windows windows;
        kf_error error;
        const kf_zone *zone = zone_named(cases[i][2]);
        assert_true(kf_windows_init(&windows, length_of(cases[i][0]), length_of(cases[i][1]), length_of(nullptr), zone,
                                    &error));
        int64_t window = kf_grid_find(&windows.starts, seconds_at(cases[i][3]));
        assert_shown(kf_grid_start(&windows.starts, window), zone, cases[i][3]);
        assert_shown(kf_windows_end(&windows, window), zone, cases[i][4]);
    }
}

static void some_lengths_do_not_go_together(void **) {
    static const char *const cases[][2] = {
        {"month", "12h"}, {"2d", "1s"}, {"1000y", "day"}, {"day", "0s"}, {"-1h", "1m"}};
    for (size_t i = 0; i < KF_COUNT(cases); i++) {
        kf_windows windows;
        kf_error error;
        assert_false(kf_windows_init(&windows, length_of(cases[i][0]), length_of(cases[i][1]), length_of(nullptr),
                                     nullptr, &error));
        assert_int_equal(error.status, KF_WRONG_CALL);
    }
}

static void assert_first_window(const kf_windows *windows, int64_t time) {
    int64_t window = kf_windows_first(windows, time);
    int64_t start = kf_grid_start(&windows->starts, window);
    int64_t end = kf_windows_end(windows, window);
    assert_true(start <= end && time < end);
    assert_true(is_edge(&windows->pieces, start) && is_edge(&windows->pieces, end));
    assert_true(kf_windows_end(windows, kf_grid_find(&windows->starts, start - 1)) <= time);
    assert_true(kf_windows_end(windows, kf_grid_next(&windows->starts, window)) >= end);
}

static void windows_are_made_of_whole_pieces(void **state) {
    for (size_t i = 0; i < 6000; i++) {
        int64_t change = seconds_at(scenes[i % KF_COUNT(scenes)].change);
        kf_length length = length_of(PICK(lengths));
        kf_length every = length_of(PICK(lengths));
        kf_windows windows;
        kf_error error;
        bool ok = kf_windows_init(&windows, length, every, length_of(PICK(offsets)),
                                  zone_named(scenes[i % KF_COUNT(scenes)].zone), &error);
        assert_int_equal(ok, !length.months || every.seconds % KF_DAY == 0);
        if (ok && random_word() % 2)
            kf_windows_align(&windows, near(change));
        for (int j = 0; ok && j < 30; j++)
            assert_first_window(&windows, near(j % 2 ? change : kf_add_months(change, length.months) + length.seconds));
        release_zones(state);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_parse),
        cmocka_unit_test(periods_have_their_labels),
        cmocka_unit_test(aligned_months_clamp),
        cmocka_unit_test(starts_follow_the_clock),
        cmocka_unit_test(every_time_lies_in_its_period),
        cmocka_unit_test(usual_grids_nest),
        cmocka_unit_test(windows_end_where_they_should),
        cmocka_unit_test(some_lengths_do_not_go_together),
        cmocka_unit_test(windows_are_made_of_whole_pieces),
    };
    return cmocka_run_group_tests(tests, nullptr, release_zones);
}
