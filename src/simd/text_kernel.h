/* Looking short texts up in a hash table, a row in each lane. */

/* The two halves of the rows' kf_short_text. */
typedef struct {
    bytes head[4], tail[4];
} text_group;

/* Returns a sum of multiples of each row's bytes. */
KF_INLINE naturals read_texts(const char *text, const kf_extent *spans, ints sizes, text_group *texts) {
    static const uint8_t places[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                       16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, INT8_MAX};
    static const uint16_t weights[16] = {0x6a09, 0xbb67, 0x3c6f, 0xa54f, 0x510f, 0x9b05, 0x5f83, 0x7be1,
                                         0xcbbb, 0x629b, 0x9159, 0x552f, 0x6733, 0x8eb5, 0xab0d, 0x47b5};
    ints sums[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        chars size = (chars)shuffle((bytes)sizes, (bytes){} + (uint8_t)(4 * i));
        lane_pairs raw = load_lane_pairs(text, &spans[i].start, 8);
        bytes head = texts->head[i] =
            (bytes)choose((longs)(size > (chars)repeat_lane(places)), (longs)raw.head, (longs)size);
        bytes tail = texts->tail[i] =
            (bytes)choose((longs)(size > (chars)repeat_lane(places + 16)), (longs)raw.tail, (longs)size);
        sums[i] = (ints)((naturals)weigh(head, repeat_lane(weights)) + (naturals)weigh(tail, repeat_lane(weights + 8)));
    }
    transpose(sums);
    return (naturals)sums[0] + (naturals)sums[1] + (naturals)sums[2] + (naturals)sums[3];
}

KF_INLINE uint64_t find_differences(const kf_short_text *known, const uint32_t *offsets, const text_group *texts) {
    ints faults[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        lane_pairs kept = load_lane_pairs(known->bytes, offsets + i, 4);
        faults[i] = (ints)((kept.head ^ texts->head[i]) | (kept.tail ^ texts->tail[i]));
    }
    return nonzero_ints(any_in_lanes(faults));
}

static size_t find_texts(const kf_cells *cells, const kf_text_index *index, uint32_t *hashes, uint32_t *ids,
                         uint16_t *declined) {
    const kf_cells in = *cells;
    const kf_text_index table = *index;
    uint16_t *out = declined;
    for (size_t first = 0; first < in.count; first += STRIP) {
        text_group strip[STRIP / INTS];
        uint32_t held[STRIP]; /* by each pass for the next: sizes, sums, slots, offsets */
        size_t count = KF_MIN(STRIP, in.count - first);
        for (size_t row = 0; row < count; row += INTS) {
            ints sizes = lane_sizes(in.spans + first + row);
            store(held + row,
                  (words)choose((longs)(sizes > KF_SHORT_TEXT), (longs)((ints){} + KF_SHORT_TEXT + 1), (longs)sizes));
        }
        for (size_t row = 0; row < count; row += INTS)
            store(held + row,
                  (words)read_texts(in.text, in.spans + first + row, (ints)load(held + row), &strip[row / INTS]));
        for (size_t row = 0; row < count; row += INTS) {
            naturals sum = (naturals)load(held + row), hash = (sum ^ sum >> 15) * 0x9e3779b1;
            store(hashes + first + row, (words)hash);
            store(held + row, (words)(hash >> table.shift));
        }
        for (size_t row = 0; row < count; row += INTS)
#pragma GCC unroll 16
            for (size_t i = row; i < row + INTS; i++) {
                uint32_t id = table.slots[held[i]];
                __asm__("" : "+r"(id)); /* keeps the compiler from packing these into a vector, which is slower */
                ids[first + i] = id;
            }
        for (size_t row = 0; row < count; row += INTS)
            store(held + row, (words)((naturals)load(ids + first + row) * sizeof(kf_short_text)));
        for (size_t row = 0; row < count; row += INTS)
            out = decline(out, first + row, find_differences(table.texts, held + row, &strip[row / INTS]), in.count);
    }
    return (size_t)(out - declined);
}
