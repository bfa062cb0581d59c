/* Parsing numbers, several rows at a time, and finding their bounds. */

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

static const uint16_t HUNDREDS[8] = {100, 1, 100, 1, 100, 1, 100, 1};

/* Of the eight digits in each word. */
KF_INLINE words join_number(bytes digits) {
    words halves = (words)weigh(join_digits(digits), repeat_lane(HUNDREDS));
    return multiply(halves, (words){} + 10000) + (halves >> 32);
}

KF_INLINE words with_sign(words size, words is_negative) {
    return (size ^ is_negative) - is_negative;
}

KF_INLINE words check_suffix(const char *text, const kf_extent *spans, const kf_number_shape *shape) {
    uint64_t suffix_bits = ~first_bits(64 - 8 * (size_t)shape->suffix_size);
    return shape->suffix_size ? (load_words(text - 8, &spans->end) & suffix_bits) ^ shape->suffix : (words){};
}

/* The usual number fits a word, and its mark stands where the column's places put it:
 *
 *   text            -43.5,ab   the 8 bytes that start with the number
 *   digits          000043.5   the sign is cleared, and what follows is shifted out
 *   mark closed up  00000435 */
typedef struct {
    uint64_t lowest, range;
    uint8_t picks[16];
} usual_number;

static usual_number describe_usual(const kf_number_shape *shape) {
    unsigned mark = 7 - shape->places % 8;
    usual_number usual = {0, EACH_BYTE(9), {}};
    if (shape->places) {
        usual.lowest = (uint64_t)(shape->mark ^ '0') << 8 * mark;
        usual.range ^= (uint64_t)9 << 8 * mark;
    }
    for (unsigned at = 0; at < 16; at++)
        usual.picks[at] = (uint8_t)(!shape->places || at % 8 > mark ? at : at % 8 ? at - 1 : 0x80);
    return usual;
}

KF_INLINE words out_of_range(words digits, const usual_number *usual) {
    return (words)excess((bytes)digits, (bytes)((words){} + usual->range));
}

/* Returns a bit for each vector of results that has a number of another kind. A number of the wrong size or suffix has
 * all of its bits set, which puts it out of range. */
KF_INLINE uint64_t take_usual(kf_cells in, const kf_number_shape *shape, const usual_number *usual, int64_t *results) {
    words digits[STRIP / WORDS], is_negative[STRIP / WORDS], any = {};
    size_t steps = (in.count + WORDS - 1) / WORDS;
#pragma GCC unroll 2
    for (size_t step = 0; step < steps; step++) {
        const kf_extent *spans = in.spans + step * WORDS;
        words text = load_words(in.text, &spans->start) ^ EACH_BYTE('0'), first = text & 0xff;
        words minus = (words)(first == ('-' ^ '0')), has_sign = minus | (words)(first == ('+' ^ '0'));
        words spare_bits = multiply(8 + shape->suffix_size + load(spans) - (load(spans) >> 32), (words){} + 8);
        words has_wrong_size = (words)((longs)spare_bits > (longs)(56 + has_sign));
        digits[step] = (shift_left(text ^ (first & has_sign), spare_bits) ^ usual->lowest) | has_wrong_size;
        is_negative[step] = minus;
    }
    for (size_t step = 0; shape->suffix_size && step < steps; step++)
        digits[step] |= (words)(check_suffix(in.text, in.spans + step * WORDS, shape) != 0);
#pragma GCC unroll 2
    for (size_t step = 0; step < steps; step++) {
        any |= out_of_range(digits[step], usual);
        words size = join_number(shuffle((bytes)digits[step], repeat_lane(usual->picks)));
        store(results + step * WORDS, with_sign(size, is_negative[step]));
    }
    uint64_t unusual = 0;
    for (size_t step = has_any(any) ? 0 : steps; step < steps; step++)
        unusual |= (uint64_t)has_any(out_of_range(digits[step], usual)) << step;
    return unusual;
}

/* Any other number has a lane, in which one shuffle closes up the mark and adds the places that are missing:
 *
 *   text    ab,-1234567.89   with 4 places
 *   digits  00012345678900 */
typedef struct {
    words halves, minus, faults;
} number_lanes;

KF_INLINE number_lanes read_lanes(bytes text, bytes size, const kf_number_shape *shape) {
    enum { A_MARK = 32 };
    static const uint8_t places[16] = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
    const bytes place = repeat_lane(places), first = (bytes)(place + 1 == size), minus = (bytes)(text == '-') & first;
    bytes used = (bytes)((chars)size > (chars)place) & ~minus & ~((bytes)(text == '+') & first);
    bytes marks = (bytes)(text == (uint8_t)shape->mark) & used, digits = (text ^ '0') & used & ~marks;
    /* The mark's place, which is the number of decimals, reaches every byte. Two marks add up to too much. */
    words sums = sum_bytes((words)(marks & (place + A_MARK)));
    bytes sum = shuffle((bytes)sums, (bytes){}) + shuffle((bytes)sums, (bytes){} + 8);
    bytes decimals = sum & (A_MARK - 1), has_mark = (bytes)(sum != 0), missing = (uint8_t)shape->places - decimals;
    bytes is_whole = (bytes)((chars)place >= (int8_t)shape->places);
    bytes picks = (15 - place + missing + (has_mark & is_whole)) | (bytes)((chars)missing > (chars)place);
    bytes is_too_long = excess(size + missing + has_mark, (bytes){} + KF_NARROW_DIGITS);
    bytes ends_badly = (marks | ~used) & (bytes)(place == 0);
    words has_two_marks = (sums | (words)sum >> 56) & ~(2 * A_MARK - 1);
    words faults = (words)(excess(digits, (bytes){} + 9) | is_too_long | ends_badly | (missing & 0x80)) | has_two_marks;
    return (number_lanes){join_number(shuffle(digits, picks)), (words)minus, faults};
}

KF_INLINE words first_words(words even, words odd) {
    return (words)zip_words_low((ints)even, (ints)odd);
}

KF_INLINE words second_words(words even, words odd) {
    return (words)zip_words_high((ints)even, (ints)odd);
}

/* Returns a bit for each row that it declines. */
KF_INLINE uint64_t take_any(const char *text, const kf_extent *spans, const kf_number_shape *shape, int64_t *results) {
    const char *start = text - 16 - shape->suffix_size;
    words sizes = sizes_of(spans) - shape->suffix_size, fits = (words)((sizes - 1) >> 4 == 0);
    store(results, (words){});
    if (!has_any(fits))
        return first_bits(WORDS);
    number_lanes even = read_lanes(load_lanes(start, &spans[0].end, 4), shuffle((bytes)sizes, (bytes){}), shape);
    number_lanes odd = read_lanes(load_lanes(start, &spans[1].end, 4), shuffle((bytes)sizes, (bytes){} + 8), shape);
    words size =
        multiply(first_words(even.halves, odd.halves), (words){} + 100'000'000) + second_words(even.halves, odd.halves);
    words minus = first_words(even.minus, odd.minus) | second_words(even.minus, odd.minus);
    words faults = first_words(even.faults, odd.faults) | second_words(even.faults, odd.faults);
    words is_right = fits & (words)((faults | check_suffix(text, spans, shape)) == 0);
    store(results, with_sign(size, (words)(minus != 0)) & is_right);
    return word_signs(is_right) ^ first_bits(WORDS);
}

static size_t numbers(const kf_cells *cells, const kf_number_shape *shape, int64_t *results, uint16_t *declined) {
    const kf_cells in = *cells;
    const kf_number_shape form = *shape;
    const usual_number usual = describe_usual(shape);
    bool has_usual = form.places < 8;
    uint16_t *out = declined;
    for (size_t first = 0; first < in.count; first += STRIP) {
        kf_cells strip = {in.text, in.spans + first, KF_MIN(STRIP, in.count - first)};
        uint64_t all = first_bits((strip.count + WORDS - 1) / WORDS);
        uint64_t unusual = has_usual ? take_usual(strip, &form, &usual, results + first) : all;
        has_usual = unusual != all;
        for (; unusual; unusual &= unusual - 1) {
            size_t row = first + (size_t)__builtin_ctzll(unusual) * WORDS;
            out = decline(out, row, take_any(in.text, in.spans + row, &form, results + row), in.count);
        }
    }
    return (size_t)(out - declined);
}

KF_INLINE words number_text(const char *text, const kf_extent *spans, words *faults) {
    words spare = 8 - sizes_of(spans), used = ~(words){} << ((spare << 3) & 63);
    bytes digits = (bytes)((load_words(text - 8, &spans->end) ^ EACH_BYTE('0')) & used);
    *faults |= spare >> 3 | (words)excess(digits, (bytes){} + 9);
    return join_number(digits - (bytes)used);
}

static bool number_texts(const kf_cells *cells, uint32_t *results) {
    const kf_cells in = *cells;
    words faults = {};
    size_t row = 0;
    for (; row + INTS <= in.count; row += INTS) {
        words low = number_text(in.text, in.spans + row, &faults);
        store(results + row, (words)narrow(low, number_text(in.text, in.spans + row + WORDS, &faults)));
    }
    return !has_any(faults) &&
           kf_scalar_kernels.number_texts(&(kf_cells){in.text, in.spans + row, in.count - row}, results + row);
}

static kf_bounds bounds(const int64_t *values, size_t count) {
    enum { CHAINS = 4, STEP = CHAINS * WORDS };
    longs least[CHAINS] = {}, most[CHAINS] = {};
    size_t row = 0;
    for (; row + STEP <= count; row += STEP)
        for (size_t i = 0; i < CHAINS; i++) {
            longs next = (longs)load(values + row + i * WORDS);
            least[i] = choose(next < least[i], next, least[i]);
            most[i] = choose(next > most[i], next, most[i]);
        }
    kf_bounds found = kf_scalar_kernels.bounds(values + row, count - row);
    for (size_t i = 0; i < STEP; i++) {
        found.least = KF_MIN(found.least, least[i / WORDS][i % WORDS]);
        found.most = KF_MAX(found.most, most[i / WORDS][i % WORDS]);
    }
    return found;
}
