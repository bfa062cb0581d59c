#include "table/detect/names.h"

#include "base/limits.h"

#include <stdio.h>
#include <utf8proc.h>

typedef struct {
    size_t count, first, second;
} matches;

/* Steps over one character. A byte that is not UTF-8 stands for itself. */
static int32_t take_lowered(kf_text *text) {
    utf8proc_int32_t character;
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text->data, (utf8proc_ssize_t)text->size, &character);
    character = size > 0 ? utf8proc_tolower(character) : -(unsigned char)text->data[0];
    *text = kf_text_between(text->data + KF_MAX(size, 1), text->data + text->size);
    return character;
}

static bool equal_in_any_case(kf_text a, kf_text b) {
    while (a.size && b.size)
        if (take_lowered(&a) != take_lowered(&b))
            return false;
    return a.size == b.size;
}

static matches find_matches(const kf_survey *survey, kf_text name, bool (*equal)(kf_text, kf_text)) {
    matches found = {};
    for (size_t i = 0; survey->names && name.size && i < survey->outline.width; i++)
        if (equal(survey->names[i], name) && found.count++ < 2)
            *(found.count == 1 ? &found.first : &found.second) = i;
    return found;
}

static matches match_name(const kf_survey *survey, kf_text name) {
    matches exact = find_matches(survey, name, kf_text_equal);
    return exact.count ? exact : find_matches(survey, name, equal_in_any_case);
}

bool kf_survey_has_name(const kf_survey *survey, kf_text name) {
    return match_name(survey, name).count > 0;
}

bool kf_survey_names_one(const kf_survey *survey, kf_text name) {
    return match_name(survey, name).count == 1;
}

bool kf_survey_is_derived(const kf_survey *survey, kf_text name) {
    return name.size && name.data[0] == '@' && !kf_survey_has_name(survey, name);
}

const char *kf_survey_take_suffix(const kf_survey *survey, kf_text *name) {
    static const char *const suffixes[] = {"desc", "asc", "num", "text"};
    const char *colon = memrchr(name->data, ':', name->size);
    for (size_t i = 0; colon && i < KF_COUNT(suffixes); i++)
        if (kf_text_is(kf_text_between(colon + 1, name->data + name->size), suffixes[i]) &&
            !kf_survey_has_name(survey, *name)) {
            *name = kf_text_trim(kf_text_between(name->data, colon));
            return suffixes[i];
        }
    return nullptr;
}

/* The longest header name that the list starts with, or else what stands before its first comma. */
static kf_text take_name(const kf_survey *survey, kf_text *rest) {
    const char *end = rest->data + rest->size, *cut = end;
    for (const char *comma; (comma = memrchr(rest->data, ',', (size_t)(cut - rest->data))); cut = comma) {
        kf_text bare = kf_text_trim(kf_text_between(rest->data, cut));
        while (kf_survey_take_suffix(survey, &bare))
            continue;
        if (kf_survey_has_name(survey, bare))
            break;
    }
    kf_text name = kf_text_trim(kf_text_between(rest->data, cut));
    *rest = cut < end ? kf_text_between(cut + 1, end) : (kf_text){};
    return name;
}

bool kf_survey_split_names(const kf_survey *survey, kf_list arguments, kf_arena *arena, kf_names *names,
                           kf_error *error) {
    size_t most = arguments.count;
    for (size_t i = 0; i < arguments.count; i++)
        most += kf_count_bytes(kf_text_of(arguments.items[i]), ',');
    if (most > 4 * (size_t)KF_MAX_FIELDS)
        return kf_wrong_call(error, "a job can use at most %d columns", KF_MAX_FIELDS);
    *names = (kf_names){KF_ARENA_NEW(arena, kf_text, most, error), 0};
    for (size_t i = 0; names->items && i < arguments.count; i++)
        for (kf_text rest = kf_text_of(arguments.items[i]); rest.data;)
            names->items[names->count++] = take_name(survey, &rest);
    return names->items != nullptr;
}

bool kf_survey_hint_columns(const kf_survey *survey, const char *lead, kf_error *error) {
    enum { ROOM = 700, LONGEST_EXAMPLE = 24 };
    char list[sizeof error->hint] = "";
    size_t size = 0, column = 0;
    for (; column < survey->outline.width && size < ROOM; column++) {
        const char *comma = column ? ", " : "";
        kf_text example = survey->examples[column];
        if (survey->names && survey->names[column].size)
            size += (size_t)snprintf(list + size, sizeof list - size, "%s%s", comma, KF_SHOW(survey->names[column]));
        else if (example.size && example.size <= LONGEST_EXAMPLE)
            size +=
                (size_t)snprintf(list + size, sizeof list - size, "%s%zu (%s)", comma, column + 1, KF_SHOW(example));
        else
            size += (size_t)snprintf(list + size, sizeof list - size, "%s%zu", comma, column + 1);
    }
    return kf_hint(error, "%sthe columns are %s%s", lead, list,
                   column < survey->outline.width ? " and more, which `keyfold inspect` lists" : "");
}

/* A few edits away, or the only one that starts with what was typed. */
static const kf_text *find_near_miss(const kf_survey *survey, kf_text name) {
    const kf_text *nearest = nullptr, *longer = nullptr;
    size_t least = (name.size + 3) / 4, longer_count = 0;
    for (const kf_text *other = survey->names; other < survey->names + survey->outline.width; other++) {
        size_t distance = kf_text_distance(name, *other);
        if (distance <= least - (nearest != nullptr) && distance < KF_MIN(name.size, other->size))
            nearest = other, least = distance;
        if (name.size && other->size > name.size && equal_in_any_case((kf_text){other->data, name.size}, name))
            longer = other, longer_count++;
    }
    return longer_count == 1 && (!nearest || least > 1) ? longer : nearest;
}

static bool explain_unknown(const kf_survey *survey, kf_text name, kf_error *error) {
    if (!survey->names)
        return kf_survey_hint_columns(survey, "no header was found, so give a number or add --header; ", error);
    if (!kf_text_is_utf8(survey->header))
        return kf_survey_hint_columns(survey, "the header is not UTF-8, so it may need --encoding; ", error);
    char lead[sizeof(kf_shown) + 32] = "";
    const kf_text *near_miss = find_near_miss(survey, name);
    if (near_miss)
        (void)snprintf(lead, sizeof lead, "did you mean '%s'? ", KF_SHOW(*near_miss));
    return kf_survey_hint_columns(survey, lead, error);
}

static bool find_column(const kf_survey *survey, kf_text name, const char *option, uint32_t *column, kf_error *error) {
    matches found = match_name(survey, name);
    uint64_t number = 0;
    if (found.count == 1 || (!found.count && kf_text_to_count(name, survey->outline.width, &number) && number)) {
        *column = (uint32_t)(found.count ? found.first : number - 1);
        return true;
    }
    const char *file = kf_source_name(survey->source);
    if (found.count)
        return kf_wrong_call(error, "%s: the header of %s has '%s' twice, as columns %zu and %zu", option,
                             KF_SHOW_STRING(file), KF_SHOW(name), found.first + 1, found.second + 1) ||
               kf_hint(error, "give the column's number instead");
    return kf_wrong_call(error, "%s: %s has no column '%s'", option, KF_SHOW_STRING(file), KF_SHOW(name)) ||
           explain_unknown(survey, name, error);
}

/* A number brings its unit along, and a name all the columns that it stands above. */
static uint32_t count_columns(kf_survey *survey, uint32_t column, kf_kind kind, bool is_by_name) {
    if (survey->outline.dialect.delimiter != ' ')
        return 1;
    const kf_profile *found = &kf_survey_columns(survey)[column];
    bool is_spanned = kind == KF_NUMBER
                          ? found->kind == KF_LOOKS_NUMBER && (!survey->names || survey->names_spans)
                          : kind == KF_TIME && found->kind == KF_LOOKS_DATE && is_by_name && survey->names_spans;
    return is_spanned && found->span ? found->span : 1;
}

bool kf_survey_place(kf_survey *survey, kf_names names, kf_kind kind, const char *option, kf_place *place,
                     kf_error *error) {
    memset(place, 0, sizeof *place);
    for (size_t i = 0; i < names.count && survey->outline.width; i++) {
        uint32_t column = 0;
        if (!find_column(survey, names.items[i], option, &column, error))
            return false;
        uint32_t count = count_columns(survey, column, kind, kf_survey_has_name(survey, names.items[i]));
        if (place->count + count > KF_MAX_TIME_COLUMNS)
            return kf_wrong_call(error, "%s takes at most %d columns", option, KF_MAX_TIME_COLUMNS);
        while (count--)
            place->columns[place->count++] = column++;
    }
    return true;
}
