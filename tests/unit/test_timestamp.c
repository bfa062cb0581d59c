#include "support.h"
#include "types/timestamp.h"

static const kf_time_style spelled = {KF_TIME_SPELLED};
static const kf_time_style digits = {KF_TIME_DIGITS};
static const kf_time_style day_first = {KF_TIME_SPELLED, KF_DAY_FIRST};
static const kf_time_style month_first = {KF_TIME_SPELLED, KF_MONTH_FIRST};

/* A semicolon parts columns. */
static kf_time_verdict parse(kf_text text, kf_time_style style, kf_stamp *stamp) {
    kf_text columns[KF_MAX_TIME_COLUMNS + 1];
    size_t count = 0;
    while (kf_text_split(&text, ';', &columns[count]))
        count++;
    return kf_parse_time(columns, count, &style, stamp);
}

static kf_stamp stamp_of(const char *text, kf_time_style style) {
    kf_stamp stamp;
    assert_int_equal(parse(kf_text_of(text), style, &stamp), KF_TIME_OK);
    return stamp;
}

/* A bar parts the texts. With KF_TIME_OK, `expected` is the time once any offset is taken off. */
static void assert_all(const char *texts, kf_time_style style, kf_time_verdict verdict, const char *expected) {
    kf_text rest = kf_text_of(texts);
    for (kf_text text; kf_text_split(&rest, '|', &text);) {
        kf_stamp stamp;
        char shown[KF_TIME_TEXT + 1] = {};
        kf_time_verdict actual = parse(text, style, &stamp);
        if (actual == KF_TIME_OK)
            shown[kf_time_format((kf_time){stamp.wall.seconds - stamp.offset, stamp.wall.nanos}, shown)] = '\0';
        if (actual != verdict || (expected && strcmp(shown, expected) != 0))
            fail_msg("'%.*s' gives verdict %d and '%s'", (int)text.size, text.data, actual, shown);
    }
}

static void assert_times(const char *texts, kf_time_style style, const char *expected) {
    assert_all(texts, style, KF_TIME_OK, expected);
}

static void dates_in_every_spelling(void **) {
    assert_times(
        "2016-05-14|2016/5/14|2016.05.14|2016. 5. 14.|14.05.2016|14. 5. 2016|14-05-2016|14/5/2016|05/14/2016|"
        "14-May-2016|14 may 2016|14MAY2016|14th May, 2016|14. May 2016|May 14, 2016|May 14th 2016|May-14-2016|"
        "2016-May-14|Saturday, May 14, 2016|Sat 2016-05-14|2016年05月14日|2016年5月14日星期六|2016년 5월 14일|"
        "2016-05-14 Sat|2016-05-14 Saturday|2016-05-14 (Sat)|2016-05-14 周六|2016-05-14（星期六）|2016-05-13 24:00|"
        "2016-05-13T23:59:60|2016-05-14 12:00 AM|2016-05-13;24:00",
        spelled, "2016-05-14 00:00:00");
    assert_times("2016-10|2016/10|10/2016|2016-Q4|2016q4|Oct 2016|October, 2016|2016-Oct|2016年10月|1 Oct. 2016",
                 spelled, "2016-10-01 00:00:00");
    assert_times("1 Sept 2016|Tues, 1 September 2016", spelled, "2016-09-01 00:00:00");
    assert_times("0001-01-01", spelled, "0001-01-01 00:00:00");
    assert_times("9999-12-31 23:59:59.9999999999", spelled, "9999-12-31 23:59:59.999999999");
}

static void times_in_every_spelling(void **) {
    assert_times(
        "2016-05-14 20:14:17|2016-05-14T20:14:17Z|2016-05-14t20:14:17z|2016-05-14  20:14:17.000|2016-05-14_20:14:17|"
        "2016-05-14 22:14:17+02|2016-05-14T22:14:17+0200|2016-05-14 22:14:17 +02:00|2016-05-14 14:44:17-05:30|"
        "2016-05-14 21:07:45+00:53:28|2016-05-14 22:14:17 GMT+2|2016-05-14 22:14:17 +0200 CEST|"
        "2016-05-14T22:14:17+02:00[Europe/Paris]|Sat May 14 2016 22:14:17 GMT+0200 (Central European Summer Time)|"
        "Sat May 14 20:14:17 UTC 2016|Sat May 14 20:14:17 2016|Sat May 14 22:14:17 +0200 2016|"
        "Sat May 14 08:14:17 PM UTC 2016|Sat, 14 May 2016 20:14:17 GMT|sat, 14 may 2016 20:14:17 gmt|20160514T201417Z|"
        "20160514 20:14:17|14/May/2016:22:14:17 +0200|05/14/2016 8:14:17 PM|5/14/2016, 8:14:17\u202fpm|"
        "May 14, 2016 at 8:14:17 p.m.|2016年5月14日 20时14分17秒|2016年5月14日20:14:17|2016/5/14 下午 8:14:17|"
        "2016-05-14 星期六 20:14:17|2016-05-14 20:14:17 星期六|2016-05-14 20:14:17 Sat|2016-05-14;20:14:17|"
        "14.05.2016;8:14:17 PM|2016-05-14;22:14:17+02:00",
        spelled, "2016-05-14 20:14:17");
    assert_times("2016/5/14 6:00|2016-05-14T06|2016-05-14 6 AM|2016051406:00|2016-05-14T0600|2016年5月14日6点", spelled,
                 "2016-05-14 06:00:00");
    assert_times("2016-05-14 12:30:00,25|2016-05-14 12:30:00.250 PM", spelled, "2016-05-14 12:30:00.25");
}

static void bare_numbers_only_where_asked_for(void **) {
    const char *hours = "2016051420|201605142000|20160514200000|20160514 2000|2016-05-14 20|20160514;20|20160514;2000|"
                        "2016-05-14;20;0|2016;5;14;20|2016;05;14;20;00;00.0|2016;5;14;20:00";
    assert_times(hours, digits, "2016-05-14 20:00:00");
    assert_all(hours, spelled, KF_TIME_INVALID, nullptr);
    const char *new_year = "1949|194901|19490101|1949;1|19481231;24|1948;12;31;24";
    assert_times(new_year, digits, "1949-01-01 00:00:00");
    assert_all(new_year, spelled, KF_TIME_INVALID, nullptr);
    assert_all("194|19490|1949010|194901010000000|1949010100000000|49;1;1|19490101;100|1949;1;1.5", digits,
               KF_TIME_INVALID, nullptr);
}

static void a_spelling_that_blanks_cut_into_columns(void **) {
    assert_times("20160514;20:14|2016;May;14;20:14|05/14/2016;8:14;PM|Sat;May;14;20:14:00;UTC;2016", spelled,
                 "2016-05-14 20:14:00");
    assert_times("2016;May;14;20", digits, "2016-05-14 20:00:00");
    assert_text(stamp_of("Sat;May;14;20:14:17;CEST;2016", spelled).zone_name, "CEST");
    assert_all("2016-05-14;20:14;34", spelled, KF_TIME_INVALID, nullptr);
}

static void a_date_at_midnight_takes_the_next_columns_clock(void **) {
    assert_times("2016-05-14T00:00:00;20:14|2016-05-14 00:00:00.000;20:14:00", spelled, "2016-05-14 20:14:00");
    assert_all("2016-05-14 00:00:00.5;20:14|2016-05-14 00:00:01;20:14", spelled, KF_TIME_INVALID, nullptr);
    assert_text(stamp_of("2016-05-14 00:00:00;20:14", spelled).pieces[KF_SECOND], "");
}

static void epoch_numbers(void **) {
    const kf_time_style seconds = {KF_TIME_EPOCH_SECONDS};
    const kf_time_style millis = {KF_TIME_EPOCH_MILLIS};
    assert_times("1463256857|+1463256857.0", seconds, "2016-05-14 20:14:17");
    assert_times("1463256857123.5", millis, "2016-05-14 20:14:17.1235");
    assert_times("-1.25", seconds, "1969-12-31 23:59:58.75");
    assert_times("-1250", millis, "1969-12-31 23:59:58.75");
    assert_all("253402300800|-62135596801|99999999999999999999999", seconds, KF_TIME_IMPOSSIBLE, nullptr);
    assert_all("1.46E+9|2016-05-14|1;2|x|1.", seconds, KF_TIME_INVALID, nullptr);
    assert_int_equal(stamp_of("0", seconds).zone, KF_ZONE_OFFSET);
}

static void nothing_is_guessed(void **) {
    assert_all("|NA|2016-05-14;|-;20:14", spelled, KF_TIME_MISSING, nullptr);
    assert_all(
        "05/14/16|14.05.16|14-May-16|16-05-14|May 14|2016.05|43.5|12|20:14|2016-05/14|2016-05-14 20:|2016-05-14x|"
        "2016-05-14 20:14.5|2016-05-14 20:14:17.|2016-05-14 20:14 +2|2016-05-14T20-14|2016-05-14T|14 Mai 2016|Sat|"
        "2016-05-14 20:14;20:14|2016-05-14 20:14:17 34|2016-05 20:14|1.2.3|12345-01-01",
        spelled, KF_TIME_INVALID, nullptr);
    assert_all(
        "2021-02-30|1900-02-29|2016-13-01|2016-00-01|0000-01-01|2016-05-14 24:01|2016-05-14 25:00|2016-05-14 20:60|"
        "2016-05-14 20:14:61|2016-05-14 13:00 AM|2016-05-14 "
        "20:14+24:00|13/13/2016|05.14.2016|2016-Q5|2016-Q0|00/05/2016",
        spelled, KF_TIME_IMPOSSIBLE, nullptr);
    assert_all("03/04/2016|3-4-2016 8:14 PM", spelled, KF_TIME_AMBIGUOUS, nullptr);
    assert_all("13/01/2016", month_first, KF_TIME_IMPOSSIBLE, nullptr);
    assert_times("03/04/2016|03.04.2016", day_first, "2016-04-03 00:00:00");
    assert_times("03/04/2016|03.04.2016", month_first, "2016-03-04 00:00:00");
    assert_times("03/03/2016", spelled, "2016-03-03 00:00:00");
    kf_time time;
    assert_false(kf_time_parse(kf_text_of("2016-05-14 20:14 CEST"), &time));
}

static void a_stamp_says_what_was_written(void **) {
    kf_stamp stamp = stamp_of("05/14/2016 20:14:17.50-03:30", month_first);
    const char *const pieces[] = {"2016", "05", "14", "20", "14", "17", "50", "03", "30"};
    for (size_t i = 0; i < KF_TIME_PIECES; i++)
        assert_text(stamp.pieces[i], pieces[i]);
    assert_true(stamp.is_plain && stamp.has_clock && stamp.needs_order && stamp.shows == KF_MONTH_FIRST);
    assert_int_equal(stamp.offset, -12600);
    assert_int_equal(stamp_of("14/05/2016", spelled).shows, KF_DAY_FIRST);
    assert_int_equal(stamp_of("05/05/2016", spelled).shows, KF_ORDER_UNKNOWN);
    assert_false(stamp_of("14.05.2016", spelled).needs_order);
    assert_text(stamp_of("Sat May 14 20:14:17 CEST 2016", spelled).zone_name, "CEST");
    static const struct {
        const char *text;
        int64_t precision;
        bool is_plain;
    } cases[] = {{"2016", -12, true},
                 {"2016-Q2", -3, false},
                 {"2016-05", -1, true},
                 {"14 May 2016", KF_DAY, true},
                 {"14/05/2016", KF_DAY, false},
                 {"2016051420", KF_HOUR, true},
                 {"2016-05-14 8:14 AM", KF_MINUTE, true},
                 {"Sat May 14 20:14:17 2016", 1, true}};
    for (size_t i = 0; i < KF_COUNT(cases); i++) {
        stamp = stamp_of(cases[i].text, digits);
        assert_int_equal(stamp.precision, cases[i].precision);
        assert_int_equal(stamp.has_clock, i >= 5);
        assert_int_equal(stamp.is_plain, cases[i].is_plain);
    }
}

static kf_time_style formatted(const char *format) {
    kf_error error;
    assert_true(kf_check_time_format(format, &error));
    return (kf_time_style){KF_TIME_FORMATTED, .format = format};
}

static void formats_follow_strptime(void **) {
    static const char *const cases[][3] = {
        {"%d/%m/%y %H:%M", "14/05/16 20:14|14/5/16;20:14", "2016-05-14 20:14:00"},
        {"%D %r", "05/14/69 12:14:17 am", "1969-05-14 00:14:17"},
        {"%c", "Sat May  7 20:14:17 2016", "2016-05-07 20:14:17"},
        {"%FT%T.%f%z", "2016-05-14T22:14:17.25+0200|2016-05-14T20:14:17.250Z", "2016-05-14 20:14:17.25"},
        {"%Y%m%d%H%M", "201605142014|20160514;2014", "2016-05-14 20:14:00"},
        {"%-d %B %Y, %Hh%M %Z", "14 MAY 2016, 20h14 UTC", "2016-05-14 20:14:00"},
        {"%s", "1463256857", "2016-05-14 20:14:17"},
        {"%Y %j", "2016;366", "2016-12-31 00:00:00"},
        {"%G-W%V-%u", "2015-W53-7", "2016-01-03 00:00:00"},
        {"%G-W%V", "2015-W01", "2014-12-29 00:00:00"},
        {"%Y %U %w", "2016 19 0", "2016-05-08 00:00:00"},
        {"%Y %W %a", "2016 19 Sun", "2016-05-15 00:00:00"},
        {"%C%y%%%n%b", "1816% Feb", "1816-02-01 00:00:00"},
    };
    for (size_t i = 0; i < KF_COUNT(cases); i++)
        assert_times(cases[i][1], formatted(cases[i][0]), cases[i][2]);
    assert_all("2016-05-14 x|2016-05|16-05-14|2016-05-14;20", formatted("%F"), KF_TIME_INVALID, nullptr);
    assert_all("2021-02-30", formatted("%F"), KF_TIME_IMPOSSIBLE, nullptr);
    assert_all("2015 366|2015 0", formatted("%Y %j"), KF_TIME_IMPOSSIBLE, nullptr);
    assert_all("2016-W53", formatted("%G-W%V"), KF_TIME_IMPOSSIBLE, nullptr);
    assert_true(stamp_of("14|05|2016", formatted("%d|%m|%Y")).is_plain);
    assert_int_equal(stamp_of("5", formatted("%s")).zone, KF_ZONE_OFFSET);
    kf_error error;
    assert_false(kf_check_time_format("%Y-%Q", &error) || kf_check_time_format("%Y%", &error));
    assert_int_equal(error.status, KF_WRONG_CALL);
}

static void times_of_day(void **) {
    const char *const texts[] = {"20:14", "0:14:00", "8:14 PM", "20:14:17.5+02:00", "24:00", "20", "2014",
                                 "25:00", "",        "8:14 x"};
    for (size_t i = 0; i < KF_COUNT(texts); i++)
        assert_int_equal(kf_is_time_of_day(kf_text_of(texts[i])), i < 5);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_in_every_spelling),
        cmocka_unit_test(times_in_every_spelling),
        cmocka_unit_test(bare_numbers_only_where_asked_for),
        cmocka_unit_test(a_spelling_that_blanks_cut_into_columns),
        cmocka_unit_test(a_date_at_midnight_takes_the_next_columns_clock),
        cmocka_unit_test(epoch_numbers),
        cmocka_unit_test(nothing_is_guessed),
        cmocka_unit_test(a_stamp_says_what_was_written),
        cmocka_unit_test(formats_follow_strptime),
        cmocka_unit_test(times_of_day),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
