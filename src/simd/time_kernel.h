/* Parsing times of one shape, several rows at a time. */

/* Of the low 16 bits. */
KF_INLINE ints times_short(ints vector, int32_t factor) {
    return weigh((bytes)vector, (bytes)((ints){} + factor));
}

/* The day's number, where 0000-03-01 is 1, by the method of Neri and Schneider. Makes `wrong` negative for a date that
 * does not exist, and for 29 February, which is left to the general parser. */
KF_INLINE ints count_days(ints year, ints month, ints day, ints *wrong) {
    ints last_day = 30 + ((month + (month >> 3)) & 1) - ((month == 2) & 2);
    *wrong |= (year - 1) | (month - 1) | (day - 1) | (12 - month) | (last_day - day);
    ints early = month < 3;
    year += early;
    month += early & 12;
    ints century = times_short(year, 5243) >> 19;
    return (times_short(year, 1461) >> 2) - century + (century >> 2) + ((times_short(month, 979) - 2919) >> 5) + day;
}

typedef struct {
    ints year, month_and_day, clock, faults;
} time_pieces;

KF_INLINE time_pieces read_pieces(const char *text, const kf_extent *spans, const kf_time_shape *shape, bool has_tail) {
    static const uint16_t weights[8] = {100, 1, 128, 1, 3600, 60, 1, 0};
    ints pieces[4], faults[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        lane_pairs raw = has_tail ? load_lane_pairs(text, &spans[i].start, 8)
                                  : (lane_pairs){.head = load_lanes(text, &spans[i].start, 8)};
        bytes head = raw.head - repeat_lane(shape->lowest);
        bytes digits = shuffle(head, repeat_lane(shape->picks[0]));
        faults[i] = (ints)excess(head, repeat_lane(shape->range));
        if (has_tail) {
            bytes tail = raw.tail - repeat_lane(shape->lowest + 16);
            digits |= shuffle(tail, repeat_lane(shape->picks[1]));
            faults[i] |= (ints)excess(tail, repeat_lane(shape->range + 16));
        }
        pieces[i] = weigh(join_digits(digits), repeat_lane(weights));
    }
    transpose(pieces);
    return (time_pieces){pieces[0], pieces[1], pieces[2] + pieces[3], any_in_lanes(faults)};
}

/* The first digit of the minutes and of the seconds is at most 5, so only the hour is left to check. */
static kf_time_shape with_clock_limits(kf_time_shape shape) {
    for (size_t half = 0; half < 2; half++)
        for (size_t slot = 10; slot <= 12; slot += 2)
            if (shape.picks[half][slot] < 16)
                shape.range[16 * half + shape.picks[half][slot]] = 5;
    return shape;
}

static size_t times(const kf_cells *cells, const kf_time_shape *shape, int64_t *seconds, uint16_t *declined) {
    const uint64_t epoch = UINT64_C(719469) * 86400;
    const kf_cells in = *cells;
    const kf_time_shape form = with_clock_limits(*shape);
    uint16_t *out = declined;
    for (size_t first = 0; first < in.count; first += STRIP) {
        time_pieces strip[STRIP / INTS];
        size_t steps = (KF_MIN(STRIP, in.count - first) + INTS - 1) / INTS;
        for (size_t step = 0; step < steps; step++)
            strip[step] = read_pieces(in.text, in.spans + first + step * INTS, &form, form.size > 16);
        for (time_pieces *each = strip; each < strip + steps; each++) {
            ints wrong = (form.has_half ? 13 : 24) * 3600 - 1 - each->clock;
            if (form.has_half)
                each->clock += form.half_start - ((each->clock >= 12 * 3600) & (12 * 3600));
            each->year = count_days(each->year, each->month_and_day >> 7 | form.month,
                                    (each->month_and_day & 127) | form.day, &wrong);
            each->faults |= wrong >> 31;
        }
        for (size_t step = 0, row = first; step < steps; step++, row += INTS) {
            for (size_t half = 0; half < INTS; half += WORDS) {
                words days = widen((uint32_t *)&strip[step].year + half),
                      clock = widen((uint32_t *)&strip[step].clock + half);
                store(seconds + row + half, multiply(days, (words){} + 86400) + clock - epoch);
            }
            ints faults = strip[step].faults | (lane_sizes(in.spans + row) ^ (int32_t)form.size);
            out = decline(out, row, nonzero_ints(faults), in.count);
        }
    }
    return (size_t)(out - declined);
}
