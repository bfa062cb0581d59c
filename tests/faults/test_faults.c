/* For each job, fails the first, second, ... call of each kind, once and then for good, until a run gets through
 * without meeting the fault. Each run gives the right result or names the cause, and leaves nothing behind.
 *
 * A job reads in/, spills to spill/ and writes to out/, where `earlier` is a file and `link` leads to it. */
#include "../unit/invoke.h"
#include "../unit/support.h"
#include "base/folder.h"
#include "inject.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { ROWS = 120 };

typedef struct {
    const char *line;
    const char *stress;
    bool no_unnamed_files;
    const kf_job *job; /* in place of the command */
} scenario;

typedef struct {
    const scenario *scene;
    invocation run;
    kf_buffer before, after; /* listings of out/ */
    bool saw_torn_state;
} sweep;

static char home[] = "/tmp/keyfold-faults-XXXXXX";
static kf_buffer readings;
static long injected[CALL_KINDS];

static void save(const char *path, kf_text content) {
    FILE *file = fopen(path, "w");
    assert_true(file && fwrite(content.data, 1, content.size, file) == content.size && fclose(file) == 0);
}

/* Visits the entries of a folder before the folder itself. */
static void walk(const char *folder, void (*visit)(const char *, const struct stat *, kf_buffer *), kf_buffer *out) {
    kf_arena arena = {};
    kf_list paths = {};
    kf_error error;
    assert_true(kf_folder_list(folder, "", &arena, &paths, &error));
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        assert_int_equal(lstat(paths.items[i], &status), 0);
        if (S_ISDIR(status.st_mode))
            walk(paths.items[i], visit, out);
        visit(paths.items[i], &status, out);
    }
    kf_arena_release(&arena);
}

static void remove_entry(const char *path, const struct stat *, kf_buffer *) {
    assert_int_equal(remove(path), 0);
}

/* A line with the entry's name, its mode and a digest of its content. */
static void list_entry(const char *path, const struct stat *status, kf_buffer *out) {
    kf_buffer content = {};
    kf_error error;
    assert_true(!S_ISREG(status->st_mode) || kf_file_load(path, &content, &error));
    unsigned digest = 0;
    for (size_t i = 0; i < content.size; i++)
        digest = digest * 31 + (unsigned char)content.data[i];
    kf_buffer_printf(out, "%s %o %zu %08x\n", path, status->st_mode, content.size, digest);
    kf_buffer_release(&content);
}

static kf_buffer list_files() {
    kf_buffer listing = {};
    walk("out", list_entry, &listing);
    walk("spill", list_entry, &listing);
    return listing;
}

static void reset_files() {
    walk("out", remove_entry, nullptr);
    save("out/earlier", kf_text_of("an earlier result\n"));
    assert_true(chmod("out/earlier", 0640) == 0 && symlink("earlier", "out/link") == 0);
}

static bool has_line(const kf_buffer *listing, kf_text line) {
    return memmem(listing->data, listing->size, line.data, line.size);
}

static bool has_word(kf_text line, const char *word) {
    return memmem(line.data, line.size, word, strlen(word));
}

/* What a killed process would leave: each file is as it was or whole, and _SUCCESS comes last. Only a replacement has
 * a hidden name for a moment. */
static void inspect_as_if_killed(void *context) {
    sweep *state = context;
    kf_buffer now = list_files();
    kf_text rest = kf_buffer_text(&now);
    state->saw_torn_state |= has_word(rest, "_SUCCESS") && !kf_text_equal(rest, kf_buffer_text(&state->after));
    for (kf_text line; kf_text_split(&rest, '\n', &line);)
        state->saw_torn_state |=
            !has_line(&state->before, line) && !has_line(&state->after, line) && !has_word(line, "/.keyfold-");
    kf_buffer_release(&now);
}

/* A job with several outputs may have published the lesser ones, each whole. */
static bool is_as_before(const sweep *state, const kf_buffer *now) {
    kf_buffer others = {};
    kf_text rest = kf_buffer_text(now);
    for (kf_text line; kf_text_split(&rest, '\n', &line) && line.size;)
        if (!has_word(line, "out/lesser") || !has_line(&state->after, line))
            kf_buffer_printf(&others, "%.*s\n", (int)line.size, line.data);
    bool is_same = kf_text_equal(kf_buffer_text(&others), kf_buffer_text(&state->before));
    kf_buffer_release(&others);
    return is_same;
}

static void feed_standard_input() {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], readings.data, readings.size), readings.size);
    assert_true(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO && close(ends[0]) == 0 && close(ends[1]) == 0);
}

static aftermath run_with(sweep *state, fault plan, kf_report *report) {
    plan.no_unnamed_files = state->scene->no_unnamed_files;
    feed_standard_input();
    inject_begin(plan);
    if (state->scene->job)
        (void)kf_run(state->scene->job, &state->run.call.settings, report);
    else
        (void)invoke(&state->run, report);
    return inject_end();
}

static bool names_the_cause(const kf_error *error, call_kind kind) {
    const char *cause = kind == DAMAGE ? "damaged" : kind == ALLOCATE ? "memory" : strerror(inject_errno(kind));
    return error->status == KF_FAILED && kind != NO_CALL && kind != START_THREAD && strstr(error->message, cause);
}

/* False once the job makes fewer calls than the fault's number. */
static bool try_fault(sweep *state, fault plan) {
    kf_report report;
    aftermath left = run_with(state, plan, &report);
    kf_buffer now = list_files();
    bool is_sound = report.error.status == KF_OK
                        ? kf_text_equal(kf_buffer_text(&now), kf_buffer_text(&state->after))
                        : left.struck && names_the_cause(&report.error, plan.kind) && is_as_before(state, &now);
    if (!is_sound || left.blocks || left.mapped_bytes || left.descriptors || left.unsynced || left.exposed)
        fail_msg("call %ld of kind %d%s: status %d, '%s'\nleft %ld blocks, %ld mapped bytes and %ld descriptors; "
                 "%ld unsynced, %ld exposed\nfound\n%sand a whole run gives\n%s",
                 plan.number, plan.kind, plan.lasts ? " and all later" : "", report.error.status, report.error.message,
                 left.blocks, left.mapped_bytes, left.descriptors, left.unsynced, left.exposed, now.data,
                 state->after.data);
    if (!kf_text_equal(kf_buffer_text(&now), kf_buffer_text(&state->before)))
        reset_files();
    kf_buffer_release(&now);
    injected[plan.kind] += left.struck;
    return left.struck;
}

static void survives_every_fault(void **argument) {
    sweep state = {*argument};
    kf_report report;
    char line[512];
    (void)snprintf(line, sizeof line, "%s --temp-dir spill --memory 64M", state.scene->line);
    assert_true(invocation_init(&state.run, kf_text_of(line), &report.error));
    state.run.call.settings.threads += !state.run.call.settings.threads;
    assert_int_equal(setenv("KEYFOLD_STRESS", state.scene->stress, 1), 0);
    reset_files();
    state.before = list_files();
    (void)run_with(&state, (fault){}, &report);
    assert_string_equal(report.error.message, "");
    assert_int_equal(report.counters.spills > 0, strcmp(state.scene->stress, "0") != 0);
    state.after = list_files();
    assert_string_not_equal(state.before.data, state.after.data);
    reset_files();

    (void)try_fault(&state, (fault){.stutters = true});
    (void)try_fault(&state, (fault){.inspect = inspect_as_if_killed, .context = &state});
    assert_false(state.saw_torn_state);
    for (call_kind kind = ALLOCATE; kind < CALL_KINDS; kind++)
        for (int lasts = 0; lasts < 2; lasts++)
            for (long number = 1; try_fault(&state, (fault){kind, number, lasts});)
                number++;
    kf_buffer_release(&state.before);
    kf_buffer_release(&state.after);
    invocation_release(&state.run);
}

static bool emit_line(kf_task *task, const kf_reading *reading) {
    kf_key_add_text(task, (kf_text){reading->line.data, 2}, KF_ASCENDING);
    return kf_emit(task, reading->line);
}

static bool keep_greater(kf_task *task, kf_key, kf_text a, kf_text b) {
    return kf_combined(task, memcmp(a.data, b.data, KF_MIN(a.size, b.size)) > 0 ? a : b);
}

static bool print_values(kf_task *task, kf_group *group) {
    bool ok = true;
    for (kf_record record; ok && kf_group_next(group, &record);)
        ok = kf_printf(task, "%.*s\n", (int)record.value.size, record.value.data);
    return ok;
}

static const kf_job OWN_JOB = {.map = emit_line, .combine = keep_greater, .reduce = print_values};

static const scenario SCENARIOS[] = {
    {"top -n 2 --ties --keep road in/plain.csv -o out/link", "0"},
    {"top --per year --one-per day in/plain.csv --parts 3 -o out/parts", "64"},
    {"stats --per 6h --stat count,mean,median in/plain.csv -o out/earlier", "256"},
    {"stats --no-key --stat p85 in/plain.csv -o out/earlier", "128", .no_unnamed_files = true},
    {"stats --per day --every 12h --fill linear --input-tz Europe/Berlin - -o out/new.json.gz", "0"},
    {"stats --session 9h --dedupe last --stat time-weighted in/plain.csv --format table -o out/earlier", "512"},
    {"stats -k @weekday,road --where speed>20 --missing 7 in/packed -o out/new.csv.zst", "0"},
    {"stats --per day in/plain.csv --plot out/lesser.svg -o out/earlier", "0"},
    {"stats --rejects out/lesser.csv --encoding latin1 in/dirty*.csv -o out/earlier", "0"},
    {"sort --order value:desc in/plain.csv --threads 3 -o out/earlier", "256"},
    {"sort in/plain.csv --format jsonl --parts 2 -o out/parts", "0", .no_unnamed_files = true},
    {"inspect in/plain.csv -o out/earlier", "0"},
    {"job in/plain.csv --parts 2 -o out/parts", "128", .job = &OWN_JOB},
};

static void prepare_by(const char *line) {
    invocation run;
    kf_report report;
    assert_true(invocation_init(&run, kf_text_of(line), &report.error));
    assert_int_equal(invoke(&run, &report), KF_OK);
    invocation_release(&run);
}

static int make_home(void **) {
    static const char *const FOLDERS[] = {"in", "in/packed", "out", "spill"};
    assert_true(mkdtemp(home) && chdir(home) == 0);
    for (size_t i = 0; i < KF_COUNT(FOLDERS); i++)
        assert_int_equal(mkdir(FOLDERS[i], 0777), 0);
    kf_buffer_printf(&readings, "road,time,speed\n");
    for (int row = 0; row < ROWS; row++)
        kf_buffer_printf(&readings, "A%d,2016-05-%02d %02d:15:00,%d.5\n", row % 3, 1 + row % 5, row * 7 % 24,
                         row * 37 % 90);
    save("in/plain.csv", kf_buffer_text(&readings));
    save("in/dirty.csv", kf_text_of("Title\n\nk;t;v\nK\xf6ln;03/04/2016;1,234\na;13/04/2016;2,5\nb;1/1/2016;fast\n"));
    prepare_by("sort in/plain.csv -o in/packed/a.csv.gz");
    prepare_by("sort in/plain.csv -o in/packed/b.csv.zst");
    /* A stand-in whose picture is its script: the real one takes a hundred times as long. */
    save("gnuplot", kf_text_of("#!/bin/sh\nexec /bin/cat\n"));
    return chmod("gnuplot", 0700) || setenv("PATH", home, 1);
}

static int remove_home(void **) {
    long total = 0;
    for (call_kind kind = ALLOCATE; kind < CALL_KINDS; kind++)
        total += injected[kind];
    print_message("%ld faults: %ld allocations, %ld opens, %ld looks, %ld reads, %ld writes, %ld syncs, %ld names, "
                  "%ld thread starts, %ld damaged reads\n",
                  total, injected[ALLOCATE], injected[OPEN], injected[LOOK], injected[READ], injected[WRITE],
                  injected[SYNC], injected[NAME], injected[START_THREAD], injected[DAMAGE]);
    kf_buffer_release(&readings);
    walk(home, remove_entry, nullptr);
    return rmdir(home);
}

int main() {
    struct CMUnitTest tests[KF_COUNT(SCENARIOS)];
    for (size_t i = 0; i < KF_COUNT(SCENARIOS); i++)
        tests[i] = (struct CMUnitTest){SCENARIOS[i].line, survives_every_fault, .initial_state = (void *)&SCENARIOS[i]};
    return cmocka_run_group_tests(tests, make_home, remove_home);
}
