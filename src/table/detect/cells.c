#include "table/detect/cells.h"

#include "base/limits.h"
#include "table/split.h"
#include "types/number.h"

bool kf_cell_row_reserve(kf_cell_row *cells, const kf_rules *rules, size_t size, kf_error *error) {
    size_t most = rules->cut_count ? rules->cut_count : KF_MIN(size + 1, KF_MAX_COLUMNS);
    cells->rules = rules;
    cells->items = (kf_text *)kf_buffer_room(&cells->item_store, most * sizeof(kf_text));
    return (cells->items && kf_buffer_room(&cells->scratch, size)) || kf_out_of_memory(error);
}

static void cut_row(kf_cell_row *cells, kf_text row) {
    cells->count = cells->rules->cut_count;
    for (size_t i = 0; i < cells->count; i++) {
        kf_cut cut = cells->rules->plan->cuts[i];
        cells->items[i] =
            kf_text_trim(kf_text_between(row.data + KF_MIN(cut.start, row.size), row.data + KF_MIN(cut.end, row.size)));
    }
}

void kf_cell_row_read(kf_cell_row *cells, kf_text row, kf_dialect dialect) {
    if (cells->rules->cut_count) {
        cut_row(cells, row);
        return;
    }
    const char *start = row.data;
    size_t fields = kf_split_row(&row, dialect, cells->items, KF_MAX_COLUMNS).fields;
    cells->count = KF_MIN(fields, KF_MAX_COLUMNS);
    for (kf_text *item = cells->items; item < cells->items + cells->count; item++)
        *item = kf_field_clean(*item, cells->scratch.data + (item->data - start));
}

void kf_cell_row_release(kf_cell_row *cells) {
    kf_buffer_release(&cells->item_store);
    kf_buffer_release(&cells->scratch);
}

bool kf_cell_has_digit(kf_text cell) {
    for (size_t i = 0; i < cell.size; i++)
        if (kf_is_digit(cell.data[i]))
            return true;
    return false;
}

/* 2021-02-30 counts: it is a bad row, not a header. */
static bool is_date(kf_text cell, const char *format) {
    kf_stamp stamp;
    kf_time_style style = {format ? KF_TIME_FORMATTED : KF_TIME_SPELLED, KF_ORDER_UNKNOWN, format};
    return kf_parse_time(&cell, 1, &style, &stamp) != KF_TIME_INVALID;
}

kf_look kf_cell_classify(const kf_rules *rules, kf_text cell, kf_text *unit) {
    *unit = (kf_text){"", 0};
    if (kf_rules_is_missing(rules, cell))
        return KF_LOOKS_MISSING;
    if (!kf_cell_has_digit(cell))
        return KF_LOOKS_TEXT;
    if (rules->input->time_format && is_date(cell, rules->input->time_format))
        return KF_LOOKS_DATE;
    kf_number number;
    kf_number_verdict verdict = kf_parse_number(cell, '.', &number);
    if (verdict == KF_NUMBER_OTHER_MARK)
        verdict = kf_parse_number(cell, ',', &number);
    if (verdict == KF_NUMBER_OK && number.unit.size)
        *unit = number.unit;
    if (verdict != KF_NUMBER_INVALID)
        return KF_LOOKS_NUMBER;
    if (is_date(cell, nullptr))
        return KF_LOOKS_DATE;
    return kf_is_time_of_day(cell) ? KF_LOOKS_CLOCK : KF_LOOKS_TEXT;
}

bool kf_cell_is_one_of(kf_text cell, const char *words) {
    for (kf_text rest = kf_text_of(words), word; kf_text_split(&rest, ' ', &word);)
        if (word.size == cell.size && (*word.data | ' ') == (*cell.data | ' ') && kf_text_distance(word, cell) == 0)
            return true;
    return false;
}

bool kf_cell_is_unit(kf_text cell) {
    static const char *const signs[] = {"°", "º", "℃", "℉", "%", "/", "²", "³", "µ", "\xb0"};
    enum { LONGEST = 24 };
    if (!cell.size || cell.size > LONGEST || kf_is_digit(cell.data[0]) || strchr("#+-.", cell.data[0]))
        return false;
    for (size_t i = 0; i < KF_COUNT(signs); i++)
        if (memmem(cell.data, cell.size, signs[i], strlen(signs[i])))
            return true;
    return strchr("[(", cell.data[0]) || kf_text_is((kf_text){cell.data, KF_MIN(cell.size, 3)}, "deg") ||
           kf_cell_is_one_of(
               cell, "C F K celsius fahrenheit kelvin mm cm m km in inch inches ft mi nmi s sec min h hours mph kph "
                     "kmh kt kn knots Pa hPa kPa mb mbar bar percent ppm ppb W kW kWh V volts kg veh vph");
}
