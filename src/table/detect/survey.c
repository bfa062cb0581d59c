/* While too few rows turn up in the sample, as under a long preamble or with long rows, it grows fourfold and is
 * outlined again. */
#include "table/detect/survey.h"

#include "base/limits.h"

#include <inttypes.h>

enum {
    FIRST_BYTES = 16 << 10,
    FIRST_LINES = 128,
    LAST_ROUND = 4,    /* 4 MiB: titles, a header and a row at their longest */
    PATIENT_ROUND = 2, /* from here on, a few rows or rows of text will do */
    ENOUGH_ROWS = 32,
    FEW_ROWS = 4,
    LONGEST_EXAMPLE = 64,
};

static size_t count_rows(const kf_outline *outline) {
    size_t rows = 0;
    for (size_t i = outline->first; i < outline->count; i++)
        rows += kf_outline_is_row(outline, i);
    return rows;
}

static bool has_seen_enough(const kf_survey *survey, int round) {
    const kf_outline *outline = &survey->outline;
    if (outline->is_whole || round == LAST_ROUND || outline->width > KF_MAX_COLUMNS)
        return true;
    if (round < PATIENT_ROUND)
        return survey->rows >= ENOUGH_ROWS && kf_outline_has_types(outline);
    return survey->rows >= (kf_outline_has_types(outline) ? FEW_ROWS : ENOUGH_ROWS);
}

/* Excel's `sep=;` as the first line. */
static char take_named_delimiter(kf_sample *sample) {
    kf_text rest = kf_buffer_text(&sample->bytes), line;
    (void)kf_text_split(&rest, sample->source->dialect.line_end, &line);
    size_t size = line.size + 1;
    while (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    if (line.size == 7 && line.data[0] == '"' && line.data[6] == '"')
        line = (kf_text){line.data + 1, 5};
    if (!rest.data || line.size != 5 || !kf_text_is((kf_text){line.data, 4}, "sep=") || line.data[4] == '"')
        return '\0';
    char delimiter = line.data[4];
    kf_sample_drop(sample, size, 1);
    return delimiter;
}

static bool outline_sample(kf_survey *survey, const kf_rules *rules, kf_error *error) {
    kf_sample *sample = &survey->sample;
    kf_dialect given = {rules->cut_count ? '\0' : take_named_delimiter(sample), survey->source->dialect.line_end};
    if (rules->delimiter)
        given.delimiter = rules->delimiter;
    for (int round = 0;; round++) {
        if (!kf_sample_fill(sample, (size_t)FIRST_BYTES << 2 * round, error) ||
            !kf_cell_row_reserve(&survey->cells, rules, sample->bytes.size, error))
            return false;
        kf_excerpt excerpt = {kf_buffer_text(&sample->bytes), sample->is_complete, (size_t)FIRST_LINES << 2 * round,
                              false};
        if (!(given.delimiter || rules->cut_count
                  ? kf_outline_draw(&survey->outline, excerpt, given, &survey->cells, error)
                  : kf_survey_choose_delimiter(survey, excerpt, error)))
            return false;
        survey->rows = count_rows(&survey->outline);
        if (has_seen_enough(survey, round))
            return true;
    }
}

static bool locate_line(const kf_survey *survey, size_t line, kf_error *error) {
    return kf_locate(error, kf_source_name(survey->source),
                     survey->sample.lines_above + survey->outline.lines[line].above + 1);
}

/* Only what leaves nothing to plan from. Every other bad row is the reader's to report, in its turn. */
static bool check_outline(const kf_survey *survey, kf_error *error) {
    const kf_outline *outline = &survey->outline;
    if (outline->width > KF_MAX_COLUMNS)
        return kf_fail(error, "%zu columns, and the limit is %d", outline->width, KF_MAX_COLUMNS) ||
               kf_locate(error, kf_source_name(survey->source), 0);
    for (size_t i = 0; i < outline->count && (i <= outline->first || !survey->rows); i++) {
        if (outline->lines[i].is_unclosed || !outline->lines[i].fields)
            return kf_refuse_endless_row(outline->lines[i].is_unclosed, error) || locate_line(survey, i, error);
    }
    if (outline->is_at_odds)
        return kf_fail(error, "the row has %zu fields, but the header above it has %zu", outline->width,
                       outline->lines[outline->header].fields) ||
               kf_hint(error, "quote any field that holds the delimiter; if that line is a title, add --skip %" PRIu64,
                       survey->sample.lines_above + outline->lines[outline->header].through) ||
               locate_line(survey, outline->first, error);
    return survey->rows || outline->is_whole || kf_fail(error, "no row was found in the first 4 MiB or 32768 lines") ||
           kf_hint(error, "--skip N passes over N lines") || kf_locate(error, kf_source_name(survey->source), 0);
}

static bool read_names(kf_survey *survey, kf_error *error) {
    const kf_outline *outline = &survey->outline;
    size_t unnamed = kf_outline_lacks_first_name(outline, outline->header);
    const kf_cell_row *cells = kf_outline_read(outline, outline->header);
    size_t size = 0;
    for (size_t i = 0; i < cells->count; i++)
        size += cells->items[i].size;
    survey->header = outline->lines[outline->header].text;
    survey->names = (kf_text *)kf_buffer_room(&survey->name_store, outline->width * sizeof(kf_text));
    char *out = kf_buffer_room(&survey->name_bytes, size);
    if (!survey->names || !out)
        return kf_out_of_memory(error);
    survey->names_spans = outline->dialect.delimiter == ' ' && unnamed + cells->count < outline->width;
    survey->is_profiled = survey->names_spans; /* other spans would not match the names */
    for (size_t i = 0, taken = 0; i < outline->width; i++) {
        bool is_named = i >= unnamed && taken < cells->count && (!survey->names_spans || outline->columns[i].span);
        kf_text name = is_named ? cells->items[taken++] : kf_text_of("");
        survey->names[i] = (kf_text){out, name.size};
        out = mempcpy(out, name.data, name.size);
    }
    return true;
}

static void describe_source(kf_survey *survey) {
    kf_outline *outline = &survey->outline;
    const kf_sample *sample = &survey->sample;
    kf_source *source = survey->source;
    bool has_header = outline->header != KF_NO_LINE;
    source->dialect = outline->dialect;
    source->rows_offset = sample->offset;
    source->lines_above = sample->lines_above;
    if (outline->first) {
        source->rows_offset += (uint64_t)(outline->lines[outline->first - 1].next - sample->bytes.data);
        source->lines_above += outline->lines[outline->first - 1].through;
    }
    survey->descriptions = has_header ? outline->first - outline->header - 1 : 0;
    if (has_header)
        survey->titles = outline->header ? outline->lines[outline->header].above : 0;
    else
        survey->titles = source->lines_above - sample->lines_above;
    for (size_t i = outline->first; i < outline->count; i++)
        source->has_quoted_line_ends |= outline->lines[i].through > outline->lines[i].above + 1;
    if (!has_header && outline->first == outline->count)
        outline->width = 0;
}

static bool take_examples(kf_survey *survey, kf_error *error) {
    const kf_outline *outline = &survey->outline;
    size_t lacking = outline->width;
    survey->examples = (kf_text *)kf_buffer_room(&survey->example_store, lacking * sizeof(kf_text));
    char *out = kf_buffer_room(&survey->example_bytes, lacking * LONGEST_EXAMPLE);
    if (!survey->examples || !out)
        return kf_out_of_memory(error);
    for (size_t i = 0; i < outline->width; i++)
        survey->examples[i] = kf_text_of("");
    for (size_t line = outline->first; lacking && line < outline->count; line++) {
        const kf_text *cells = kf_outline_is_row(outline, line) ? kf_outline_read(outline, line)->items : nullptr;
        for (size_t i = 0; cells && i < outline->width; i++) {
            if (survey->examples[i].size || kf_rules_is_missing(survey->cells.rules, cells[i]))
                continue;
            survey->examples[i] = (kf_text){out, KF_MIN(cells[i].size, LONGEST_EXAMPLE)};
            out = mempcpy(out, cells[i].data, survey->examples[i].size);
            lacking--;
        }
    }
    return true;
}

bool kf_survey_take(kf_survey *survey, kf_source *source, const kf_access *access, const kf_rules *rules,
                    kf_error *error) {
    survey->source = source;
    survey->header = kf_text_of("");
    survey->names = nullptr;
    survey->names_spans = survey->is_profiled = false;
    if (!kf_sample_open(&survey->sample, source, access, error))
        return false;
    survey->compression = kf_stream_compression(survey->sample.stream);
    bool ok = kf_sample_start(&survey->sample, rules->input->skip, error) && outline_sample(survey, rules, error) &&
              check_outline(survey, error) && (survey->outline.header == KF_NO_LINE || read_names(survey, error));
    if (ok)
        describe_source(survey);
    kf_sample_close(&survey->sample);
    return ok && take_examples(survey, error);
}

const kf_profile *kf_survey_columns(kf_survey *survey) {
    if (!survey->is_profiled && survey->outline.width)
        kf_outline_profile(&survey->outline, survey->outline.first, ENOUGH_ROWS, true);
    survey->is_profiled = true;
    return survey->outline.columns;
}

bool kf_survey_has_short_years(const kf_survey *survey, size_t column) {
    static const char *const formats[] = {"%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%y",
                                          "%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d-%b-%y"};
    kf_text rest = survey->examples[column], date;
    kf_stamp stamp;
    (void)kf_text_split(&rest, ' ', &date);
    for (size_t i = 0; i < KF_COUNT(formats) && survey->outline.columns[column].kind == KF_LOOKS_TEXT; i++)
        if (kf_parse_time(&date, 1, &(kf_time_style){KF_TIME_FORMATTED, KF_ORDER_UNKNOWN, formats[i]}, &stamp) ==
            KF_TIME_OK)
            return true;
    return false;
}

void kf_survey_release(kf_survey *survey) {
    kf_sample_release(&survey->sample);
    kf_cell_row_release(&survey->cells);
    kf_outline_release(&survey->outline);
    kf_outline_release(&survey->rival);
    kf_buffer_release(&survey->name_store);
    kf_buffer_release(&survey->name_bytes);
    kf_buffer_release(&survey->example_store);
    kf_buffer_release(&survey->example_bytes);
}
