/* The plan: how every file of a job will be read. Detection makes it, once; everything else only obeys it, and it
 * does not change afterwards. It is plain data, so that it can be shipped to a cluster.
 *
 * A job asks for *fields*. A field is the same thing in every file, and each file's layout says which of its columns
 * hold it and how it is spelled there. */
#ifndef KF_TABLE_PLAN_H
#define KF_TABLE_PLAN_H

#include "input/source.h"
#include "types/derived.h"
#include "types/timestamp.h"

typedef enum { KF_TEXT, KF_NUMBER, KF_TIME, KF_DERIVED, KF_AS_FOUND } kf_kind;

typedef enum { KF_UNUSED, KF_IF_PRESENT, KF_NEEDED } kf_need;

/* Columns that a job names beyond key, time and value. */
typedef struct {
    const char *option; /* for messages: "--keep" */
    kf_list names;      /* as typed, so one item may hold several, between commas */
    kf_kind kind;       /* KF_AS_FOUND becomes text, number or time, by what the column holds */
    /* For --order: a name may end in :desc, :asc, :num or :text, and `time` and `value` stand for those roles, which
     * are then needed. */
    bool is_order;
} kf_wanted;

enum { KF_MAX_WANTED = 2 };

typedef struct {
    bool lines; /* no detection: every line is a row of one column, and nothing else here applies */
    kf_need key, time, value;
    bool many_values;
    kf_wanted wanted[KF_MAX_WANTED];
    bool whole_rows;       /* all files must have the same columns and dialect */
    bool needs_clock;      /* a period shorter than a day: dates alone are a wrong call */
    bool needs_local_days; /* a period longer than an hour: offsets other than zero need --tz */
} kf_request;

typedef struct {
    kf_kind kind;
    const char *name; /* of its output column: the header's, or `key`, `key1`, `time`, `value`, `column4`, `@hour` */
    kf_derived derived;
    bool is_value;    /* --scale applies */
    const char *unit; /* of a number, in all files; "" if it has none */

    /* For the time of the readings, where the job does not need it: */
    bool shows_totals;       /* a row of totals fares as if it were needed */
    bool has_gaps;           /* the first rows leave it empty at times, so that is no sign of a total */
    bool is_only_checked;    /* it is not used, may be in either date order, and may have no place in some files */
    bool is_only_for_totals; /* it is not even checked in other rows */
} kf_field;

/* Where a field stands in one file. */
typedef struct {
    uint32_t columns[KF_MAX_TIME_COLUMNS]; /* from 0; only a time, or a number and its unit, has several */
    uint32_t count;
    char decimal_mark;
    bool mark_is_proven; /* by the file or an option; if not, a later `1,234` is ambiguous */
    kf_time_style time;
} kf_place;

typedef struct {
    uint32_t start, end; /* bytes of the line, from 0, end excluded */
} kf_cut;

/* Files that are alike share one. */
typedef struct {
    size_t columns;         /* 0 for a file without rows or header */
    const kf_place *places; /* for each field */
    kf_text header;         /* the line as it stands; empty if there is none */
} kf_layout;

typedef struct {
    size_t field; /* text for = and !=, a number for the others, or derived for any */
    enum { KF_EQUAL, KF_UNEQUAL, KF_LESS, KF_AT_MOST, KF_MORE, KF_AT_LEAST } test;
    /* The alternatives: texts for a text field and @file, otherwise numbers. */
    const kf_text *texts;
    const kf_decimal *numbers;
    size_t count;
} kf_filter;

typedef struct {
    size_t field;
    bool descending; /* only in an order */
} kf_use;

typedef struct {
    const kf_use *items;
    size_t count;
} kf_uses;

typedef struct {
    const char *name;
    kf_kind kind;
} kf_heading;

constexpr size_t KF_NO_FIELD = SIZE_MAX;

typedef struct {
    kf_source *sources;
    const kf_layout **layouts; /* for each source */
    size_t source_count;
    const kf_cut *cuts; /* for each column, under --fixed */

    /* A column that is used in two ways, such as a key and a number, is two fields. */
    const kf_field *fields;
    size_t field_count;
    kf_uses keys, values, wanted[KF_MAX_WANTED];
    size_t time;                /* or KF_NO_FIELD */
    bool time_is_needed;        /* by the request, an order, a range or an @ column */
    const kf_heading *headings; /* every column of the first file that has any, under `whole_rows` */

    const kf_filter *filters;
    size_t filter_count;
    bool has_range;
    kf_time from, until; /* from <= t < until; a missing end is -KF_NO_TIME or KF_NO_TIME */

    kf_decimal scale;
    const kf_text *missing_words; /* from --missing */
    size_t missing_word_count;
    const kf_decimal *missing_numbers;
    size_t missing_number_count;
    bool markers_are_numbers; /* --missing '' */

    kf_clock clock;
    const kf_zone *input_zone;
    bool offsets_must_be_zero; /* since days or @ columns are cut without --tz */

    kf_arena arena; /* holds all of the above */
    kf_arena names; /* of the files, if the plan listed them */
} kf_plan;

/* Reads the start of every file, on up to `threads` threads, within `memory`. Notes go to the settings' callback.
 * If no file has a row or header, the roles are those that were named or are needed, under their default names.
 * Release the plan whether this succeeds or not. */
bool kf_plan_init(kf_plan *plan, const kf_request *request, const kf_settings *settings, size_t threads, size_t memory,
                  kf_error *error);

/* How to reach files that are not on this machine. Each may be opened more than once, and from several threads at
 * once; the planner closes it, often before its end. */
typedef struct {
    bool (*open)(void *context, const kf_path *path, kf_file *file, kf_error *error);
    void *context;
} kf_opener;

/* The same for files that are already listed; their names must outlive the plan. `opener` may be null. With one, no
 * source keeps a stream, and `is_plain` holds for a KF_REGULAR path with a size whose bytes are its text. */
bool kf_plan_init_paths(kf_plan *plan, const kf_request *request, const kf_settings *settings, const kf_path *paths,
                        size_t path_count, const kf_opener *opener, size_t threads, size_t memory, kf_error *error);
/* Also frees the streams that the sources still hold. */
void kf_plan_release(kf_plan *plan);

/* For a path that is to be written, which may be null. */
bool kf_check_not_an_input(const kf_plan *plan, const char *path, kf_error *error);

#endif
