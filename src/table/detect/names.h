/* Columns as the user names them: by header name, or by number from 1. */
#ifndef KF_TABLE_DETECT_NAMES_H
#define KF_TABLE_DETECT_NAMES_H

#include "table/detect/survey.h"

typedef struct {
    kf_text *items;
    size_t count;
} kf_names;

/* Whether the header has it, in any letter case. */
bool kf_survey_has_name(const kf_survey *survey, kf_text name);
bool kf_survey_names_one(const kf_survey *survey, kf_text name);
/* `@hour`, unless the header has such a name, as keyfold's own output may. */
bool kf_survey_is_derived(const kf_survey *survey, kf_text name);
/* Takes `:desc`, `:asc`, `:num` or `:text` off a name, and returns the word, or null. */
const char *kf_survey_take_suffix(const kf_survey *survey, kf_text *name);
/* Cuts an option's arguments at their commas, but not a header name that holds one. The names view the arguments. */
bool kf_survey_split_names(const kf_survey *survey, kf_list arguments, kf_arena *arena, kf_names *names,
                           kf_error *error);

/* Where a field of this kind stands, given its names. A file without columns gives a place without any. */
bool kf_survey_place(kf_survey *survey, kf_names names, kf_kind kind, const char *option, kf_place *place,
                     kf_error *error);
/* Sets the hint to `lead` and a list of the columns. Returns false. */
bool kf_survey_hint_columns(const kf_survey *survey, const char *lead, kf_error *error);

#endif
