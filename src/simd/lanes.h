/* What the vector kernels share. A lane is 16 bytes of a vector. A kernel set includes vector.h, then defines these,
 * then includes this file and the kernels:
 *
 *   load_lanes(text, at, n)  lane k from text + at[n * k]     repeat_lane(bytes)    the same in every lane
 *   load_wholes(text, at, n) 32 bytes from each such place    halve(wholes)         their first and second lanes
 *   load_words(text, at)     word k from text + at[2 * k]     nonzero_ints(v)       a bit for each that is not 0
 *   widen(ints)              32-bit numbers into words        narrow(a, b)          the low halves of their words
 *   shuffle(v, picks)        within each lane; 0x80 picks 0   excess(a, b)          max(a - b, 0) of each byte
 *   join_digits(v)           10 * a + b of each byte pair     weigh(v, weights)     a * x + b * y of 16-bit pairs
 *   sum_bytes(v)             of each word                     multiply(a, b)        the low halves of words
 *   choose(mask, a, b)       a's bytes where the mask is set  shift_left(v, counts) of words; undefined past 63
 *   word_signs(v)            the top bit of each word         has_any(v)            whether any bit is set
 *   zip_ints_low/high, zip_words_low/high                     interleave within each lane */

/* A kernel is several short loops over a strip of rows, since the processor overlaps more rounds of those. */
enum { STRIP = 128 };

/* Lists the rows from `first` on whose bits are set, as far as `count`. */
KF_INLINE uint16_t *decline(uint16_t *declined, size_t first, uint64_t rows, size_t count) {
    for (; KF_UNLIKELY(rows) && first + (size_t)__builtin_ctzll(rows) < count; rows &= rows - 1)
        *declined++ = (uint16_t)(first + (size_t)__builtin_ctzll(rows));
    return declined;
}

KF_INLINE lane_pairs load_lane_pairs(const char *text, const uint32_t *at, size_t step) {
    if (VECTOR_SIZE == 64) /* half as many loads pay for the shuffles */
        return halve(load_wholes(text, at, step));
    return (lane_pairs){load_lanes(text, at, step), load_lanes(text + 16, at, step)};
}

KF_INLINE words sizes_of(const kf_extent *spans) {
    return (load(spans) - (load(spans) << 32)) >> 32;
}

/* Of as many spans as a vector has ints. */
KF_INLINE ints lane_sizes(const kf_extent *spans) {
    words low = load(spans), high = load(spans + WORDS);
    return narrow((low >> 32) - low, (high >> 32) - high);
}

/* Four lanes of four numbers each become four lanes of first, second, third and fourth numbers. */
KF_INLINE void transpose(ints *v) {
    ints a = zip_ints_low(v[0], v[1]), b = zip_ints_high(v[0], v[1]);
    ints c = zip_ints_low(v[2], v[3]), d = zip_ints_high(v[2], v[3]);
    v[0] = zip_words_low(a, c), v[1] = zip_words_high(a, c);
    v[2] = zip_words_low(b, d), v[3] = zip_words_high(b, d);
}

/* Each lane of four vectors becomes one int, in the order of `transpose`, which is zero only if the lane is. */
KF_INLINE ints any_in_lanes(const ints *v) {
    ints first = zip_ints_low(v[0], v[1]) | zip_ints_high(v[0], v[1]);
    ints second = zip_ints_low(v[2], v[3]) | zip_ints_high(v[2], v[3]);
    return zip_words_low(first, second) | zip_words_high(first, second);
}

/* Likewise, but the int is the sum of the lane's. */
KF_INLINE naturals sum_of_lanes(const ints *v) {
    ints first = (ints)((naturals)zip_ints_low(v[0], v[1]) + (naturals)zip_ints_high(v[0], v[1]));
    ints second = (ints)((naturals)zip_ints_low(v[2], v[3]) + (naturals)zip_ints_high(v[2], v[3]));
    return (naturals)zip_words_low(first, second) + (naturals)zip_words_high(first, second);
}
