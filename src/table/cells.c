/* From the scanner's list of field ends to rows and cells. */
#include "table/stages.h"

/* 0 in a file that has no rows, so that none of its lines passes for one. */
static size_t scan_width(const kf_reader *reader) {
    return reader->dialect.delimiter ? reader->layout->columns : KF_MIN(reader->layout->columns, 1);
}

static void refuse_width(kf_reader *reader, size_t row, size_t fields) {
    kf_error why;
    kf_fail(&why, "the row has %zu field%s, not %zu: '%s'", fields, fields == 1 ? "" : "s", scan_width(reader),
            KF_SHOW(kf_batch_line(&reader->batch, row)));
    kf_hint(&why, "%s; --skip-bad leaves such rows out",
            fields > scan_width(reader) ? "a field that holds the delimiter needs quotes"
                                        : "it may be a footer, a remark or a row that was cut short");
    kf_text line = kf_batch_line(&reader->batch, row);
    if (reader->dialect.delimiter == '\t' && fields < scan_width(reader) && kf_count_bytes(line, ' '))
        kf_hint(&why, "the rows above are separated by tabs; if this one has spaces instead, add --delimiter space; "
                      "--skip-bad leaves such rows out");
    kf_bad_row(reader, row, &why);
}

/* If there are as many line ends as rows, and one is every `width` ends, then no row has any other. */
static bool is_regular(kf_reader *reader, size_t width) {
    const kf_scan *scan = &reader->scan;
    size_t rows = scan->row_count;
    if (!width || rows * width > scan->end_count)
        return false;
    const char *text = scan->text, line_end = reader->dialect.line_end;
    const uint32_t *end = reader->ends + width;
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; row++, end += width)
        if (text[*end] != line_end)
            return false;
    return true;
}

/* Regular batches have the same list of first ends, so it is rarely written. */
static void number_rows(kf_reader *reader, size_t width) {
    kf_batch *batch = &reader->batch;
    uint32_t *first = batch->first;
    for (uint32_t row = 0, count = reader->stride == width ? 0 : (uint32_t)batch->capacity; row < count; row++)
        first[row] = row * (uint32_t)width;
    reader->stride = width;
    batch->count = KF_MIN(reader->scan.row_count, reader->scan.most_rows);
}

/* Returns the index of the last row's end. */
static size_t sort_out_rows(kf_reader *reader, size_t width) {
    kf_batch *batch = &reader->batch;
    size_t start = 0;
    batch->count = reader->stride = 0;
    for (size_t at = 1; at <= reader->scan.end_count && batch->count < reader->scan.most_rows && !reader->fault.status;
         at++) {
        if (batch->text[reader->ends[at]] != reader->dialect.line_end)
            continue;
        size_t row = batch->count++;
        batch->first[row] = (uint32_t)start;
        batch->width = at - start;
        if (batch->width != width) {
            if (!kf_drop_if_not_a_row(reader, row))
                refuse_width(reader, row, batch->width);
            reader->dropped[row] = false;
            batch->count = row;
        }
        start = at;
    }
    return start;
}

/* A row with more fields than the list has room for. */
static void refuse_long_row(kf_reader *reader) {
    kf_scan *scan = &reader->scan;
    kf_text rest = kf_text_between(scan->text + scan->from, scan->text + scan->to);
    size_t fields = kf_split_row(&rest, reader->dialect, nullptr, 0).fields;
    reader->ends[1] = (uint32_t)(rest.data - scan->text) - 1;
    reader->batch.first[0] = 0;
    reader->batch.width = reader->batch.count = 1;
    if (!kf_drop_if_not_a_row(reader, 0))
        refuse_width(reader, 0, fields);
    reader->dropped[0] = false;
    reader->batch.count = 0;
}

void kf_find_rows(kf_reader *reader) {
    kf_scan *scan = &reader->scan;
    size_t width = scan_width(reader), last = 1;
    reader->ends[0] = scan->from - 1;
    reader->kernels->scan(scan);
    if (!scan->row_count) {
        refuse_long_row(reader);
    } else if (is_regular(reader, width)) {
        number_rows(reader, width);
        last = reader->batch.count * width;
    } else {
        last = sort_out_rows(reader, width);
    }
    reader->batch.width = width;
    scan->from = reader->ends[last] + 1;
}

kf_text kf_raw_cell(const kf_reader *reader, size_t row, size_t first, size_t last) {
    const kf_batch *batch = &reader->batch;
    const kf_cut *cuts = reader->plan->cuts;
    if (cuts)
        return kf_cut_line(kf_batch_line(batch, row), cuts[first].start, cuts[last].end);
    const uint32_t *ends = batch->ends + batch->first[row];
    return kf_text_between(batch->text + (uint32_t)(ends[first] + 1), batch->text + ends[last + 1]);
}

/* Takes off up to seven, without a branch; the general parsers deal with more. */
static void trim_trailing_spaces(const kf_batch *batch, kf_column *column) {
    for (size_t row = 0; row < batch->count; row++) {
        kf_extent *span = &column->spans[row];
        uint64_t others = kf_load64(batch->text + span->end - 8) ^ 0x2020202020202020;
        span->end -= KF_MIN((uint32_t)__builtin_clzll(others | 1) / 8, span->end - span->start);
    }
}

/* Two neighbouring ends are a span, but for the 1 that its start is past the first. */
KF_INLINE void pair_ends(kf_extent *spans, const uint32_t *ends, const uint32_t *first, size_t stride, size_t count) {
    typedef uint64_t two [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]];
#pragma GCC unroll 4
    for (size_t row = 0; row + 1 < count; row += 2)
        *(two *)&spans[row] = (two){kf_load64(ends + (first ? first[row] : row * stride)),
                                    kf_load64(ends + (first ? first[row + 1] : (row + 1) * stride))} +
                              1;
    if (count % 2)
        kf_store64(&spans[count - 1], kf_load64(ends + (first ? first[count - 1] : (count - 1) * stride)) + 1);
}

KF_HOT void kf_find_cells(kf_reader *reader, size_t field) {
    const kf_batch *batch = &reader->batch;
    const kf_place *place = &reader->layout->places[field];
    const kf_cut *cuts = reader->plan->cuts;
    kf_column *column = &batch->columns[field];
    size_t first = place->columns[0], last = first, count = batch->count;
    for (size_t i = 1; i < place->count; i++) {
        size_t next = place->columns[i];
        first = (cuts ? cuts[next].start < cuts[first].start : next < first) ? next : first;
        last = (cuts ? cuts[next].end > cuts[last].end : next > last) ? next : last;
    }
    kf_extent *spans = column->spans;
    const uint32_t *before = batch->ends + first;
    if (cuts || last > first) {
        for (size_t row = 0; row < count; row++) {
            kf_text cell = kf_raw_cell(reader, row, first, last);
            spans[row] =
                (kf_extent){(uint32_t)(cell.data - batch->text), (uint32_t)(cell.data + cell.size - batch->text)};
        }
    } else {
        if (reader->stride == 2) /* then they are in a row already */
            for (size_t row = 0; row < count; row++)
                kf_store64(spans + row, kf_load64(before + 2 * row) + 1);
        else if (reader->stride)
            pair_ends(spans, before, nullptr, reader->stride, count);
        else
            pair_ends(spans, before, batch->first, 0, count);
        if (count && spans->start == 0 && *before == UINT32_MAX)
            spans->end--; /* the end before the chunk is -1, which carried */
    }
    if (cuts || reader->dialect.delimiter == ' ')
        trim_trailing_spaces(batch, column);
}
