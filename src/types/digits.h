/* Decimal digits to and from text, eight at a time in a little-endian word. Private to this folder. */
#ifndef KF_TYPES_DIGITS_H
#define KF_TYPES_DIGITS_H

#include "base/text.h"

constexpr uint64_t KF_ZEROS = 0x3030303030303030;

enum { KF_EIGHT_DIGITS = 100'000'000 };

extern const uint32_t kf_four_digits[10000];

/* 1234 gives the bytes 0 0 0 0 1 2 3 4. */
KF_INLINE uint64_t kf_spread_digits(uint32_t number) {
    return kf_four_digits[number / 10000] | (uint64_t)kf_four_digits[number % 10000] << 32;
}

/* Of spread digits. Both count at most seven. */
KF_INLINE int kf_leading_zeros(uint64_t spread) {
    return (int)((unsigned)__builtin_ctzll(spread | UINT64_C(1) << 56) / 8);
}

KF_INLINE int kf_trailing_zeros(uint64_t spread) {
    return kf_leading_zeros(__builtin_bswap64(spread));
}

KF_INLINE bool kf_are_eight_digits(uint64_t word) {
    return !(((word + 0x4646464646464646) | (word - KF_ZEROS)) & 0x8080808080808080);
}

KF_INLINE uint32_t kf_gather_digits(uint64_t word) {
    uint64_t twos = ((word & 0x0f0f0f0f0f0f0f0f) * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    uint64_t fours = (twos * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return (uint32_t)(fours * (UINT64_C(10000) << 32 | 1) >> 32);
}

/* The last `count` of eight spread digits, 1 to 8 of them. Always writes eight bytes. */
KF_INLINE char *kf_put_last_digits(char *out, uint64_t spread, int count) {
    kf_store64(out, (spread | KF_ZEROS) >> (64 - 8 * count));
    return out + count;
}

KF_INLINE char *kf_put_pair(char *out, size_t number) {
    uint16_t pair = (uint16_t)(kf_four_digits[number] >> 16 | KF_ZEROS);
    memcpy(out, &pair, sizeof pair);
    return out + sizeof pair;
}

KF_INLINE char *kf_put_marked_pair(char *out, char mark, size_t number) {
    *out = mark;
    return kf_put_pair(out + 1, number);
}

#endif
