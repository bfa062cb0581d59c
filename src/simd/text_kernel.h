/* Looking short texts up in a hash table, as many rows at a time as a vector has ints. */

/* For each size, zeros and then that size's padding. */
#define PAD_1(size, at) ((at) >= (size) || (at) == KF_SHORT_TEXT ? KF_PADDING + (size) : 0)
#define PAD_4(size, at) PAD_1(size, at), PAD_1(size, (at) + 1), PAD_1(size, (at) + 2), PAD_1(size, (at) + 3)
#define PAD_16(size, at) PAD_4(size, at), PAD_4(size, (at) + 4), PAD_4(size, (at) + 8), PAD_4(size, (at) + 12)
#define PADS_1(size) PAD_16(size, 0), PAD_16(size, 16)
#define PADS_4(size) PADS_1(size), PADS_1((size) + 1), PADS_1((size) + 2), PADS_1((size) + 3)
#define PADS_16(size) PADS_4(size), PADS_4((size) + 4), PADS_4((size) + 8), PADS_4((size) + 12)
alignas(64) static const uint8_t PADDINGS[] = {PADS_16(0), PADS_16(16), PADS_1(KF_SHORT_TEXT + 1)};

/* The rows' kf_short_text. */
typedef struct {
    bytes low[4], high[4];
} text_group;

KF_INLINE bytes pad(bytes text, bytes padding) {
    return (bytes)choose((longs)((chars)padding < 0), (longs)padding, (longs)text);
}

/* Returns a sum of multiples of each row's bytes. */
KF_INLINE naturals read_texts(const char *text, const kf_extent *spans, const uint32_t *paddings, text_group *texts) {
    static const uint16_t factors[16] = {0x6a09, 0xbb67, 0x3c6f, 0xa54f, 0x510f, 0x9b05, 0x5f83, 0x7be1,
                                         0xcbbb, 0x629b, 0x9159, 0x552f, 0x6733, 0x8eb5, 0xab0d, 0x47b5};
    const wholes weights = load_wholes((const char *)factors, (const uint32_t[1]){}, 0);
    ints low[4], high[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        wholes raw = load_wholes(text, &spans[i].start, 8),
               padding = load_wholes((const char *)PADDINGS, paddings + i, 4);
        low[i] = weigh(texts->low[i] = pad(raw.low, padding.low), weights.low);
        high[i] = weigh(texts->high[i] = pad(raw.high, padding.high), weights.high);
    }
    lane_pairs sums = halve((wholes){(bytes)sum_of_lanes(low), (bytes)sum_of_lanes(high)});
    return (naturals)sums.head + (naturals)sums.tail;
}

/* Returns a bit for each row whose slot holds another text. */
KF_INLINE uint64_t look_up(kf_text_index table, const uint32_t *places, const text_group *texts, uint32_t *ids) {
    uint32_t offsets[INTS];
#pragma GCC unroll 16
    for (size_t i = 0; i < INTS; i++) {
        uint32_t id = table.slots[places[i]];
        __asm__("" : "+r"(id)); /* keeps the compiler from packing these into a vector, which is slower */
        ids[i] = id;
        offsets[i] = id * sizeof(kf_short_text);
    }
    ints low[4], high[4], any = {};
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        wholes kept = load_wholes(table.texts->bytes, offsets + i, 4);
        any |= (low[i] = (ints)(kept.low ^ texts->low[i])) | (high[i] = (ints)(kept.high ^ texts->high[i]));
    }
    if (KF_LIKELY(!has_any((words)any)))
        return 0;
    lane_pairs faults = halve((wholes){(bytes)any_in_lanes(low), (bytes)any_in_lanes(high)});
    return nonzero_ints((ints)(faults.head | faults.tail));
}

static size_t find_texts(const kf_cells *cells, const kf_text_index *index, uint32_t *hashes, uint32_t *ids,
                         uint16_t *declined) {
    const kf_cells in = *cells;
    const kf_text_index table = *index;
    uint16_t *out = declined;
    for (size_t first = 0; first < in.count; first += STRIP) {
        text_group strip[STRIP / INTS];
        uint32_t held[STRIP]; /* by each pass for the next: offsets of paddings, sums, slots */
        size_t count = KF_MIN(STRIP, in.count - first);
        for (size_t row = 0; row < count; row += INTS) {
            naturals sizes = (naturals)lane_sizes(in.spans + first + row);
            longs kept = choose((longs)(sizes > KF_SHORT_TEXT), (longs)((ints){} + KF_SHORT_TEXT + 1), (longs)sizes);
            store(held + row, (words)((naturals)kept * sizeof(kf_short_text)));
        }
        for (size_t row = 0; row < count; row += INTS) {
            const kf_extent *spans = in.spans + first + row;
            for (size_t i = 0; i < INTS / 4; i++)
                __builtin_prefetch(in.text + spans->start + 1024 + 64 * i);
            store(held + row, (words)read_texts(in.text, spans, held + row, &strip[row / INTS]));
        }
        for (size_t row = 0; row < count; row += INTS) {
            naturals sum = (naturals)load(held + row), hash = (sum ^ sum >> 15) * 0x9e3779b1;
            store(hashes + first + row, (words)hash);
            store(held + row, (words)(hash >> table.shift));
        }
        for (size_t row = 0; row < count; row += INTS)
            out =
                decline(out, first + row, look_up(table, held + row, &strip[row / INTS], ids + first + row), in.count);
    }
    return (size_t)(out - declined);
}
