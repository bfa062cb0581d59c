/* From bits to the list of their offsets, for several 32-byte stretches of text at a time: one in each element.
 * A set that includes this defines put_lane(to, v, k), which stores lane k. */

/* The sign and exponent of -2^0 as a float. */
enum { MINUS_ONE = 0x17f };

/* Takes the four lowest bits off each element, and leaves their offsets in a lane for each. x | -x is minus the lowest
 * bit, so its exponent as a float is that bit's place. */
KF_INLINE void take_four(naturals *bits, naturals starts, ints *offsets) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        naturals negated = -*bits;
        offsets[i] = (ints)(((naturals) __builtin_convertvector((ints)(*bits | negated), floats) >> 23) + starts);
        *bits &= ~negated;
    }
    transpose(offsets);
}

/* Writes four for each stretch whether or not it has so many, since a loop of varying length would be mispredicted.
 * Returns how many the stretches have in all. */
KF_INLINE size_t put_four(uint32_t *out, const uint64_t *blocks, const ints *offsets) {
    uint32_t stretches[INTS];
    memcpy(stretches, blocks, sizeof stretches);
    size_t total = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < INTS; i++) {
        put_lane(out + total, offsets[i % 4], i / 4);
        total += (size_t)__builtin_popcount(stretches[i]);
    }
    return total;
}

/* What is written in excess falls only on the first ends of later stretches, so the first four go last. */
static void put_rest(uint32_t *out, const uint64_t *blocks, naturals bits, naturals starts) {
    ints offsets[4];
    take_four(&bits, starts, offsets);
    if (has_any((words)bits))
        put_rest(out + 4, blocks, bits, starts);
    put_four(out, blocks, offsets);
}

/* `blocks` is followed by a vector of zeros. */
static uint32_t *list_ends(uint32_t *out, size_t at, const uint64_t *blocks, size_t count) {
    naturals starts;
    for (uint32_t i = 0; i < INTS; i++)
        starts[i] = (uint32_t)at + 32 * i - MINUS_ONE;
    for (const uint64_t *end = blocks + count; blocks < end; blocks += WORDS, starts += 32 * INTS) {
        naturals bits = (naturals)load(blocks);
        ints offsets[4], more[4];
        take_four(&bits, starts, offsets);
        if (has_any((words)bits)) {
            take_four(&bits, starts, more);
            if (KF_UNLIKELY(has_any((words)bits)))
                put_rest(out + 8, blocks, bits, starts);
            put_four(out + 4, blocks, more);
        }
        out += put_four(out, blocks, offsets);
    }
    return out;
}
