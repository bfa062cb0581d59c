/* Reading on, past the sample, for what it left open. */
#include "table/detect/planner.h"

#include "base/limits.h"
#include "table/split.h"

enum {
    BLOCK = 64 << 10,
    OPENING_COST = 16 << 10,
    GLANCE_COST = 8, /* of a byte that has to be parsed or decoded, against one that is only searched */
};

typedef struct {
    const kf_finding *finding;
    kf_search *search;
    kf_sample sample;
    kf_cell_row cells;
} scout;

static void spend(kf_search *search, size_t bytes) {
    search->budget -= KF_MIN(search->budget, bytes);
}

/* A glance can pass over rows that cannot hold a decimal comma. Returns their size. */
static size_t pass_over(kf_text text, kf_dialect dialect) {
    if (memchr(text.data, '"', text.size) || (dialect.delimiter != ',' && memchr(text.data, ',', text.size)))
        return 0;
    const char *last = memrchr(text.data, dialect.line_end, text.size);
    return last ? (size_t)(last + 1 - text.data) : 0;
}

/* Returns the size of the whole rows. */
static size_t add_rows(scout *ahead, uint64_t *lines) {
    const kf_sample *sample = &ahead->sample;
    kf_dialect dialect = sample->source->dialect;
    kf_text rest = kf_buffer_text(&sample->bytes);
    size_t size = 0;
    while (rest.size) {
        kf_row row = kf_split_row(&rest, dialect, nullptr, 0);
        if (!row.has_end && !sample->is_complete)
            break;
        kf_cell_row_read(&ahead->cells, row.text, dialect);
        if (ahead->cells.count == ahead->finding->layout.columns && row.text.size)
            kf_evidence_add_row(ahead->search->evidence, &ahead->cells, ahead->finding->places,
                                sample->lines_above + *lines + 1);
        *lines += row.lines;
        size = sample->bytes.size - rest.size;
    }
    return size;
}

static bool skip_to_rows(kf_sample *sample, kf_error *error) {
    for (uint64_t rows = sample->source->rows_offset; sample->offset < rows && !sample->is_complete;) {
        if (!kf_sample_fill(sample, (size_t)KF_MIN(rows - sample->offset, BLOCK), error))
            return false;
        kf_sample_drop(sample, sample->bytes.size, 0);
    }
    sample->lines_above = sample->source->lines_above;
    return true;
}

/* It stops at a row that is too long, which the reader will report. */
static bool read_on(scout *ahead, const kf_rules *rules, kf_error *error) {
    kf_sample *sample = &ahead->sample;
    kf_search *search = ahead->search;
    while (search->budget && !sample->is_complete && sample->bytes.size <= KF_MAX_ROW) {
        if (!kf_sample_fill(sample, 2 * sample->bytes.size + BLOCK, error) ||
            !kf_cell_row_reserve(&ahead->cells, rules, sample->bytes.size, error))
            return false;
        uint64_t lines = 0;
        size_t passed = search->is_glance ? pass_over(kf_buffer_text(&sample->bytes), sample->source->dialect) : 0;
        size_t size = passed && !sample->is_complete ? passed : add_rows(ahead, &lines);
        spend(search, search->is_glance && !(passed && sample->source->is_plain) ? size * GLANCE_COST : size);
        kf_sample_drop(sample, size, lines);
        if (search->is_enough(search->context))
            break;
    }
    return true;
}

bool kf_planner_look_ahead(kf_planner *planner, size_t source, kf_search *search, kf_error *error) {
    scout ahead = {.finding = planner->files[source].finding, .search = search};
    bool ok = kf_sample_open(&ahead.sample, &planner->plan->sources[source], &planner->access, error) &&
              skip_to_rows(&ahead.sample, error) && read_on(&ahead, &planner->rules, error);
    spend(search, search->is_glance ? OPENING_COST : 0);
    kf_sample_release(&ahead.sample);
    kf_cell_row_release(&ahead.cells);
    return ok;
}
