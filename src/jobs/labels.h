/* The cells that name a group in the output. A key's are formatted once, for all of its rows. */
#ifndef KF_JOBS_LABELS_H
#define KF_JOBS_LABELS_H

#include "jobs/scheme.h"

enum { KF_RECENT_LABELS = 1024 };

/* A period's cell, with what stands around it. */
typedef struct {
    int64_t period;
    size_t size; /* 0 if there is none yet */
    char text[KF_TIME_TEXT];
} kf_period_label;

/* Set the scheme, and zero the rest. */
typedef struct {
    const kf_scheme *scheme;
    kf_buffer key; /* as records have it, with the origin */
    kf_windows windows;
    kf_rows cells;
    kf_buffer text;
    kf_period_label *recent; /* most keys have the same periods */
} kf_labels;

void kf_labels_release(kf_labels *labels);
/* Its cells follow those of the keys before it. */
bool kf_labels_add_key(kf_labels *labels, kf_text key, const kf_row_style *style, kf_error *error);

static inline bool kf_labels_set_key(kf_labels *labels, kf_text key, const kf_row_style *style, kf_error *error) {
    labels->cells.bytes.size = 0;
    return kf_labels_add_key(labels, key, style, error);
}

static inline bool kf_labels_have_key(const kf_labels *labels, kf_text key) {
    return kf_key_starts_with(key, (kf_text){labels->key.data, labels->key.size});
}

typedef struct {
    int64_t period; /* 0 if there are no periods */
    size_t size;    /* of the key, up to the period's end */
} kf_keyed_period;

static inline kf_keyed_period kf_labels_period(const kf_labels *labels, kf_text key) {
    const uint8_t *at = (const uint8_t *)key.data + labels->key.size;
    int64_t period = kf_scheme_has_period(labels->scheme) ? kf_get_integer(&at) : 0;
    return (kf_keyed_period){period, kf_text_between(key.data, at).size};
}

/* What a row's first cells are made from, as a copy that the bytes written cannot alias. */
typedef struct {
    const kf_labels *labels;
    kf_text key;
    const kf_period_label *recent;
    bool has_period;
    size_t most; /* bytes */
} kf_label_texts;

static inline kf_label_texts kf_labels_texts(const kf_labels *labels) {
    const kf_buffer *key = &labels->cells.bytes;
    return (kf_label_texts){labels,
                            {key->data, key->size},
                            labels->recent,
                            kf_is_given(labels->scheme->per),
                            key->size + labels->cells.style->widest + KF_TIME_TEXT};
}

char *kf_put_new_period(char *out, const kf_labels *labels, int64_t period);

KF_INLINE char *kf_put_labels(char *out, const kf_label_texts *texts, int64_t period) {
    out = kf_put_brief(out, texts->key);
    const kf_period_label *label = texts->recent ? &texts->recent[(uint64_t)period % KF_RECENT_LABELS] : nullptr;
    if (!label || label->period != period || !label->size)
        return texts->has_period ? kf_put_new_period(out, texts->labels, period) : out;
    return kf_copy_short(out, label->text, label->size);
}

/* Begins a row with the key's cells, and the period's if there is a grid. */
void kf_labels_begin_row(const kf_labels *labels, int64_t period, kf_rows *rows);

void kf_rows_add_count(kf_rows *rows, uint64_t count);
void kf_rows_add_decimal(kf_rows *rows, kf_int128 digits, int exponent);
void kf_rows_add_time(kf_rows *rows, kf_time time, const kf_clock *clock);

#endif
