#include "engine/rejects.h"

#include "types/ordered.h"

enum { WRITE_SIZE = 64 << 10 };

void kf_rejects_init(kf_rejects *rejects, kf_space space) {
    *rejects = (kf_rejects){.order.parts = 1, .lock = KF_LOCK_INIT};
    kf_sorter_init(&rejects->sorter, &rejects->order, space);
}

void kf_rejects_release(kf_rejects *rejects) {
    kf_sorter_release(&rejects->sorter);
}

/* The key is the file and the line; the value is the reason, a NUL and the row. */
bool kf_rejects_add(kf_rejects *rejects, kf_reader *reader, size_t row, const kf_error *why, kf_error *error) {
    kf_text line = kf_batch_line(&reader->batch, row);
    size_t reason_size = strlen(why->message) + 1;
    uint64_t number = kf_reader_line(reader, row);
    kf_lock_take(&rejects->lock);
    uint8_t *key = kf_sorter_begin(&rejects->sorter, 2 * (size_t)KF_ORDERED_MOST + reason_size + line.size, error);
    bool ok = key;
    if (ok) {
        uint8_t *value = kf_put_integer(kf_put_integer(key, (int64_t)reader->batch.chunk->source), (int64_t)number);
        uint8_t *end = mempcpy(mempcpy(value, why->message, reason_size), line.data, line.size);
        ok = kf_sorter_end(&rejects->sorter, value, end, error);
    }
    kf_lock_drop(&rejects->lock);
    return ok;
}

kf_sink *kf_rejects_open(const kf_output *output, kf_error *error) {
    static const kf_result_column columns[] = {
        {.name = "file", .kind = KF_CELL_TEXT},
        {.name = "line", .kind = KF_CELL_NUMBER},
        {.name = "reason", .kind = KF_CELL_TEXT},
        {.name = "row", .kind = KF_CELL_TEXT},
    };
    static const kf_result_shape shape = {.columns = columns, .column_count = KF_COUNT(columns)};
    return kf_sink_new(output, &shape, nullptr, error);
}

static void add_row(kf_rows *rows, const kf_plan *plan, const kf_merger *in) {
    const uint8_t *key = (const uint8_t *)in->key.data;
    kf_text reason = kf_text_of(in->value.data);
    kf_rows_add_text(rows, kf_text_of(plan->sources[kf_get_integer(&key)].path.name));
    char *line = kf_rows_begin_plain(rows, KF_ORDERED_MOST);
    if (line)
        kf_rows_end_plain(rows, kf_put_count(line, (uint64_t)kf_get_integer(&key)));
    kf_rows_add_text(rows, reason);
    kf_rows_add_text(rows, kf_text_between(reason.data + reason.size + 1, in->value.data + in->value.size));
    kf_rows_end_row(rows);
}

bool kf_rejects_write(kf_rejects *rejects, const kf_plan *plan, kf_sink *sink, kf_error *error) {
    kf_rows rows = {.style = kf_sink_style(sink)};
    kf_merger in;
    bool ok = kf_sorter_read(&rejects->sorter, &in, error);
    while (ok && in.has_record) {
        add_row(&rows, plan, &in);
        ok = kf_buffer_check(&rows.bytes, error) && kf_merger_advance(&in, error);
        if (ok && (rows.bytes.size > WRITE_SIZE || !in.has_record)) {
            ok = kf_sink_write(sink, 0, kf_buffer_text(&rows.bytes), error);
            rows.bytes.size = 0;
        }
    }
    kf_merger_release(&in);
    kf_buffer_release(&rows.bytes);
    return ok && kf_sink_commit(sink, error);
}
