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

/* How many ends come before each stretch, and after the last. */
KF_INLINE void count_ends(const uint64_t *blocks, size_t *before) {
    __asm__("" : "+r"(blocks)); /* or the compiler takes them out of a vector, which is slower than loading them */
    before[0] = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < INTS; i += 2) {
        before[i + 1] = before[i] + (size_t)__builtin_popcount((uint32_t)blocks[i / 2]);
        before[i + 2] = before[i] + (size_t)__builtin_popcountll(blocks[i / 2]);
    }
}

/* Writes four for each stretch whether or not it has so many, since a loop of varying length would be mispredicted. */
KF_INLINE void put_four(uint32_t *out, const size_t *before, const ints *offsets) {
#pragma GCC unroll 16
    for (size_t i = 0; i < INTS; i++)
        put_lane(out + before[i], offsets[i % 4], i / 4);
}

/* What is written in excess falls only on the first ends of later stretches, so the first four go last. */
static void put_rest(uint32_t *out, const uint64_t *blocks, naturals bits, naturals starts) {
    ints offsets[4];
    size_t before[INTS + 1];
    take_four(&bits, starts, offsets);
    if (has_any((words)bits))
        put_rest(out + 4, blocks, bits, starts);
    count_ends(blocks, before);
    put_four(out, before, offsets);
}

/* `blocks` is followed by a vector of zeros. */
static uint32_t *list_ends(uint32_t *out, size_t at, const uint64_t *blocks, size_t count) {
    naturals starts;
    for (uint32_t i = 0; i < INTS; i++)
        starts[i] = (uint32_t)at + 32 * i - MINUS_ONE;
    for (const uint64_t *end = blocks + count; blocks < end; blocks += WORDS, starts += 32 * INTS) {
        naturals bits = (naturals)load(blocks);
        ints offsets[4], more[4];
        size_t before[INTS + 1];
        count_ends(blocks, before);
        take_four(&bits, starts, offsets);
        if (has_any((words)bits)) {
            take_four(&bits, starts, more);
            if (KF_UNLIKELY(has_any((words)bits)))
                put_rest(out + 8, blocks, bits, starts);
            put_four(out + 4, before, more);
        }
        put_four(out, before, offsets);
        out += before[INTS];
    }
    return out;
}
