/* A number prints as text that reads back the same, and is what strtod makes of it. */
#include "require.h"
#include "types/number.h"

static void check_round_trip(kf_decimal value) {
    char text[KF_DECIMAL_TEXT];
    kf_decimal again;
    require(kf_magnitude(value.digits) < kf_wide_power_of_ten(KF_DECIMAL_DIGITS));
    require(kf_decimal_parse((kf_text){text, kf_decimal_format(value, text)}, &again));
    require(kf_decimal_compare(value, again) == 0);
    value = kf_decimal_reduce(value);
    again = kf_decimal_reduce(again);
    require(value.digits == again.digits && value.exponent == again.exponent);
    require(kf_decimal_multiply(value, (kf_decimal){1000, -3}, &again) && kf_decimal_compare(value, again) == 0);
}

/* For text so short that no digit was cut off, and only if strtod reads all of it. */
static void check_against_libc(kf_text text, kf_decimal value) {
    char written[KF_DECIMAL_DIGITS + 1] = {};
    char printed[KF_DECIMAL_TEXT + 1];
    if (text.size >= sizeof written)
        return;
    memcpy(written, text.data, text.size);
    printed[kf_decimal_format(value, printed)] = '\0';
    char *end;
    long double expected = strtold(written, &end);
    require(end != written + text.size || strtold(printed, nullptr) == expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kf_text text = {(const char *)data, size};
    kf_number numbers[2];
    kf_number_verdict verdicts[] = {kf_parse_number(text, '.', &numbers[0]), kf_parse_number(text, ',', &numbers[1])};
    for (int i = 0; i < 2; i++) {
        require(verdicts[i] != KF_NUMBER_OTHER_MARK || verdicts[!i] == KF_NUMBER_OK);
        require((verdicts[i] == KF_NUMBER_MISSING) == kf_is_missing_word(text));
        if (verdicts[i] == KF_NUMBER_OK) {
            check_round_trip(numbers[i].value);
            require(numbers[i].unit.data + numbers[i].unit.size == text.data + size);
            require(!kf_unit_equal(numbers[i].unit, text));
        }
    }
    if (verdicts[0] == KF_NUMBER_OK && numbers[0].unit.size == 0)
        check_against_libc(text, numbers[0].value);
    return 0;
}
