#include "jobs/labels.h"

#include "base/limits.h"

void kf_labels_release(kf_labels *labels) {
    kf_free(labels->recent);
    kf_buffer_release(&labels->key);
    kf_buffer_release(&labels->cells.bytes);
    kf_buffer_release(&labels->text);
}

bool kf_labels_add_key(kf_labels *labels, kf_text key, const kf_row_style *style, kf_error *error) {
    const kf_scheme *scheme = labels->scheme;
    const uint8_t *at = (const uint8_t *)key.data;
    char *text = kf_buffer_room(&labels->text, KF_MAX_KEY);
    if (!text || !kf_buffer_room(&labels->cells.bytes, 0))
        return kf_out_of_memory(error);
    if (labels->cells.style && !labels->recent && kf_is_given(scheme->per) && !scheme->is_aligned &&
        !(labels->recent = KF_NEW(kf_period_label, KF_RECENT_LABELS, error)))
        return false;
    if (!labels->cells.style || scheme->is_aligned)
        labels->windows = scheme->windows;
    labels->cells.style = style;
    labels->cells.column = 0;
    for (size_t i = 0; i < scheme->plan->keys.count; i++)
        kf_rows_add_text(&labels->cells, (kf_text){text, kf_get_ordered_text(&at, 0, text, KF_MAX_KEY)});
    if (scheme->is_aligned)
        kf_scheme_align(scheme, &labels->windows, kf_get_integer(&at));
    return kf_buffer_check(&labels->cells.bytes, error) &&
           kf_key_remember(&labels->key, kf_text_between(key.data, at), error);
}

char *kf_put_new_period(char *out, const kf_labels *labels, int64_t period) {
    const kf_cell_style *style = &labels->cells.style->cells[labels->cells.column];
    char *end = kf_put_period(kf_put_brief(out, style->before_plain), &labels->windows.starts, period);
    end = kf_put_brief(end, style->after_plain);
    kf_period_label *label = labels->recent ? &labels->recent[(uint64_t)period % KF_RECENT_LABELS] : nullptr;
    if (label && end - out <= (ptrdiff_t)sizeof label->text) {
        label->period = period;
        label->size = (size_t)(end - out);
        memcpy(label->text, out, sizeof label->text);
    }
    return end;
}

void kf_labels_begin_row(const kf_labels *labels, int64_t period, kf_rows *rows) {
    kf_label_texts texts = kf_labels_texts(labels);
    char *out = kf_buffer_room(&rows->bytes, texts.most);
    if (out)
        kf_buffer_end_at(&rows->bytes, kf_put_labels(out, &texts, period));
    rows->column = labels->cells.column + texts.has_period;
}

void kf_rows_add_count(kf_rows *rows, uint64_t count) {
    char *out = kf_rows_begin_plain(rows, KF_ORDERED_MOST);
    if (out)
        kf_rows_end_plain(rows, kf_put_count(out, count));
}

void kf_rows_add_decimal(kf_rows *rows, kf_int128 digits, int exponent) {
    char *out = kf_rows_begin_plain(rows, KF_DECIMAL_TEXT);
    if (out)
        kf_rows_end_plain(rows, kf_put_decimal(out, digits, exponent));
}

void kf_rows_add_time(kf_rows *rows, kf_time time, const kf_clock *clock) {
    char *out;
    if (time.seconds == KF_NO_TIME)
        kf_rows_add_empty(rows);
    else if ((out = kf_rows_begin_plain(rows, KF_TIME_TEXT)))
        kf_rows_end_plain(rows, kf_put_time(out, time, clock));
}
