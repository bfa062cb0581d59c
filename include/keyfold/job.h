/* MapReduce with secondary sort. Fill in a kf_job and call kf_run.
 *
 * Threads: callbacks run on several threads at once, each with its own kf_task; `context` is shared by all of them.
 * Any number of jobs may run at once in a process.
 * Lifetimes: whatever a callback is handed belongs to the library and lasts until the callback returns. Whatever it
 * hands over is copied.
 * Failure: a callback that returns false stops the job. A kf_* call that returns false has already recorded why. */
#ifndef KEYFOLD_JOB_H
#define KEYFOLD_JOB_H

#include <keyfold/settings.h>

typedef struct kf_task kf_task;
typedef struct kf_group kf_group;

/* A composite key, or what is left of one: each kf_key_next_* call takes a field off its front. */
typedef struct {
    const unsigned char *at, *end;
} kf_key;

typedef struct {
    kf_key key;
    kf_text value;
} kf_record;

/* One row of the input. Only the parts that the job's `reads` names are set. */
typedef struct {
    kf_text line; /* always set; without its line end */
    const kf_text *keys;
    size_t key_count;
    kf_time time;
    kf_decimal value;
} kf_reading;

enum { KF_READ_KEY = 1, KF_READ_TIME = 2, KF_READ_VALUE = 4 };

typedef struct {
    /* 0 maps every line as it stands. Otherwise the input is read as the commands read it, and rows that lack one of
     * these parts are counted as missing and left out. */
    unsigned reads;
    bool (*map)(kf_task *task, const kf_reading *reading);

    /* Called before and after the rows of each mapping worker, which may be none. Both may emit. `cleanup` runs even
     * if the job has failed, provided that `setup` succeeded. `combine` may still run after it. */
    bool (*setup)(kf_task *task);
    bool (*cleanup)(kf_task *task);

    /* Which of `parts` parts takes this key. Default: a hash of the group's fields. */
    int64_t (*partition)(void *context, kf_key key, int64_t parts);
    /* The order within a part; by default, field by field. Keys that it finds equal still go field by field, and
     * records with the very same key in input order. */
    int (*compare)(void *context, kf_key a, kf_key b);
    /* Must hold only for keys that are neighbours in that order. Default: the fields before the mark are equal. */
    bool (*same_group)(void *context, kf_key a, kf_key b);

    /* Folds two values of one key into one, given to kf_combined. It runs any number of times, in any order, and
     * `reduce` then sees each key once. */
    bool (*combine)(kf_task *task, kf_key key, kf_text a, kf_text b);
    /* Called once for each group. Default: write each value as a line. */
    bool (*reduce)(kf_task *task, kf_group *group);

    size_t parts; /* the default, when the output has a path */
    void *context;
} kf_job;

KF_API kf_status kf_run(const kf_job *job, const kf_settings *settings, kf_report *report);

/* In any callback that has a task. */

KF_API void *kf_task_context(const kf_task *task);
/* A pointer for the job's own use, private to this worker and null at first. */
KF_API void **kf_task_state(kf_task *task);
/* Records why the job stops, and returns false. In `map`, the file and line are added. */
[[gnu::format(printf, 2, 3)]] KF_API bool kf_task_fail(kf_task *task, const char *format, ...);

/* In setup, map and cleanup: add the key's fields, then emit. */

typedef enum { KF_ASCENDING, KF_DESCENDING } kf_direction;

KF_API void kf_key_add_integer(kf_task *task, int64_t value, kf_direction direction);
KF_API void kf_key_add_decimal(kf_task *task, kf_decimal value, kf_direction direction);
KF_API void kf_key_add_time(kf_task *task, kf_time value, kf_direction direction);
/* Ordered like the commands' keys: all-digit texts first, by number, then the rest by bytes. */
KF_API void kf_key_add_text(kf_task *task, kf_text value, kf_direction direction);
/* The fields so far are the group's; those that follow order it. Without a mark, all of them are the group's. */
KF_API void kf_key_mark_group(kf_task *task);
KF_API bool kf_emit(kf_task *task, kf_text value);

/* Reading a key back. Asking for a field that is not the next one gives zero and empties the key. */

KF_API int64_t kf_key_next_integer(kf_key *key);
KF_API kf_decimal kf_key_next_decimal(kf_key *key);
KF_API kf_time kf_key_next_time(kf_key *key);
/* Copies up to `size` bytes, without a NUL, and returns the whole text's length. */
KF_API size_t kf_key_next_text(kf_key *key, char *out, size_t size);

/* In combine. */

KF_API bool kf_combined(kf_task *task, kf_text value);

/* In reduce. */

/* The group's next record, valid until the next call; false after its last. Records left unread are skipped. */
KF_API bool kf_group_next(kf_group *group, kf_record *record);
KF_API bool kf_write(kf_task *task, kf_text bytes);
[[gnu::format(printf, 2, 3)]] KF_API bool kf_printf(kf_task *task, const char *format, ...);

#endif
