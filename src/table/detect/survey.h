/* What one file's start shows: its dialect, its header, where its rows begin, and some of them. */
#ifndef KF_TABLE_DETECT_SURVEY_H
#define KF_TABLE_DETECT_SURVEY_H

#include "table/detect/outline.h"
#include "table/detect/sample.h"

/* Start from {}. One survey serves file after file, and keeps its buffers. */
typedef struct {
    kf_source *source;
    const char *compression;
    kf_sample sample;
    kf_cell_row cells;
    kf_outline outline, rival;
    size_t rows;         /* of the right width, in the outline */
    uint64_t titles;     /* lines above the header, or above the rows */
    size_t descriptions; /* lines of units or the like below the header */
    kf_text header;      /* as it stands; empty if there is none */
    kf_text *names;      /* of each column; null without a header */
    bool names_spans;    /* the header has one name for each span */
    kf_text *examples;   /* the start of each column's first cell that is not missing; empty if there is none */
    bool is_profiled;
    kf_buffer name_store, name_bytes, example_store, example_bytes;
} kf_survey;

/* Also fills in the source. The file is closed again on return. */
bool kf_survey_take(kf_survey *survey, kf_source *source, const kf_access *access, const kf_rules *rules,
                    kf_error *error);
/* The columns, judged more thoroughly than finding the header needs. */
const kf_profile *kf_survey_columns(kf_survey *survey);
/* `5/14/16`: dates that only --time-format can read, since any of the three numbers may be the year. */
bool kf_survey_has_short_years(const kf_survey *survey, size_t column);
void kf_survey_release(kf_survey *survey);

/* In delimiter.c: leaves the best outline of the excerpt in the survey. */
bool kf_survey_choose_delimiter(kf_survey *survey, kf_excerpt excerpt, kf_error *error);

#endif
