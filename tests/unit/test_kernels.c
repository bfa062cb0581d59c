/* Every kernel set that this processor can run, against the general parsers. It needs no test library, so that it
 * can also be built for another processor, or with emulated intrinsics, and name the set as KF_TESTED_SET. */
#include "base/limits.h"
#include "simd/kernels.h"
#include "table/split.h"
#include "types/number.h"
#include "types/timestamp.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 200, WIDTH = 40, ROUNDS = 400, LONGEST_SCAN = 3000, TEXT = ROWS * WIDTH };

typedef struct {
    const kf_kernels *kernels;
    uint64_t random;
    char storage[TEXT + 2 * KF_SLACK], *text;
    kf_extent spans[ROWS + KF_LANES];
    int64_t results[ROWS + KF_LANES];
    uint16_t declined[ROWS + KF_LANES];
    size_t accepted;
} bench;

static void expect(const bench *test, bool holds, const char *what, kf_text text) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s: %s: '%.*s'\n", test->kernels->name, what, (int)text.size, text.data);
    exit(1);
}

static unsigned below(bench *test, size_t limit) {
    test->random = test->random * UINT64_C(6364136223846793005) + 1;
    return (unsigned)((test->random >> 33) % limit);
}

static char any_of(bench *test, const char *alphabet) {
    return alphabet[below(test, strlen(alphabet))];
}

static void check_scan(bench *test) {
    static const char *const alphabets[] = {"ab,\n", "ab1,,\"\"\n", "aaaaaaaab ,\t\r\"\n", "a    \t\"\n", ",\"\r"};
    const char *alphabet = alphabets[below(test, KF_COUNT(alphabets))];
    kf_dialect dialect = {",, \t"[below(test, 5)], below(test, 8) ? '\n' : '\r'};
    kf_text text = {test->text, below(test, below(test, 8) ? 400 : LONGEST_SCAN)}, rest = text;
    size_t line_ends = 0;
    for (size_t i = 0; i < text.size + 70; i++)
        line_ends += (test->text[i] = any_of(test, alphabet)) == dialect.line_end && i < text.size;
    kf_census survey = test->kernels->survey(text, dialect.line_end);
    expect(test, survey.line_ends == line_ends && survey.has_quotes == !!memchr(text.data, '"', text.size), "survey",
           text);

    uint32_t ends[LONGEST_SCAN + 200];
    size_t whole = test->kernels->whole_rows(text, dialect), at = 0, rows = 0;
    kf_scan scan = {test->text, 0, (uint32_t)whole, dialect, survey.has_quotes, LONGEST_SCAN, LONGEST_SCAN, ends, 0, 0};
    test->kernels->scan(&scan);
    for (const char *from = text.data;; rows++) {
        kf_text fields[LONGEST_SCAN + 1];
        const char *row_start = rest.data;
        kf_row row = kf_split_row(&rest, dialect, fields, KF_COUNT(fields));
        if (!row.has_end) {
            expect(test, row_start == text.data + whole && at == scan.end_count && rows == scan.row_count, "rows",
                   text);
            return;
        }
        for (size_t i = 0; i < KF_MAX(row.fields, 1); from = text.data + ends[at++] + 1, i++) {
            expect(test, at < scan.end_count, "too few fields", text);
            kf_text found = kf_text_trim(kf_text_between(from, text.data + ends[at]));
            expect(test, row.fields ? kf_text_equal(found, kf_text_trim(fields[i])) : !found.size, "field", text);
        }
        expect(test, from == rest.data, "row end", text);
    }
}

/* Sometimes one byte is replaced by anything at all. */
static void set_cell(bench *test, size_t row, const char *cell, size_t size) {
    test->spans[row].start = (row ? test->spans[row - 1].end : 0) + 1;
    test->spans[row].end = test->spans[row].start + (uint32_t)size;
    test->text[test->spans[row].start - 1] = any_of(test, ",-.19");
    memcpy(test->text + test->spans[row].start, cell, size);
    if (size && !below(test, 4))
        test->text[test->spans[row].start + below(test, size)] =
            (char)(below(test, 2) ? below(test, 256) : '/' + below(test, 12));
}

static kf_text cell_at(const bench *test, size_t row) {
    return kf_text_between(test->text + test->spans[row].start, test->text + test->spans[row].end);
}

static void check_numbers(bench *test) {
    static const char *const units[] = {"", "", "\r", "°C", " km/h"};
    kf_text unit = kf_text_of(units[below(test, KF_COUNT(units))]);
    kf_number_shape shape = {any_of(test, "..,"), below(test, KF_NARROW_PLACES + 1), (unsigned)unit.size, 0};
    memcpy((char *)(&shape.suffix + 1) - unit.size, unit.data, unit.size);
    size_t count = 1 + below(test, ROWS);
    for (size_t row = 0; row < count; row++) {
        char cell[WIDTH];
        size_t size = below(test, below(test, 2) ? 10 : 19);
        for (size_t i = 0; i < size; i++)
            cell[i] = any_of(test, i ? "0123456789" : "0123456789---+");
        if (size > shape.places && below(test, 2))
            cell[size - shape.places - 1] = shape.mark;
        else if (size && below(test, 3))
            cell[below(test, size)] = shape.mark;
        memcpy(cell + size, unit.data, unit.size);
        set_cell(test, row, cell, size + unit.size);
    }
    size_t declined =
        test->kernels->numbers(&(kf_cells){test->text, test->spans, count}, &shape, test->results, test->declined);
    kf_bounds bounds = test->kernels->bounds(test->results, count),
              wanted = kf_scalar_kernels.bounds(test->results, count);
    expect(test, bounds.least == wanted.least && bounds.most == wanted.most, "bounds", unit);
    for (size_t row = 0, next = 0; row < count; row++) {
        kf_number number;
        bool is_declined = next < declined && test->declined[next] == row;
        next += is_declined;
        test->accepted += !is_declined;
        expect(test,
               is_declined
                   ? !test->results[row]
                   : kf_parse_number(kf_text_trim(cell_at(test, row)), shape.mark, &number) == KF_NUMBER_OK &&
                         kf_text_equal(number.unit, kf_text_trim(unit)) &&
                         (uint64_t)llabs(test->results[row]) < kf_powers_of_ten[KF_NARROW_DIGITS] &&
                         !kf_decimal_compare(number.value, (kf_decimal){test->results[row], -(int)shape.places}),
               "number", cell_at(test, row));
    }
}

/* The table holds the first row's text in every slot, so a row is to be found only if it has just that text. */
static void check_texts(bench *test) {
    uint32_t hashes[ROWS + KF_LANES], ids[ROWS + KF_LANES], slots[2] = {1, 1};
    size_t count = 1 + below(test, ROWS), size = below(test, KF_SHORT_TEXT + 3);
    char model[WIDTH];
    for (size_t i = 0; i < sizeof model; i++)
        model[i] = (char)(below(test, 2) ? 'a' + i : KF_PADDING + size + below(test, 2));
    for (size_t row = 0; row < count; row++)
        set_cell(test, row, model, below(test, 4) ? size : size + below(test, 3) - (size > 0));
    kf_text first = cell_at(test, 0);
    kf_short_text texts[2];
    memset(texts, first.size > KF_SHORT_TEXT ? UINT8_MAX : KF_PADDING + (int)first.size, sizeof texts);
    memcpy(texts[1].bytes, first.data, KF_MIN(first.size, KF_SHORT_TEXT));
    size_t declined = test->kernels->find_texts(&(kf_cells){test->text, test->spans, count},
                                                &(kf_text_index){slots, 31, texts}, hashes, ids, test->declined);
    for (size_t row = 0, next = 0; row < count; row++) {
        bool is_declined = next < declined && test->declined[next] == row;
        bool is_same = first.size <= KF_SHORT_TEXT && kf_text_equal(cell_at(test, row), first);
        next += is_declined;
        test->accepted += !is_declined;
        expect(test, is_declined || (is_same && ids[row] == 1), "text", cell_at(test, row));
        expect(test, !is_same || hashes[row] == hashes[0], "hash", cell_at(test, row));
    }
}

static void check_numbered_texts(bench *test) {
    uint32_t numbers[ROWS + KF_LANES], wanted[ROWS];
    size_t count = 1 + below(test, below(test, 2) ? 20 : ROWS), odd_row = below(test, 2 * count);
    bool are_digits = true;
    for (size_t row = 0; row < count; row++) {
        char cell[WIDTH];
        size_t size = row == odd_row ? below(test, 11) : 1 + below(test, 8);
        are_digits &= size >= 1 && size <= 8;
        wanted[row] = 0;
        for (size_t i = 0; i < size; i++) {
            cell[i] = any_of(test, row == odd_row ? "0123456789/:" : "0123456789");
            are_digits &= kf_is_digit(cell[i]);
            wanted[row] = wanted[row] * 10 + (uint32_t)(cell[i] - '0' + 1);
        }
        set_cell(test, row, cell, size);
        memcpy(test->text + test->spans[row].start, cell, size);
    }
    bool is_taken = test->kernels->number_texts(&(kf_cells){test->text, test->spans, count}, numbers);
    expect(test, is_taken == are_digits && (!is_taken || !memcmp(numbers, wanted, count * sizeof *wanted)),
           "numbered text", cell_at(test, odd_row % count));
    test->accepted += is_taken ? count : 0;
}

static kf_time_shape shape_of(const char *pattern) {
    static const char slots[] = "ABCDmnefHILKST";
    bool is_late = strstr(pattern, "PM");
    kf_time_shape shape = {.month = strstr(pattern, "Jul") ? 7 : 0,
                           .has_half = is_late || strstr(pattern, "aM"),
                           .half_start = is_late ? KF_DAY / 2 : 0,
                           .size = (uint32_t)strlen(pattern)};
    memset(shape.picks, 0x80, sizeof shape.picks);
    memset(shape.range, 0xff, sizeof shape.range);
    for (size_t at = 0; at < shape.size; at++) {
        const char *slot = strchr(slots, pattern[at]);
        shape.lowest[at] = (uint8_t)(slot ? '0' : pattern[at]);
        shape.range[at] = slot ? 9 : 0;
        if (slot)
            shape.picks[at / 16][slot - slots] = at % 16;
    }
    return shape;
}

static void check_times(bench *test) {
    static const char *const patterns[] = {"ABCD-mn-ef HI:LK:ST",    "ef.mn.ABCD HI:LK",  "ABCDmnefHILKST",
                                           "ABCD/n/f I:LK",          "ABCD-mn-ef",        "ef Jul ABCD HI:LK",
                                           "ABCD-mn-ef HI:LK:ST PM", "ABCD-mn-ef I:LK aM"};
    const char *pattern = patterns[below(test, KF_COUNT(patterns))];
    kf_time_shape shape = shape_of(pattern);
    size_t count = 1 + below(test, ROWS);
    for (size_t row = 0; row < count; row++) {
        char digits[WIDTH], cell[WIDTH] = "0";
        (void)snprintf(digits, sizeof digits, "%04u%02u%02u%02u%02u%02u",
                       below(test, 8) ? below(test, 10000) : below(test, 3), below(test, 14), below(test, 33),
                       below(test, 26), below(test, 62), below(test, 62));
        memcpy(cell, pattern, shape.size);
        for (size_t slot = 0; slot < 32; slot++)
            if (shape.picks[slot / 16][slot % 16] != 0x80)
                cell[slot / 16 * 16 + shape.picks[slot / 16][slot % 16]] = digits[slot % 16];
        set_cell(test, row, cell, shape.size - !below(test, 30));
    }
    size_t declined =
        test->kernels->times(&(kf_cells){test->text, test->spans, count}, &shape, test->results, test->declined);
    for (size_t row = 0, next = 0; row < count; row++) {
        kf_stamp stamp;
        kf_text cell = cell_at(test, row);
        bool is_declined = next < declined && test->declined[next] == row;
        next += is_declined;
        test->accepted += !is_declined;
        expect(test,
               is_declined ||
                   (kf_parse_time(&cell, 1, &(kf_time_style){.form = KF_TIME_DIGITS}, &stamp) == KF_TIME_OK &&
                    stamp.wall.seconds == test->results[row]),
               "time", cell);
    }
}

static void check_set(const kf_kernels *kernels) {
    static bench test;
    void (*const parsers[])(bench *) = {check_numbers, check_times, check_texts, check_numbered_texts};
    test = (bench){.kernels = kernels, .random = 1, .text = test.storage + KF_SLACK};
    for (size_t round = 0; round < 50 * (size_t)ROUNDS; round++)
        check_scan(&test);
    for (size_t i = 0; i < KF_COUNT(parsers); i++) {
        test.accepted = 0;
        for (size_t round = 0; round < ROUNDS; round++)
            parsers[i](&test);
        expect(&test, kernels == &kf_scalar_kernels || test.accepted > ROUNDS * ROWS / 8, "declines too much",
               kf_text_of(""));
    }
    (void)printf("%s agrees with the general parsers\n", kernels->name);
}

int main() {
#ifdef KF_TESTED_SET
    check_set(&KF_TESTED_SET);
#else
    static const char *const names[] = {"scalar", "avx2", "avx512", "neon"};
    for (size_t i = 0; i < KF_COUNT(names); i++)
        if (kf_kernels_find(names[i]))
            check_set(kf_kernels_find(names[i]));
#endif
    return 0;
}
