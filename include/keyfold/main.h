/* libkeyfold-main: makes a job a program, with the standard options, help, messages, progress and --engine.
 *
 * Call one of the two functions once, from main, and return its result: 0 for success, 2 for a wrong call and 1 for
 * anything else. Unlike libkeyfold, they print and handle signals. */
#ifndef KEYFOLD_MAIN_H
#define KEYFOLD_MAIN_H

#include <keyfold/keyfold.h>

/* `summary` is one line for --help. */
KF_API int kf_main(const kf_job *job, const char *summary, int argc, char **argv);

/* The rest serves programs with subcommands, such as keyfold itself. */

/* The sets of options that a command may take. */
enum {
    KF_OPTIONS_READING = 1,  /* which columns and rows, and how to read them */
    KF_OPTIONS_RUNNING = 2,  /* parts, threads, memory, counters and engines */
    KF_OPTIONS_GROUPING = 4, /* periods, and the formats of a result with columns */
    KF_OPTIONS_TOP = 8,
    KF_OPTIONS_STATS = 16,
    KF_OPTIONS_SORT = 32,
};

/* What the options said, besides the settings. The `grouping` of the last three is left zero. */
typedef struct {
    kf_grouping grouping;
    kf_top_options top;
    kf_stats_options stats;
    kf_sort_options sort;
} kf_command_options;

typedef struct {
    const char *name;
    const char *summary; /* one line */
    const char *example; /* commands and their output, which open the help; may be null */
    const char *details; /* a paragraph; may be null */
    unsigned options;
    kf_status (*run)(const kf_command_options *options, const kf_settings *settings, kf_report *report);
} kf_command;

typedef struct {
    const char *name, *summary, *details;
    const kf_command *const *commands; /* ends with null */
} kf_program;

KF_API int kf_main_commands(const kf_program *program, int argc, char **argv);

#endif
