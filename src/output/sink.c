#include "output/sink.h"

#include "base/limits.h"
#include "base/terminal.h"
#include "output/aligned.h"
#include "output/plot/plot.h"

struct kf_sink {
    kf_output output;
    kf_result_columns columns;
    kf_format format; /* KF_NO_FORMAT: bytes pass unchanged */
    kf_arena arena;
    const kf_row_style *style; /* of what arrives */
    kf_buffer header;

    /* For a table or a plot, rows arrive as cells. */
    kf_cell *row;
    kf_aligned table;
    kf_plot *plot;
    kf_rows restyled; /* beside a plot, in the output's format */
    bool only_plots;

    kf_destination destination;
    bool part_has_rows, is_part;
};

bool kf_output_check(const kf_output *output, kf_error *error) {
    kf_format_choice choice;
    return kf_output_choose(output, &choice, error) && kf_destination_check(output, error) &&
           (!output->plot || kf_plot_check(output, error));
}

size_t kf_output_memory(const kf_output *output) {
    return 2 * KF_MIB + kf_compressor_memory(kf_output_compression(output)) + (output->plot ? KF_PLOT_MEMORY : 0);
}

/* A file named .csv may have semicolons, as spreadsheets write it in much of the world. */
static bool is_dialect_of(kf_format format, char delimiter, bool is_by_name) {
    return format == KF_TSV ? delimiter == '\t'
                            : format == KF_CSV && (delimiter == ',' || (is_by_name && delimiter == ';'));
}

static kf_format settle_format(const kf_sink *sink, const kf_result_shape *shape, kf_format chosen) {
    if (!shape->column_count)
        return KF_NO_FORMAT;
    if (chosen == KF_NO_FORMAT && kf_destination_is_terminal(&sink->destination))
        return KF_TABLE;
    if (!shape->has_input_rows)
        return chosen == KF_NO_FORMAT ? KF_CSV : chosen;
    return is_dialect_of(chosen, shape->input_delimiter, !sink->output.format) ? KF_NO_FORMAT : chosen;
}

static bool prepare_plot(kf_sink *sink, const kf_result_shape *shape, kf_error *error) {
    if (!sink->output.plot || sink->is_part)
        return true;
    if (shape->has_input_rows || !shape->column_count)
        return kf_wrong_call(error, "--plot draws only the results of top and stats");
    sink->only_plots = strcmp(sink->output.plot, "-") == 0 && kf_output_is_standard(&sink->output);
    sink->plot = kf_plot_new(sink->output.plot, sink->columns, shape->period_seconds, error);
    return sink->plot != nullptr;
}

static bool prepare_rows(kf_sink *sink, kf_error *error) {
    sink->style = sink->restyled.style = kf_style_new(sink->format, sink->columns, &sink->arena, error);
    if (sink->style && sink->plot)
        sink->style = kf_style_new(KF_TABLE, sink->columns, &sink->arena, error);
    if (!sink->style || (sink->format != KF_TABLE && !sink->plot))
        return sink->style != nullptr;
    bool is_bold = kf_destination_is_terminal(&sink->destination) &&
                   kf_terminal_takes_colour(sink->destination.draft.file.descriptor);
    sink->table = (kf_aligned){sink->columns, !sink->output.no_header, is_bold};
    sink->row = KF_ARENA_NEW(&sink->arena, kf_cell, sink->columns.count, error);
    return sink->row && kf_aligned_init(&sink->table, error);
}

static bool prepare_header(kf_sink *sink, const kf_result_shape *shape, kf_error *error) {
    if (sink->output.no_header)
        return true;
    if (sink->format == KF_CSV || sink->format == KF_TSV || sink->format == KF_MARKDOWN) {
        kf_style_add_header(&sink->header, sink->format, sink->restyled.style, sink->columns);
    } else if (sink->format == KF_NO_FORMAT && shape->input_header.size) {
        kf_buffer_add_text(&sink->header, shape->input_header);
        kf_buffer_add_byte(&sink->header, '\n');
    }
    return kf_buffer_check(&sink->header, error);
}

static bool prepare(kf_sink *sink, const kf_result_shape *shape, const kf_receiver *one_part, kf_error *error) {
    kf_format_choice choice;
    if (!kf_output_choose(&sink->output, &choice, error) ||
        !kf_destination_init(&sink->destination, &sink->output, one_part, error))
        return false;
    sink->format = settle_format(sink, shape, choice.format);
    return prepare_plot(sink, shape, error) && (sink->format == KF_NO_FORMAT || prepare_rows(sink, error)) &&
           prepare_header(sink, shape, error);
}

kf_sink *kf_sink_new(const kf_output *output, const kf_result_shape *shape, const kf_receiver *one_part,
                     kf_error *error) {
    kf_sink *sink = KF_NEW(kf_sink, 1, error);
    if (!sink)
        return nullptr;
    sink->output = *output;
    sink->columns = (kf_result_columns){shape->columns, shape->column_count};
    sink->is_part = output->parts;
    if (prepare(sink, shape, one_part, error))
        return sink;
    kf_sink_free(sink);
    return nullptr;
}

const kf_row_style *kf_sink_style(const kf_sink *sink) {
    return sink->style;
}

void kf_sink_spare_cache(kf_sink *sink) {
    sink->destination.spares_cache = true;
}

static bool put(kf_sink *sink, kf_text bytes, kf_error *error) {
    return kf_destination_write(&sink->destination, bytes, error);
}

static bool write_formatted(kf_sink *sink, kf_text bytes, kf_error *error) {
    if ((sink->format == KF_JSON || sink->format == KF_JSONL) && !kf_text_is_utf8(bytes))
        return kf_fail(error, "the result holds text that is not UTF-8, which JSON cannot carry") ||
               kf_hint(error, "name the input's encoding, as in --encoding latin1");
    if (sink->part_has_rows)
        return put(sink, bytes, error);
    sink->part_has_rows = true;
    if (sink->format == KF_JSON)
        return put(sink, kf_text_of("["), error) && put(sink, (kf_text){bytes.data + 1, bytes.size - 1}, error);
    return put(sink, kf_buffer_text(&sink->header), error) && put(sink, bytes, error);
}

static bool write_row(kf_sink *sink, kf_error *error) {
    if (sink->format == KF_TABLE) {
        sink->part_has_rows = true;
        return kf_aligned_add(&sink->table, sink->row, &sink->destination, error);
    }
    kf_buffer *bytes = &sink->restyled.bytes;
    bytes->size = 0;
    kf_cells_restyle(&sink->restyled, sink->row, sink->columns.count);
    return kf_buffer_check(bytes, error) && write_formatted(sink, kf_buffer_text(bytes), error);
}

/* After `--plot FILE | head`, the picture is still wanted. */
static bool carry_on_plotting(kf_sink *sink, kf_error *error) {
    sink->only_plots = sink->plot && error->status == KF_CLOSED && kf_output_is_standard(&sink->output);
    if (sink->only_plots)
        *error = (kf_error){KF_OK};
    return sink->only_plots;
}

static bool write_cells(kf_sink *sink, kf_text bytes, kf_error *error) {
    while (bytes.size) {
        kf_cells_take_row(&bytes, sink->row, sink->columns.count);
        if (sink->plot && !kf_plot_add(sink->plot, sink->row, error))
            return false;
        if (!sink->only_plots && !write_row(sink, error) && !carry_on_plotting(sink, error))
            return false;
    }
    return true;
}

/* A result without rows still has its header, but a part without rows has none. */
static bool finish_part(kf_sink *sink, kf_error *error) {
    bool has_rows = sink->part_has_rows, ok = true;
    sink->part_has_rows = false;
    if (sink->format == KF_JSON)
        ok = put(sink, kf_text_of(has_rows ? "\n]\n" : "[]\n"), error);
    else if (sink->format == KF_TABLE && (has_rows || !sink->is_part))
        ok = kf_aligned_finish(&sink->table, &sink->destination, error);
    else if (!has_rows && !sink->is_part)
        ok = put(sink, kf_buffer_text(&sink->header), error);
    return ok && kf_destination_finish(&sink->destination, error);
}

static bool move_to_part(kf_sink *sink, size_t part, kf_error *error) {
    while (sink->destination.is_folder && sink->destination.part < part)
        if (!finish_part(sink, error))
            return false;
    return true;
}

bool kf_sink_write(kf_sink *sink, size_t part, kf_text bytes, kf_error *error) {
    if (!bytes.size)
        return true;
    return move_to_part(sink, part, error) &&
           (sink->row ? write_cells(sink, bytes, error) : write_formatted(sink, bytes, error));
}

bool kf_sink_commit(kf_sink *sink, kf_error *error) {
    if (!sink->plot)
        return move_to_part(sink, sink->output.parts - 1, error) && finish_part(sink, error);
    /* The result comes last, so that a run that fails never replaces an earlier one. */
    return kf_plot_draw(sink->plot, error) && kf_plot_publish(sink->plot, error) &&
           (sink->only_plots || finish_part(sink, error) || carry_on_plotting(sink, error));
}

void kf_sink_free(kf_sink *sink) {
    if (!sink)
        return;
    kf_destination_release(&sink->destination);
    kf_aligned_release(&sink->table);
    kf_plot_free(sink->plot);
    kf_buffer_release(&sink->restyled.bytes);
    kf_buffer_release(&sink->header);
    kf_arena_release(&sink->arena);
    kf_free(sink);
}
