#include "output/style.h"

#include "output/cells.h"
#include "output/escape.h"

typedef struct {
    const char *row_start, *between, *row_end, *empty;
    void (*add_text)(kf_buffer *, kf_text);
} punctuation;

static const punctuation PUNCTUATION[] = {
    [KF_CSV] = {"", ",", "\n", "", kf_escape_csv},
    [KF_TSV] = {"", "\t", "\n", "", kf_escape_tsv},
    [KF_JSON] = {",\n{", ",", "}", "null", kf_escape_json},
    [KF_JSONL] = {"{", ",", "}\n", "null", kf_escape_json},
    [KF_TABLE] = {"", "", "", KF_EMPTY_CELL, kf_cells_add_text},
    [KF_MARKDOWN] = {"| ", " | ", " |\n", "", kf_escape_markdown},
};

static punctuation punctuation_for(kf_format format, size_t column_count) {
    punctuation marks = PUNCTUATION[format];
    if (column_count == 1 && (format == KF_CSV || format == KF_TSV)) {
        marks.empty = "\"\"";
        marks.add_text = format == KF_CSV ? kf_escape_lone_csv : kf_escape_lone_tsv;
    }
    return marks;
}

static bool is_taken(kf_result_columns columns, size_t before, const char *name) {
    for (size_t i = 0; i < before; i++)
        if (strcmp(columns.items[i].name, name) == 0)
            return true;
    return false;
}

/* Readers of JSON keep one member of a name, so a repeated name gains its column's number: `count_4`. */
static void add_member_name(kf_buffer *out, kf_result_columns columns, size_t column) {
    kf_buffer name = {};
    kf_buffer_printf(&name, "%s", columns.items[column].name);
    for (size_t rivals = column; !name.failed && is_taken(columns, rivals, name.data); rivals = columns.count)
        kf_buffer_printf(&name, "_%zu", column + 1);
    out->failed |= name.failed;
    kf_escape_json(out, kf_buffer_text(&name));
    kf_buffer_add_byte(out, ':');
    kf_buffer_release(&name);
}

/* Copies to the arena, which gives the slack that rows.h needs. */
static bool keep(kf_text *kept, kf_text text, kf_arena *arena, kf_error *error) {
    *kept = (kf_text){kf_arena_copy(arena, text, error), text.size};
    return kept->data != nullptr;
}

static bool lay_out_cell(kf_cell_style *cell, kf_format format, kf_result_columns columns, size_t column,
                         kf_arena *arena, kf_error *error) {
    punctuation marks = punctuation_for(format, columns.count);
    bool is_json = format == KF_JSON || format == KF_JSONL;
    const char *quote = is_json && !kf_cell_is_number(columns.items[column].kind) ? "\"" : "";
    kf_buffer before = {};
    kf_buffer_add_text(&before, kf_text_of(column ? marks.between : marks.row_start));
    if (is_json)
        add_member_name(&before, columns, column);
    size_t size = before.size;
    kf_buffer_add_text(&before, kf_text_of(format == KF_TABLE ? KF_PLAIN_CELL_START : quote));
    bool ok = kf_buffer_check(&before, error) && keep(&cell->before_plain, kf_buffer_text(&before), arena, error) &&
              keep(&cell->after_plain, kf_text_of(format == KF_TABLE ? KF_PLAIN_CELL_END : quote), arena, error) &&
              keep(&cell->empty, kf_text_of(marks.empty), arena, error);
    cell->before = (kf_text){cell->before_plain.data, size};
    kf_buffer_release(&before);
    return ok;
}

const kf_row_style *kf_style_new(kf_format format, kf_result_columns columns, kf_arena *arena, kf_error *error) {
    punctuation marks = punctuation_for(format, columns.count);
    kf_row_style *style = KF_ARENA_NEW(arena, kf_row_style, 1, error);
    kf_cell_style *cells = style ? KF_ARENA_NEW(arena, kf_cell_style, columns.count, error) : nullptr;
    if (!cells || !keep(&style->row_end, kf_text_of(marks.row_end), arena, error))
        return nullptr;
    style->cells = cells;
    style->add_text = marks.add_text;
    for (size_t i = 0; i < columns.count; i++) {
        if (!lay_out_cell(&cells[i], format, columns, i, arena, error))
            return nullptr;
        style->widest = KF_MAX(style->widest, cells[i].before_plain.size + cells[i].after_plain.size);
    }
    return style;
}

void kf_style_add_header(kf_buffer *out, kf_format format, const kf_row_style *style, kf_result_columns columns) {
    kf_rows header = {*out, style};
    for (size_t i = 0; i < columns.count; i++)
        kf_rows_add_text(&header, kf_text_of(columns.items[i].name));
    kf_rows_end_row(&header);
    *out = header.bytes;
    if (format == KF_MARKDOWN) {
        for (size_t i = 0; i < columns.count; i++)
            kf_buffer_printf(out, kf_cell_is_number(columns.items[i].kind) ? "| --: " : "| --- ");
        kf_buffer_printf(out, "|\n");
    }
}
