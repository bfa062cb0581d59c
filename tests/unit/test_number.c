#include "support.h"
#include "types/number.h"

static void spellings_give_their_value_and_unit(void **) {
    static const struct {
        const char *text, *mark, *value, *unit;
    } cases[] = {
        {"38", ".", "38", ""},
        {"-0.0", ".", "0", ""},
        {"+5", ".", "5", ""},
        {".5", ".", "0.5", ""},
        {"-.5", ".", "-0.5", ""},
        {"5.", ".", "5", ""},
        {"5.e2", ".", "500", ""},
        {"\u22123.5", ".", "-3.5", ""},
        {"007", ".", "7", ""},
        {"2E3", ".", "2000", ""},
        {"5.5e-17", ".", "0.000000000000000055", ""},
        {"0e999", ".", "0", ""},
        {"23.400000000000002", ".", "23.400000000000002", ""},
        {"9999999999999999999", ".", "9999999999999999999", ""},
        {"18446744073709551616", ".", "18446744073709551616", ""},
        {"0.0012345678901234567890123456789012345679999", ".", "0.001234567890123456789012345678901234567", ""},
        {"123456789012345678901234567890123456799", ".", "123456789012345678901234567890123456700", ""},
        {"1,234", ".", "1234", ""},
        {"1,234", ",", "1.234", ""},
        {"-1,234,567.5", ".", "-1234567.5", ""},
        {"1.234,5", ",", "1234.5", ""},
        {"1\u202f234,5", ",", "1234.5", ""},
        {"1,5e2", ",", "150", ""},
        {"34°C", ".", "34", "°C"},
        {"34 ℃", ".", "34", "℃"},
        {"34\xb0", ".", "34", "\xb0"},
        {"43.5\u00a0km/h", ".", "43.5", "km/h"},
        {"12,5 µg/m³", ",", "12.5", "µg/m³"},
        {"80%", ".", "80", "%"},
        {"5eV", ".", "5", "eV"},
        {"5 E", ".", "5", "E"},
        {"1e3m", ".", "1000", "m"},
        {"12/min", ".", "12", "/min"},
        {"12\"", ".", "12", "\""},
        {"1,200 veh.", ".", "1200", "veh."},
    };
    for (size_t i = 0; i < KF_COUNT(cases); i++) {
        kf_number number;
        char text[KF_DECIMAL_TEXT];
        if (kf_parse_number(kf_text_of(cases[i].text), *cases[i].mark, &number) != KF_NUMBER_OK)
            fail_msg("'%s' was refused", cases[i].text);
        assert_written(text, text + kf_decimal_format(number.value, text), cases[i].value);
        assert_text(number.unit, cases[i].unit);
    }
}

static void assert_verdicts(const char *texts, char mark, kf_number_verdict expected) {
    kf_text rest = kf_text_of(texts);
    for (kf_text text; kf_text_split(&rest, '|', &text);) {
        kf_number number;
        if (kf_parse_number(text, mark, &number) != expected)
            fail_msg("'%.*s' has another verdict", (int)text.size, text.data);
    }
}

static void other_texts_get_their_verdict(void **) {
    assert_verdicts("|NA|n/a|NaN|NULL|none|-|---", '.', KF_NUMBER_MISSING);
    assert_verdicts(
        "inf|-inf|Infinity|fast|--|+|.|-.|e5|--5|- 5|5-|5+|1.2.|1.2.3|5e|5E|5e-|5e+x|-3℃/6℃|3–|1½|10²|5/|1/2|"
        "5 -|0x1F|1 234|1,23,456|12:30|2016-05-14|14. Mai|5\tm|<5|5;|nan5|1,234,5|43.5 km2",
        '.', KF_NUMBER_INVALID);
    assert_verdicts("1,5|0,123|1.234,5|1234,567|1,2345|1.234.567|-3,5°C|1,234e5", '.', KF_NUMBER_OTHER_MARK);
    assert_verdicts("1.5|0.123|1,234.5|1,234,567", ',', KF_NUMBER_OTHER_MARK);
    assert_verdicts("1e401|10e400|1e-401|0.9e-400|1e99999999999999999999999999999999999999999", '.', KF_NUMBER_RANGE);
    assert_verdicts("9.9e400|1e-400|10e-401", '.', KF_NUMBER_OK);
}

static void the_public_parser_does_not_guess_at_a_comma(void **) {
    kf_decimal value;
    assert_false(kf_decimal_parse(kf_text_of("1,234"), &value));
    assert_false(kf_decimal_parse(kf_text_of("NA"), &value));
    assert_true(kf_decimal_parse(kf_text_of(" 1,234.5 mm\r"), &value));
    assert_int_equal(kf_decimal_compare(value, (kf_decimal){12345, -1}), 0);
    assert_true(kf_decimal_parse((kf_text){"1.2345678999", 4}, &value));
    assert_int_equal(kf_decimal_compare(value, (kf_decimal){123, -2}), 0);
}

static void spellings_of_a_unit_are_equal(void **) {
    static const struct {
        const char *text;
        int unit;
    } units[] = {{"°C", 0}, {"℃", 0}, {"° c", 0}, {"ºC", 0}, {"\260C", 0},      {"°F", 1},           {"℉", 1},
                 {"°", 2},  {"", 3},  {"mW", 4},  {"MW", 5}, {"\u00b5g/m³", 6}, {"\u03bcg / m³", 6}, {"m", 7}};
    for (size_t i = 0; i < KF_COUNT(units); i++)
        for (size_t j = 0; j < KF_COUNT(units); j++)
            assert_int_equal(kf_unit_equal(kf_text_of(units[i].text), kf_text_of(units[j].text)),
                             units[i].unit == units[j].unit);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_their_value_and_unit),
        cmocka_unit_test(other_texts_get_their_verdict),
        cmocka_unit_test(the_public_parser_does_not_guess_at_a_comma),
        cmocka_unit_test(spellings_of_a_unit_are_equal),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
