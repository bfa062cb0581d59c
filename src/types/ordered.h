/* Values as bytes that sort the way the values do, so that the engine needs to know only bytes. No encoding is a
 * prefix of another of its type, so fields can follow one another, and inverting a field's bytes reverses its order.
 * Equal values give equal bytes. Writers return the end; readers move `*at`. Both need KF_SLACK. */
#ifndef KF_TYPES_ORDERED_H
#define KF_TYPES_ORDERED_H

#include "types/calendar.h"
#include "types/decimal.h"

/* Sorts after any field, in either direction. */
enum { KF_ORDERED_MISSING = 0xff, KF_ORDERED_MOST = 24 /* bytes in an integer, time or decimal */ };

/* -64 to 63 are the bytes 40 to BF. Other numbers have a first byte that gives their sign and length. */
KF_INLINE uint8_t *kf_put_integer(uint8_t *out, int64_t number) {
    uint64_t sign = (uint64_t)(number >> 63), magnitude = (uint64_t)number ^ sign;
    if (magnitude < 64) {
        *out = (uint8_t)(0x80 + number);
        return out + 1;
    }
    uint64_t more = (uint64_t)(63 ^ __builtin_clzll(magnitude)) / 8;
    *out = (uint8_t)((0xc0 + more) ^ sign);
    kf_store64(out + 1, __builtin_bswap64((uint64_t)number << (56 - 8 * more)));
    return out + 2 + more;
}

/* `flip` is 0, or all ones to read inverted bytes. */
KF_INLINE int64_t kf_get_flipped_integer(const uint8_t **at, uint64_t flip) {
    uint64_t sign = 0 - (uint64_t)(**at < 0x80), head = (uint8_t)(**at ^ sign);
    uint64_t magnitude = head - 0x80;
    if (head >= 0xc0) {
        magnitude = (__builtin_bswap64(kf_load64(*at + 1)) ^ sign) >> (56 - 8 * (head & 7));
        *at += 1 + (head & 7);
    }
    ++*at;
    return (int64_t)(magnitude ^ sign ^ flip);
}

KF_INLINE int64_t kf_get_integer(const uint8_t **at) {
    return kf_get_flipped_integer(at, 0);
}

/* Twice the seconds, plus one if a fraction follows. */
KF_INLINE uint8_t *kf_put_ordered_time(uint8_t *out, kf_time time) {
    out = kf_put_integer(out, time.seconds * 2 + (time.nanos != 0));
    return time.nanos ? kf_put_integer(out, time.nanos) : out;
}

KF_INLINE kf_time kf_get_ordered_time(const uint8_t **at, uint64_t flip) {
    int64_t doubled = kf_get_flipped_integer(at, flip);
    return (kf_time){doubled >> 1, doubled & 1 ? (uint32_t)kf_get_flipped_integer(at, flip) : 0};
}

static inline void kf_invert(uint8_t *start, const uint8_t *end) {
    for (; start < end; start++)
        *start = (uint8_t)~*start;
}

uint8_t *kf_put_ordered_decimal(uint8_t *out, kf_decimal value);
kf_decimal kf_get_ordered_decimal(const uint8_t **at, uint64_t flip);

typedef struct {
    int64_t tag;
    uint64_t bytes; /* up to seven, and then how many */
} kf_cached_decimal;

/* Readings repeat, and looking one's encoding up is quicker than dividing it into digits. Start from {}. */
typedef struct {
    kf_cached_decimal entries[1 << 12];
} kf_decimal_cache;

uint8_t *kf_put_uncached_decimal(uint8_t *out, int64_t digits, int exponent, kf_cached_decimal *entry, int64_t tag);

/* For up to 17 digits, and an exponent from -18 to 0. */
KF_INLINE uint8_t *kf_put_cached_decimal(kf_decimal_cache *cache, uint8_t *out, int64_t digits, int exponent) {
    kf_cached_decimal *entry = &cache->entries[(uint64_t)digits % KF_COUNT(cache->entries)];
    const int64_t tag = digits * 32 + 1 - exponent;
    const uint64_t bytes = entry->bytes;
    kf_store64(out, bytes);
    return KF_LIKELY(entry->tag == tag) ? out + (bytes >> 56)
                                        : kf_put_uncached_decimal(out, digits, exponent, entry, tag);
}

static inline size_t kf_ordered_text_most(size_t size) {
    return 2 * size + KF_ORDERED_MOST;
}

/* In byte order. */
uint8_t *kf_put_ordered_bytes(uint8_t *out, kf_text text);
/* In the order of keys: all-digit texts first, by number and then length. */
uint8_t *kf_put_ordered_text(uint8_t *out, kf_text text);
void kf_skip_ordered_text(const uint8_t **at, uint64_t flip);
/* Reads either. Copies at most `room` bytes, and returns the whole size. */
size_t kf_get_ordered_text(const uint8_t **at, uint64_t flip, char *out, size_t room);

#endif
