/* Columns to propose where roles cannot be inferred. These are guesses, so they are only ever shown to the user. */
#include "table/detect/planner.h"

static bool holds_between(const kf_survey *survey, size_t column, uint64_t least, uint64_t most) {
    uint64_t number = 0;
    return column < survey->outline.width && kf_text_to_count(survey->examples[column], most, &number) &&
           number >= least;
}

static bool holds_compact_date(const kf_survey *survey, size_t column) {
    enum { DATE_DIGITS = 8 };
    kf_text cell = survey->examples[column];
    kf_stamp stamp;
    return cell.size >= DATE_DIGITS && kf_starts_with_likely_year(cell) &&
           kf_parse_time(&cell, 1, &(kf_time_style){.form = KF_TIME_DIGITS}, &stamp) == KF_TIME_OK;
}

/* The first column of dates, or of year, month and day. */
static kf_place guess_time(kf_survey *survey) {
    const kf_profile *columns = kf_survey_columns(survey);
    for (uint32_t i = 0; i < survey->outline.width; i++) {
        if (columns[i].counts[KF_LOOKS_DATE] || holds_compact_date(survey, i))
            return (kf_place){.columns = {i}, .count = 1};
        if (survey->examples[i].size == 4 && kf_starts_with_likely_year(survey->examples[i]) &&
            holds_between(survey, i + 1, 1, 12) && holds_between(survey, i + 2, 1, 31)) {
            bool has_hour = holds_between(survey, i + 3, 0, 24) &&
                            (!survey->names || kf_cell_is_one_of(survey->names[i + 3], "hour hh hr"));
            return (kf_place){.columns = {i, i + 1, i + 2, i + 3}, .count = has_hour ? 4 : 3};
        }
    }
    return (kf_place){.count = 0};
}

static bool has_word(kf_text name, const char *words) {
    for (kf_text rest = kf_text_of(words), word; kf_text_split(&rest, ' ', &word);)
        for (size_t at = 0; at + word.size <= name.size; at++)
            if (kf_text_distance(word, (kf_text){name.data + at, word.size}) == 0)
                return true;
    return false;
}

/* A reading tends to be named like one, to come after the time, and to have decimals. */
static int rate_value(const kf_survey *survey, uint32_t column, const kf_place *time) {
    for (size_t i = 0; i < time->count; i++)
        if (time->columns[i] == column)
            return 0;
    if (survey->outline.columns[column].kind != KF_LOOKS_NUMBER ||
        survey->outline.columns[column].counts[KF_LOOKS_TEXT])
        return 0;
    kf_text example = survey->examples[column];
    bool is_named = survey->names && has_word(survey->names[column], "temp tmax tx tt_ speed value");
    return 1 + 4 * is_named + 2 * (time->count && column > time->columns[0]) +
           (memchr(example.data, '.', example.size) != nullptr);
}

kf_suggestion kf_planner_suggest(kf_planner *planner) {
    const kf_plan *plan = planner->plan;
    kf_suggestion guess = {.time = plan->time == KF_NO_FIELD ? guess_time(&planner->model) : (kf_place){.count = 0}};
    const kf_place *time = plan->time == KF_NO_FIELD ? &guess.time : &planner->bindings[plan->time].place;
    int best = 0;
    for (uint32_t i = 0; !plan->values.count && i < planner->model.outline.width; i++) {
        int rating = rate_value(&planner->model, i, time);
        if (rating > best)
            best = rating, guess.value = (kf_place){.columns = {i}, .count = 1};
    }
    return guess;
}
