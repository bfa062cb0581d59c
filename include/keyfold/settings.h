/* What every job takes: its input, its output and its share of the machine.
 *
 * A zeroed struct means the defaults. A field with the name of a command-line option takes the same text as that
 * option. The caller owns all of it and keeps it unchanged until the run returns. */
#ifndef KEYFOLD_SETTINGS_H
#define KEYFOLD_SETTINGS_H

#include <keyfold/values.h>

/* An option's arguments, one for each time that it was given. */
typedef struct {
    const char *const *items;
    size_t count;
} kf_list;

typedef struct {
    kf_list paths; /* files, folders, globs, or "-" */

    kf_list key, time, value;
    bool no_key;
    kf_list where, missing;
    const char *from, *to, *scale;
    const char *tz, *input_tz;

    bool header, no_header;
    size_t skip;
    const char *delimiter, *fixed, *encoding;
    const char *time_format, *date_order, *decimal_mark;

    bool skip_bad;
    const char *rejects;
} kf_input;

typedef struct {
    const char *path; /* Null or "-" is standard output; a folder to make if `parts` is set */
    size_t parts;
    const char *format;
    bool no_header;
    const char *plot;
} kf_output;

typedef enum { KF_PHASE_PLAN, KF_PHASE_MAP, KF_PHASE_REDUCE, KF_PHASE_COMMIT, KF_PHASES } kf_phase;

typedef struct {
    kf_phase phase;
    uint64_t done, total; /* in bytes; total is 0 if it is not known */
} kf_progress;

typedef struct {
    kf_input input;
    kf_output output;

    size_t threads;
    size_t memory; /* bytes for the whole process, at least 32 MiB */
    const char *temp_dir;

    /* Each is optional, and is called by one thread at a time. */
    void (*note)(void *observer, const char *message);
    bool (*watch)(void *observer, kf_progress progress); /* called often; false cancels the run */
    void *observer;

    const struct kf_role *role; /* set by libkeyfold-main to run one share of a job on a cluster */
} kf_settings;

typedef struct {
    uint64_t files, bytes;
    uint64_t lines; /* the sum of the next five */
    uint64_t used, filtered, missing, bad;
    uint64_t not_rows; /* titles, headers, blank lines, and the further lines of a quoted field */
    uint64_t missing_values, duplicates;
    uint64_t records, runs, spills, spilled_bytes, merge_passes;
    uint64_t groups, output_rows;
    uint64_t threads;
    double seconds[KF_PHASES];
    double busy_seconds[KF_PHASES]; /* processor time, summed over the threads */
} kf_counters;

typedef struct {
    kf_error error;
    kf_counters counters;
} kf_report;

/* The kernel set that a run would use, or null if KEYFOLD_CPU names one that this processor lacks. */
KF_API const char *kf_kernel_name();

#endif
