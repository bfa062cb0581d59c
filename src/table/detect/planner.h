/* Detection, from paths to a plan, in five steps:
 *
 *   1. The first file with rows is surveyed. It is the *model*.
 *   2. fields.c and filters.c decide from it what the fields are, and how to find each in any file.
 *   3. findings.c surveys every file, in parallel, and places the fields. Files that are alike share a *finding*.
 *   4. settle.c pools the findings of files with the same header, and reads ahead where they leave a question open.
 *   5. units.c and clock.c decide what holds for all files.
 *
 * Nothing depends on which thread did what. */
#ifndef KF_TABLE_DETECT_PLANNER_H
#define KF_TABLE_DETECT_PLANNER_H

#include "base/threads.h"
#include "table/detect/evidence.h"
#include "table/detect/roles.h"

/* How to find a field in a file. */
typedef struct {
    const char *option;
    kf_names names;       /* for an inferred field, the model's header names, if it has them */
    kf_reading_role role; /* that it was inferred for, or KF_READING_ROLES */
    kf_place place;       /* in the model */
} kf_binding;

constexpr size_t KF_NO_SOURCE = SIZE_MAX;

/* Files with the same dialect, width and header. */
typedef struct {
    size_t first, last; /* sources */
    bool is_listed;
} kf_pool;

typedef struct {
    kf_verdict verdict;
    const char *unit;
    uint64_t numbers, with_unit; /* summed over its files */
} kf_column_spelling;

typedef struct {
    kf_layout layout;
    kf_place *places;
    kf_column_spelling *spellings; /* for each field */
    kf_pool *pool;
    uint8_t mark_elsewhere; /* what the other columns show, if a field's own marks prove nothing */
    bool has_more;          /* rows than were sampled */
} kf_finding;

typedef struct {
    kf_finding *finding;
    size_t next_in_pool; /* or KF_NO_SOURCE */
    uint64_t titles;
    size_t descriptions;
} kf_file_facts;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    kf_plan *plan;
    const kf_request *request;
    const kf_settings *settings;
    kf_access access; /* its opener */
    size_t threads, memory;

    kf_rules rules;
    kf_survey model;
    kf_names named[KF_READING_ROLES];
    kf_roles inferred;
    bool is_used[KF_READING_ROLES];

    kf_field *fields; /* the plan's */
    kf_binding *bindings;
    kf_buffer field_store, binding_store;

    kf_file_facts *files; /* for each source */
    kf_arena arena;       /* for what the plan does not keep */
} kf_planner;

/* Release the planner, before the plan, whether this succeeds or not. */
bool kf_planner_run(kf_planner *planner, const kf_path *paths, size_t path_count, kf_error *error);
void kf_planner_release(kf_planner *planner);

/* fields.c */
bool kf_planner_choose_fields(kf_planner *planner, kf_error *error);
/* The field for a column that an option names, new or not. */
bool kf_planner_use_column(kf_planner *planner, kf_text *name, kf_kind kind, const char *option, size_t *field,
                           kf_error *error);
/* filters.c */
bool kf_planner_parse_filters(kf_planner *planner, kf_error *error);
/* findings.c */
bool kf_planner_survey_all(kf_planner *planner, kf_error *error);
/* settle.c */
bool kf_planner_settle(kf_planner *planner, kf_error *error);
/* units.c and clock.c: what holds for all files, once each is settled. */
bool kf_planner_set_units(kf_planner *planner, kf_error *error);
bool kf_planner_set_clock(kf_planner *planner, kf_error *error);

/* lookahead.c: reads on through a source, adding to the evidence for each field, until `is_enough` or the budget of
 * bytes is spent. A glance is for a decimal comma that nothing has hinted at yet, so it spends little time. */
typedef struct {
    kf_evidence *evidence;
    bool (*is_enough)(void *context);
    void *context;
    bool is_glance;
    size_t budget;
} kf_search;

bool kf_planner_look_ahead(kf_planner *planner, size_t source, kf_search *search, kf_error *error);

/* suggest.c: a time and a value to propose, for those that the plan lacks. */
typedef struct {
    kf_place time, value;
} kf_suggestion;

kf_suggestion kf_planner_suggest(kf_planner *planner);

/* notes.c */
bool kf_planner_give_notes(const kf_planner *planner, kf_error *error);
/* `key: column 1; time: column 2 + 3; value: column 4`, or with header names, for the roles in use. */
void kf_planner_describe_roles(const kf_planner *planner, kf_buffer *out);

#endif
