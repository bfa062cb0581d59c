/* Many threads on tiny buffers, several jobs at once, and runs that stop half way. `make test-threads` runs this
 * under ThreadSanitizer. */
#include "base/threads.h"
#include "invoke.h"
#include "support.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ROWS = 600, THREADS = 8 };

static const char *const COMMANDS[] = {
    "stats --per 6h --stat count,mean,median --skip-bad",
    "stats --per day --every 6h --fill linear --tz Europe/Berlin --input-tz UTC --skip-bad --format json",
    "stats --session 5h --dedupe last --stat time-weighted,p85 --skip-bad",
    "top --per week --one-per day -n 3 --ties --rejects /dev/null",
    "sort --order value:desc --skip-bad --encoding latin1",
    "stats --per day", /* stops at the first bad row */
};

enum { COMMAND_COUNT = KF_COUNT(COMMANDS) };

static memory_file inputs[2];

typedef struct {
    invocation run;
    const kf_job *job; /* in place of the command */
    kf_report report;
    kf_buffer output;
} trial;

static void trial_init(trial *each, const char *line, size_t threads) {
    static const char *const PATHS[] = {inputs[0].path, inputs[1].path};
    *each = (trial){};
    assert_true(invocation_init(&each->run, kf_text_of(line), &each->report.error));
    each->run.call.settings.input.paths = (kf_list){PATHS, KF_COUNT(PATHS)};
    each->run.call.settings.threads = threads;
    each->run.call.settings.memory = 256 << 20;
}

static void trial_release(trial *each) {
    invocation_release(&each->run);
    kf_buffer_release(&each->output);
}

/* cmocka's checks are for the main thread only. */
static void run_trial(void *trials, size_t index) {
    trial *each = (trial *)trials + index;
    memory_file output;
    if (!memory_file_init(&output, (kf_text){}))
        abort();
    each->run.call.settings.output.path = output.path;
    (void)(each->job ? kf_run(each->job, &each->run.call.settings, &each->report) : invoke(&each->run, &each->report));
    each->run.call.settings.output.path = nullptr;
    if (!memory_file_take(&output, &each->output))
        abort();
}

static void jobs_at_once_on_many_threads_give_what_one_thread_does(void **) {
    static trial alone[COMMAND_COUNT], together[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        trial_init(&alone[i], COMMANDS[i], 1);
        trial_init(&together[i], COMMANDS[i], THREADS);
        run_trial(alone, i);
    }
    kf_threads_run(COMMAND_COUNT, run_trial, together);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        assert_int_equal(alone[i].report.error.status, i + 1 < COMMAND_COUNT ? KF_OK : KF_FAILED);
        assert_int_equal(together[i].report.counters.threads, THREADS);
        assert_string_equal(together[i].report.error.message, alone[i].report.error.message);
        assert_string_equal(together[i].output.data, alone[i].output.data);
        trial_release(&alone[i]);
        trial_release(&together[i]);
    }
}

typedef struct {
    kf_phase phase;
    int calls_left; /* not atomic, since the library promises one caller at a time */
} countdown;

static bool count_down(void *observer, kf_progress progress) {
    countdown *left = observer;
    return progress.phase != left->phase || --left->calls_left != 0;
}

static void one_refusal_cancels_a_run_in_any_phase(void **) {
    static const countdown MOMENTS[] = {
        {KF_PHASE_MAP, 1}, {KF_PHASE_MAP, 40}, {KF_PHASE_REDUCE, 1}, {KF_PHASE_REDUCE, 2}, {KF_PHASE_COMMIT, 1}};
    for (size_t i = 0; i < KF_COUNT(MOMENTS); i++) {
        trial each;
        countdown left = MOMENTS[i];
        trial_init(&each, COMMANDS[i], THREADS);
        each.run.call.settings.watch = count_down;
        each.run.call.settings.observer = &left;
        run_trial(&each, 0);
        assert_int_equal(each.report.error.status, KF_CANCELLED);
        trial_release(&each);
    }
}

typedef enum { SETUP, MAP, COMBINE, CLEANUP, REDUCE, CALLBACKS } callback;

typedef struct {
    callback failing;
    atomic_int calls_left, open_workers;
} sabotage;

static bool survives(kf_task *task, callback here) {
    sabotage *plot = kf_task_context(task);
    return here != plot->failing || --plot->calls_left != 0 || kf_task_fail(task, "callback %d gave up", here);
}

static bool set_up(kf_task *task) {
    bool ok = survives(task, SETUP);
    ((sabotage *)kf_task_context(task))->open_workers += ok;
    return ok;
}

static bool clean_up(kf_task *task) {
    ((sabotage *)kf_task_context(task))->open_workers--;
    return survives(task, CLEANUP);
}

static bool map(kf_task *task, const kf_reading *reading) {
    kf_key_add_text(task, (kf_text){reading->line.data, 13}, KF_ASCENDING);
    return survives(task, MAP) && kf_emit(task, reading->line);
}

static bool combine(kf_task *task, kf_key, kf_text a, kf_text) {
    return survives(task, COMBINE) && kf_combined(task, a);
}

static bool reduce(kf_task *task, kf_group *group) {
    kf_record record;
    return survives(task, REDUCE) && kf_group_next(group, &record) && kf_write(task, record.value);
}

static void a_callback_that_fails_stops_the_run_with_its_words(void **) {
    for (callback failing = SETUP; failing < CALLBACKS; failing++) {
        for (int call = 1; call <= (failing == SETUP || failing == CLEANUP ? THREADS : 50); call *= 7) {
            sabotage plot = {failing, call};
            const kf_job job = {.setup = set_up,
                                .map = map,
                                .combine = combine,
                                .cleanup = clean_up,
                                .reduce = reduce,
                                .context = &plot};
            trial each;
            trial_init(&each, "job", THREADS);
            each.job = &job;
            run_trial(&each, 0);
            char words[32];
            (void)snprintf(words, sizeof words, "callback %d gave up", failing);
            assert_int_equal(each.report.error.status, KF_FAILED);
            assert_non_null(strstr(each.report.error.message, words));
            assert_int_equal(plot.open_workers, 0);
            trial_release(&each);
        }
    }
}

static int make_inputs(void **) {
    for (size_t i = 0; i < KF_COUNT(inputs); i++) {
        kf_buffer text = {};
        for (int row = 0; row < ROWS; row++)
            kf_buffer_printf(&text, "A%d,2016-05-%02d %02d:15:00,%d%s\n", (int)random_between(0, 4),
                             (int)random_between(1, 28), (int)random_between(0, 23), (int)random_between(0, 90),
                             row % 150 == 149 ? "-1" : ".5");
        assert_true(memory_file_init(&inputs[i], kf_buffer_text(&text)));
        kf_buffer_release(&text);
    }
    return setenv("KEYFOLD_STRESS", "200", 1);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_at_once_on_many_threads_give_what_one_thread_does),
        cmocka_unit_test(one_refusal_cancels_a_run_in_any_phase),
        cmocka_unit_test(a_callback_that_fails_stops_the_run_with_its_words),
    };
    return cmocka_run_group_tests(tests, make_inputs, nullptr);
}
