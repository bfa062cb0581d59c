/* The public job API, through its headers alone. Every test runs as it is and again with tiny buffers. */
#include <keyfold/keyfold.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { LINES = 3000, WORDS = 7 };

typedef struct {
    char input[64], output[64], result[1 << 16];
    kf_report report;
} fixture;

static int make_input(void **state) {
    fixture *files = *state = calloc(1, sizeof *files);
    (void)snprintf(files->input, sizeof files->input, "/tmp/keyfold-test-XXXXXX");
    int descriptor = mkstemp(files->input);
    FILE *input = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    if (!input)
        return -1;
    (void)snprintf(files->output, sizeof files->output, "%.50s.out", files->input);
    for (int line = 0; line < LINES; line++)
        (void)fprintf(input, "w%d %d\n", line % WORDS, line);
    return fclose(input);
}

static int remove_files(void **state) {
    fixture *files = *state;
    (void)unlink(files->input);
    (void)unlink(files->output);
    free(files);
    return 0;
}

static kf_status run(fixture *files, const kf_job *job) {
    const char *path = files->input;
    (void)unlink(files->output);
    const kf_settings settings = {.input.paths = {&path, 1}, .output.path = files->output, .threads = 3};
    kf_status status = kf_run(job, &settings, &files->report);
    FILE *output = fopen(files->output, "r");
    files->result[output ? fread(files->result, 1, sizeof files->result - 1, output) : 0] = '\0';
    assert_int_equal(!output, status != KF_OK);
    if (output)
        (void)fclose(output);
    return status;
}

static int64_t number_of(const kf_reading *reading) {
    kf_decimal number;
    return kf_decimal_parse((kf_text){reading->line.data + 3, reading->line.size - 3}, &number) ? (int64_t)number.digits
                                                                                                : -1;
}

static int64_t load(kf_text value) {
    int64_t number;
    memcpy(&number, value.data, sizeof number);
    return number;
}

static bool emit_word(kf_task *task, const kf_reading *reading) {
    int64_t number = number_of(reading);
    kf_key_add_text(task, (kf_text){reading->line.data, 2}, KF_DESCENDING);
    return kf_emit(task, (kf_text){(const char *)&number, sizeof number});
}

static bool add(kf_task *task, kf_key key, kf_text a, kf_text b) {
    int64_t sum = load(a) + load(b);
    return kf_key_next_text(&key, nullptr, 0) == 2 && kf_combined(task, (kf_text){(const char *)&sum, sizeof sum});
}

static bool print_all(kf_task *task, kf_group *group) {
    char word[2];
    bool ok = true;
    for (kf_record record; ok && kf_group_next(group, &record);) {
        int size = (int)kf_key_next_text(&record.key, word, sizeof word);
        ok = kf_printf(task, "%.*s=%ld ", size, word, (long)load(record.value));
    }
    return ok;
}

static void a_combiner_leaves_one_record_for_each_key(void **state) {
    fixture *files = *state;
    assert_int_equal(run(files, &(kf_job){.map = emit_word, .combine = add, .reduce = print_all}), KF_OK);
    assert_string_equal(files->result, "w6=642214 w5=641786 w4=641358 w3=643929 w2=643500 w1=643071 w0=642642 ");
    assert_int_equal(files->report.counters.used, LINES);
    assert_int_equal(files->report.counters.groups, WORDS);
}

static bool print_two(kf_task *task, kf_group *group) {
    kf_record record;
    return kf_group_next(group, &record) && kf_printf(task, "%ld,", (long)load(record.value)) &&
           kf_group_next(group, &record) && kf_printf(task, "%ld ", (long)load(record.value));
}

static void equal_keys_keep_input_order_and_unread_records_are_skipped(void **state) {
    fixture *files = *state;
    assert_int_equal(run(files, &(kf_job){.map = emit_word, .reduce = print_two}), KF_OK);
    assert_string_equal(files->result, "6,13 5,12 4,11 3,10 2,9 1,8 0,7 ");
}

static bool emit_number(kf_task *task, const kf_reading *reading) {
    int64_t number = number_of(reading);
    kf_key_add_integer(task, number, KF_ASCENDING);
    return kf_emit(task, (kf_text){(const char *)&number, sizeof number});
}

static int by_last_digit_then_down(void *, kf_key a, kf_key b) {
    int64_t first = kf_key_next_integer(&a), second = kf_key_next_integer(&b);
    return (int)(first % 10 != second % 10 ? first % 10 - second % 10 : second - first);
}

static bool same_last_digit(void *, kf_key a, kf_key b) {
    return kf_key_next_integer(&a) % 10 == kf_key_next_integer(&b) % 10;
}

static void comparators_decide_order_and_groups(void **state) {
    fixture *files = *state;
    kf_job job = {
        .map = emit_number, .compare = by_last_digit_then_down, .same_group = same_last_digit, .reduce = print_two};
    assert_int_equal(run(files, &job), KF_OK);
    assert_string_equal(
        files->result,
        "2990,2980 2991,2981 2992,2982 2993,2983 2994,2984 2995,2985 2996,2986 2997,2987 2998,2988 2999,2989 ");
}

static bool emit_every_type(kf_task *task, const kf_reading *reading) {
    int64_t number = number_of(reading);
    kf_direction direction = number ? KF_DESCENDING : KF_ASCENDING;
    if (number > 1)
        return true;
    kf_key_add_integer(task, INT64_MIN + number, direction);
    kf_key_add_decimal(task, (kf_decimal){-1250, -300}, direction);
    kf_key_mark_group(task);
    kf_key_add_time(task, (kf_time){-1, 500000000}, direction);
    kf_key_add_text(task, (kf_text){"a\0\1b", 4}, direction);
    kf_key_add_text(task, (kf_text){"00123456789012345678901", 23}, direction);
    return kf_emit(task, (kf_text){});
}

static bool read_every_type(kf_task *task, kf_group *group) {
    kf_record record;
    char text[KF_TIME_TEXT];
    if (!kf_group_next(group, &record) ||
        !kf_printf(task, "%ld ", (long)(kf_key_next_integer(&record.key) - INT64_MIN)) ||
        kf_decimal_compare(kf_key_next_decimal(&record.key), (kf_decimal){-125, -299}) != 0 ||
        !kf_write(task, (kf_text){text, kf_time_format(kf_key_next_time(&record.key), text)}))
        return false;
    return kf_key_next_text(&record.key, text, sizeof text) == 4 && memcmp(text, "a\0\1b", 4) == 0 &&
           kf_printf(task, " %.*s\n", (int)kf_key_next_text(&record.key, text, sizeof text), text) &&
           kf_key_next_integer(&record.key) == 0;
}

static void fields_read_back_in_either_direction(void **state) {
    fixture *files = *state;
    assert_int_equal(run(files, &(kf_job){.map = emit_every_type, .reduce = read_every_type}), KF_OK);
    assert_string_equal(
        files->result,
        "0 1969-12-31 23:59:59.5 00123456789012345678901\n1 1969-12-31 23:59:59.5 00123456789012345678901\n");
}

static bool start_count(kf_task *task) {
    atomic_fetch_add((atomic_int *)kf_task_context(task), 1);
    return (*kf_task_state(task) = calloc(1, sizeof(int64_t)));
}

static bool count_line(kf_task *task, const kf_reading *) {
    return ++*(int64_t *)*kf_task_state(task);
}

static bool emit_count(kf_task *task) {
    atomic_fetch_sub((atomic_int *)kf_task_context(task), 1);
    kf_key_add_text(task, (kf_text){"--", 2}, KF_ASCENDING);
    bool ok = kf_emit(task, (kf_text){*kf_task_state(task), sizeof(int64_t)});
    free(*kf_task_state(task));
    return ok;
}

static bool refuse_late_lines(kf_task *task, const kf_reading *reading) {
    return number_of(reading) < 1234 || kf_task_fail(task, "too late: %ld", (long)number_of(reading));
}

static void workers_have_state_and_always_clean_up(void **state) {
    fixture *files = *state;
    atomic_int open = 0;
    kf_job job = {.setup = start_count,
                  .map = count_line,
                  .cleanup = emit_count,
                  .combine = add,
                  .reduce = print_all,
                  .context = &open};
    assert_int_equal(run(files, &job), KF_OK);
    assert_string_equal(files->result, "--=3000 ");
    job.map = refuse_late_lines;
    assert_int_equal(run(files, &job), KF_FAILED);
    assert_non_null(strstr(files->report.error.message, ":1235: too late: 1234"));
    assert_int_equal(open, 0);
}

static int64_t part_too_high(void *, kf_key, int64_t parts) {
    return parts;
}

static bool write_in_map(kf_task *task, const kf_reading *reading) {
    return kf_write(task, reading->line);
}

static void misuse_is_an_error(void **state) {
    fixture *files = *state;
    assert_int_equal(run(files, &(kf_job){.map = emit_word, .partition = part_too_high, .parts = 3}), KF_FAILED);
    assert_non_null(strstr(files->report.error.message, "part 3"));
    assert_int_equal(run(files, &(kf_job){.map = write_in_map}), KF_FAILED);
    assert_non_null(strstr(files->report.error.message, "for reduce"));
    assert_int_equal(run(files, &(kf_job){}), KF_WRONG_CALL);
}

/* The context has the sizes of a text field and of a value, which the first line emits. */
static bool emit_sized(kf_task *task, const kf_reading *reading) {
    static char zeros[3 << 20];
    const size_t *sizes = kf_task_context(task);
    if (number_of(reading) != 0)
        return true;
    kf_key_add_text(task, (kf_text){zeros, sizes[0]}, KF_ASCENDING);
    return kf_emit(task, (kf_text){zeros, sizes[1]});
}

static void keys_and_records_have_limits(void **state) {
    fixture *files = *state;
    assert_int_equal(run(files, &(kf_job){.map = emit_sized, .context = (size_t[]){16384, 2000000}}), KF_OK);
    assert_int_equal(run(files, &(kf_job){.map = emit_sized, .context = (size_t[]){16385, 0}}), KF_FAILED);
    assert_non_null(strstr(files->report.error.message, "limit of 16384 bytes"));
    for (size_t size = 2 << 20; size <= 3 << 20; size += 1 << 20) {
        assert_int_equal(run(files, &(kf_job){.map = emit_sized, .context = (size_t[]){1, size}}), KF_FAILED);
        assert_non_null(strstr(files->report.error.message, "limit of 2 MiB"));
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_combiner_leaves_one_record_for_each_key),
        cmocka_unit_test(equal_keys_keep_input_order_and_unread_records_are_skipped),
        cmocka_unit_test(comparators_decide_order_and_groups),
        cmocka_unit_test(fields_read_back_in_either_direction),
        cmocka_unit_test(workers_have_state_and_always_clean_up),
        cmocka_unit_test(misuse_is_an_error),
        cmocka_unit_test(keys_and_records_have_limits),
    };
    int failed = cmocka_run_group_tests(tests, make_input, remove_files);
    (void)setenv("KEYFOLD_STRESS", "200", 1);
    return failed + cmocka_run_group_tests(tests, make_input, remove_files);
}
