/* From argv to one call of one command. */
#include "base/file.h"
#include "base/near_miss.h"
#include "main/arguments.h"
#include "main/describe.h"
#include "main/run.h"
#include "main/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const kf_command *command;
    const kf_job *job; /* runs in place of the command's function */
    char invocation[256];
    kf_call call;
    kf_arena arena;
    kf_error error;
} process;

/* Were one of them closed, the next file to be opened would take its place, and be read or written by mistake. */
static void hold_standard_descriptors() {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && errno == EBADF)
            (void)open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static bool begin(process *p, int argc, char **argv) {
    hold_standard_descriptors();
    kf_signals_ignore_write_faults();
    (void)snprintf(p->invocation, sizeof p->invocation, "%s", p->name);
    return kf_cluster_init(&p->call.cluster, argc, argv, &p->error);
}

static int end(process *p, int status) {
    kf_cluster_release(&p->call.cluster);
    kf_arena_release(&p->arena);
    return status;
}

static int refuse(process *p) {
    if (p->error.status == KF_WRONG_CALL && !p->error.hint[0])
        kf_error_hint(&p->error, "see %s --help", p->invocation);
    return kf_print_error(p->name, &p->error);
}

/* Releases the text. */
static int print(process *p, kf_buffer *text) {
    kf_file out = kf_file_borrow(STDOUT_FILENO, "standard output");
    bool ok = kf_buffer_check(text, &p->error) && kf_file_write(&out, text->data, text->size, &p->error);
    kf_buffer_release(text);
    return ok || p->error.status == KF_CLOSED ? 0 : refuse(p);
}

static int print_version(process *p) {
    const char *kernels = kf_kernel_name();
    if (!kernels)
        return kf_wrong_call(&p->error, "KEYFOLD_CPU names no kernel set that this processor can run"), refuse(p);
    kf_buffer text = {};
    kf_buffer_printf(&text, "keyfold " KF_VERSION "\nkernels: %s\n", kernels);
    return print(p, &text);
}

static int print_command_help(process *p) {
    kf_buffer text = {};
    kf_describe_command(&text, p->invocation, p->command);
    return print(p, &text);
}

static kf_status run_job(const void *context, const kf_settings *settings, kf_report *report) {
    const process *p = context;
    return p->job ? kf_run(p->job, settings, report) : p->command->run(&p->call.options, settings, report);
}

static bool settle_input(kf_list *paths, kf_error *error) {
    static const char *const STANDARD_INPUT[] = {"-"};
    if (paths->count)
        return true;
    *paths = (kf_list){STANDARD_INPUT, 1};
    return !isatty(STDIN_FILENO) || kf_wrong_call(error, "no input: name a file, or pipe one in");
}

static int run_command(process *p, int argc, char **argv) {
    kf_call *call = &p->call;
    if (!kf_arguments_parse(call, p->command->options, argc, argv, &p->arena, &p->error))
        return refuse(p);
    if (call->help)
        return print_command_help(p);
    if (call->version)
        return print_version(p);
    if (!settle_input(&call->settings.input.paths, &p->error))
        return refuse(p);
    return kf_call_run(call, (kf_runnable){run_job, p}, p->name);
}

int kf_main(const kf_job *job, const char *summary, int argc, char **argv) {
    kf_command command = {.summary = summary, .options = KF_OPTIONS_RUNNING | (job->reads ? KF_OPTIONS_READING : 0)};
    process p = {program_invocation_short_name, &command, job};
    return end(&p, begin(&p, argc, argv) ? run_command(&p, p.call.cluster.argc, p.call.cluster.argv) : refuse(&p));
}

static bool choose_command(process *p, const kf_program *program, const char *word) {
    kf_near_miss meant = {kf_text_of(word)};
    for (const kf_command *const *command = program->commands; *command; command++) {
        if (strcmp(word, (*command)->name) == 0) {
            p->command = *command;
            (void)snprintf(p->invocation, sizeof p->invocation, "%s %s", p->name, word);
            return true;
        }
        kf_near_miss_offer(&meant, (*command)->name);
    }
    if (word[0] == '-')
        return kf_wrong_call(&p->error, "a command must come before %s", KF_SHOW_STRING(word));
    return kf_wrong_call(&p->error, "there is no command '%s'", KF_SHOW_STRING(word)) ||
           (meant.best && kf_hint(&p->error, "did you mean %s?", meant.best));
}

static int generate(process *p, const kf_program *program, const char *what) {
    static const struct {
        const char *name;
        void (*describe)(kf_buffer *, const kf_program *);
    } KINDS[] = {{"man", kf_describe_as_man_page},
                 {"bash", kf_describe_for_bash},
                 {"zsh", kf_describe_for_zsh},
                 {"fish", kf_describe_for_fish}};
    for (size_t i = 0; what && i < KF_COUNT(KINDS); i++) {
        if (strcmp(what, KINDS[i].name) == 0) {
            kf_buffer text = {};
            KINDS[i].describe(&text, program);
            return print(p, &text);
        }
    }
    return kf_wrong_call(&p->error, "--generate takes man, bash, zsh or fish"), refuse(p);
}

/* Without any argument the help is an answer to a wrong call. */
static int print_program_help(process *p, const kf_program *program, bool was_asked) {
    kf_buffer text = {};
    kf_describe_program(&text, program);
    if (was_asked)
        return print(p, &text);
    (void)fwrite(kf_buffer_text(&text).data, 1, text.size, stderr);
    kf_buffer_release(&text);
    return 2;
}

static int dispatch(process *p, const kf_program *program, int argc, char **argv) {
    if (argc < 2)
        return print_program_help(p, program, false);
    const char *word = argv[1], *next = argc > 2 ? argv[2] : nullptr;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        if (!next)
            return print_program_help(p, program, true);
        return choose_command(p, program, next) ? print_command_help(p) : refuse(p);
    }
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)
        return print_version(p);
    if (strcmp(word, "--generate") == 0)
        return generate(p, program, next);
    return choose_command(p, program, word) ? run_command(p, argc - 1, argv + 1) : refuse(p);
}

int kf_main_commands(const kf_program *program, int argc, char **argv) {
    process p = {program->name};
    bool ok = begin(&p, argc, argv);
    return end(&p, ok ? dispatch(&p, program, p.call.cluster.argc, p.call.cluster.argv) : refuse(&p));
}
