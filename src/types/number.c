#include "types/number.h"

#include "types/scan.h"

#include <utf8proc.h>

enum { WORD_DIGITS = 19, DEGREE = 0xb0, CELSIUS = 0x2103, FAHRENHEIT = 0x2109 };

bool kf_is_missing_word(kf_text text) {
    static const char *const words[] = {"NA", "N/A", "NaN", "null", "None", "NaT", "#N/A", "<NA>", "\\N"};
    if (text.size == 0 || text.size > 4)
        return text.size == 0;
    if (text.data[0] == '-')
        return text.size == 1 || kf_text_is(text, "---");
    for (size_t i = 0; !kf_is_digit(text.data[0]) && i < KF_COUNT(words); i++)
        if (kf_text_is(text, words[i]))
            return true;
    return false;
}

/* A byte that is not UTF-8 stands for itself, so the Latin-1 degree sign is still one. */
static int32_t take_character(kf_scan *scan) {
    utf8proc_int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)scan->at, scan->end - scan->at, &character);
    if (size <= 0)
        return (unsigned char)*scan->at++;
    scan->at += size;
    return character;
}

/* Not what could be the rest of a number or of a range: `5-`, `1.2.`, `1½`, `5/`. */
static bool starts_unit(kf_scan scan) {
    if (kf_take_string(&scan, "°"))
        return true;
    if (kf_take(&scan, '/') || kf_take(&scan, '(') || kf_take(&scan, '['))
        kf_take_spaces(&scan);
    char first = kf_peek(&scan);
    if (!(first & 0x80))
        return kf_is_letter(first) || (first && strchr("%\"'$*#", first));
    int32_t character = take_character(&scan);
    switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_NO:
    case UTF8PROC_CATEGORY_PD:
    case UTF8PROC_CATEGORY_SM:
        return false;
    default:
        return true;
    }
}

static bool take_unit(kf_scan *scan, kf_text *unit) {
    kf_take_spaces(scan);
    *unit = kf_text_between(scan->at, scan->end);
    for (size_t i = 0; i < unit->size; i++)
        if (kf_is_digit(unit->data[i]) || (unsigned char)unit->data[i] < ' ')
            return false;
    return unit->size == 0 || starts_unit(*scan);
}

/* The digits read so far, as digits * 10^exponent. */
typedef struct {
    kf_uint128 digits;
    int64_t exponent;
} mantissa;

/* Digits that do not fit are cut off, and only raise the exponent. */
KF_INLINE size_t take_run(kf_scan *scan, mantissa *number) {
    const char *start = scan->at;
    for (; kf_is_digit(kf_peek(scan)); scan->at++) {
        if (number->digits < kf_wide_power_of_ten(KF_DECIMAL_DIGITS - 1))
            number->digits = number->digits * 10 + (unsigned)(*scan->at - '0');
        else
            number->exponent++;
    }
    return (size_t)(scan->at - start);
}

static char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

/* Thousands, after the first group. A plain space never groups: it may well part two numbers. */
static bool take_groups(kf_scan *scan, char mark, mantissa *number) {
    const char *start = scan->at;
    for (kf_scan ahead = *scan; kf_take(&ahead, other_mark(mark)) || kf_take_fixed_space(&ahead); *scan = ahead) {
        mantissa longer = *number;
        if (take_run(&ahead, &longer) != 3)
            break;
        *number = longer;
    }
    return scan->at != start;
}

/* False for one that was cut short: `5e`, `5e-`. The `e` of `5eV` starts a unit. */
static bool take_exponent(kf_scan *scan, mantissa *number) {
    kf_scan ahead = *scan;
    if (!kf_take_letter(&ahead, 'e') || kf_is_letter(kf_peek(&ahead)))
        return true;
    bool negative = kf_take_sign(&ahead) < 0;
    mantissa power = {};
    if (!take_run(&ahead, &power))
        return false;
    int64_t size = (int64_t)KF_MIN(power.digits, (kf_uint128)INT64_MAX / 2);
    number->exponent += negative ? -size : size;
    *scan = ahead;
    return true;
}

static bool take_magnitude(kf_scan *scan, char mark, mantissa *number) {
    bool leading_zero = kf_peek(scan) == '0';
    size_t whole = take_run(scan, number);
    bool grouped = whole >= 1 && whole <= 3 && !leading_zero && take_groups(scan, mark, number);
    size_t decimals = kf_take(scan, mark) ? take_run(scan, number) : 0;
    number->exponent -= (int64_t)decimals;
    if (whole + decimals == 0 || (!grouped && !take_exponent(scan, number)))
        return false;
    /* `5.` is a number, but `14. Mai` is not one with a unit. */
    return scan->at[-1] != mark || kf_at_end(scan);
}

static kf_number_verdict parse_in_full(kf_text text, char mark, kf_number *number) {
    kf_scan scan = kf_scan_of(text);
    bool negative = kf_take_sign(&scan) < 0;
    mantissa size = {};
    if (!take_magnitude(&scan, mark, &size) || !take_unit(&scan, &number->unit))
        return KF_NUMBER_INVALID;
    if (!kf_decimal_in_range(size.digits, size.exponent))
        return KF_NUMBER_RANGE;
    if (size.digits == 0 && (size.exponent > 0 || size.exponent < -KF_SUM_PLACES))
        size.exponent = 0;
    number->value = (kf_decimal){kf_with_sign(size.digits, negative), (int32_t)size.exponent};
    return KF_NUMBER_OK;
}

[[gnu::noinline]] static kf_number_verdict parse_unusual(kf_text text, char mark, kf_number *number) {
    if (kf_is_missing_word(text))
        return KF_NUMBER_MISSING;
    kf_number_verdict verdict = parse_in_full(text, mark, number);
    kf_number other;
    if (verdict == KF_NUMBER_INVALID && parse_in_full(text, other_mark(mark), &other) == KF_NUMBER_OK)
        return KF_NUMBER_OTHER_MARK;
    return verdict;
}

/* Whether the text after the digits can be nothing but a unit. */
KF_INLINE bool take_evident_unit(kf_scan scan, kf_text *unit) {
    return kf_is_digit(scan.at[-1]) && (*scan.at | ' ') != 'e' && take_unit(&scan, unit);
}

/* A word's worth of digits with a mark among them, and perhaps a unit, is read here and now. */
kf_number_verdict kf_parse_number(kf_text text, char mark, kf_number *number) {
    if (KF_UNLIKELY(text.size == 0))
        return KF_NUMBER_MISSING;
    bool negative = text.data[0] == '-';
    kf_scan scan = {text.data + negative, text.data + text.size};
    uint64_t digits = 0;
    size_t whole = kf_take_digits(&scan, &digits);
    size_t decimals = kf_take(&scan, mark) ? kf_take_many_digits(&scan, &digits) : 0;
    number->value = (kf_decimal){kf_with_sign(digits, negative), -(int32_t)decimals};
    number->unit = (kf_text){scan.end, 0};
    if (KF_LIKELY(whole > 0 && whole + decimals <= WORD_DIGITS &&
                  (kf_at_end(&scan) || take_evident_unit(scan, &number->unit))))
        return KF_NUMBER_OK;
    return parse_unusual(text, mark, number);
}

bool kf_decimal_parse(kf_text text, kf_decimal *value) {
    text = kf_text_trim(text);
    kf_number number;
    /* Nothing here could show whether the comma of `1,234` marks decimals or thousands. */
    bool doubtful =
        text.size && memchr(text.data, ',', text.size) && kf_parse_number(text, ',', &number) == KF_NUMBER_OK;
    if (doubtful || kf_parse_number(text, '.', &number) != KF_NUMBER_OK)
        return false;
    *value = number.value;
    return true;
}

/* The next character of a unit, with look-alikes made one; -1 at the end. */
static int32_t take_unit_symbol(kf_scan *scan) {
    static const int32_t alike[][2] = {{u'º', DEGREE}, {u'˚', DEGREE}, {u'\u03bc', u'\u00b5'}, {u'％', '%'}};
    kf_take_spaces(scan);
    if (kf_at_end(scan))
        return -1;
    int32_t symbol = take_character(scan);
    for (size_t i = 0; i < KF_COUNT(alike); i++)
        if (symbol == alike[i][0])
            symbol = alike[i][1];
    kf_take_spaces(scan);
    if (symbol == DEGREE && kf_take_letter(scan, 'c'))
        return CELSIUS;
    return symbol == DEGREE && kf_take_letter(scan, 'f') ? FAHRENHEIT : symbol;
}

bool kf_unit_equal(kf_text a, kf_text b) {
    if (kf_text_equal(a, b))
        return true;
    kf_scan left = kf_scan_of(a);
    kf_scan right = kf_scan_of(b);
    for (int32_t symbol = 0; symbol >= 0;) {
        symbol = take_unit_symbol(&left);
        if (symbol != take_unit_symbol(&right))
            return false;
    }
    return true;
}
