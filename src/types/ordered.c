#include "types/ordered.h"

#include "base/limits.h"

/* A decimal is 0.AABBCC * 100^scale: a byte for the scale, then 2 * AA + 1 for each pair of digits, the last without
 * the 1. A negative one is the inverse of its magnitude. So 43.5 is C1 57 64. */
enum { ZERO = 0x80, TINY = 0x81, SCALE_ZERO = 0xc0, HUGE = 0xfe, LARGEST_SCALE = 60 };

/* A text is a number and its count of leading zeros, or has one of these first. */
enum { LONG_NUMBER = 0xd0, WORD = 0xe0, ESCAPE = 1, NUMBER_DIGITS = 18 };

/* Lowest first, and returns how many. */
static size_t split_pairs(kf_uint128 magnitude, bool shifted, uint8_t *pairs) {
    size_t count = 0;
    if (shifted)
        magnitude *= 10;
    for (; KF_UNLIKELY(magnitude >> 64); magnitude /= 100)
        pairs[count++] = (uint8_t)(magnitude % 100);
    for (uint64_t rest = (uint64_t)magnitude; rest; rest /= 100)
        pairs[count++] = (uint8_t)(rest % 100);
    return count;
}

uint8_t *kf_put_ordered_decimal(uint8_t *out, kf_decimal value) {
    uint8_t pairs[20], *start = out;
    size_t count =
        split_pairs((kf_uint128)(value.digits < 0 ? -value.digits : value.digits), value.exponent & 1, pairs);
    if (!count) {
        *out = ZERO;
        return out + 1;
    }
    int scale = (value.exponent >> 1) + (int)count;
    if (scale >= -LARGEST_SCALE && scale <= LARGEST_SCALE) {
        *out++ = (uint8_t)(SCALE_ZERO + scale);
    } else {
        *out++ = scale < 0 ? TINY : HUGE;
        out = kf_put_integer(out, scale);
    }
    size_t last = 0;
    while (last < count - 1 && !pairs[last])
        last++;
    while (count-- > last)
        *out++ = (uint8_t)(2 * pairs[count] + (count > last));
    if (value.digits < 0)
        kf_invert(start, out);
    return out;
}

uint8_t *kf_put_uncached_decimal(uint8_t *out, int64_t digits, int exponent, kf_cached_decimal *entry, int64_t tag) {
    size_t size = (size_t)(kf_put_ordered_decimal(out, (kf_decimal){digits, exponent}) - out);
    if (size < sizeof entry->bytes)
        *entry = (kf_cached_decimal){tag, kf_load64(out) << 8 >> 8 | size << 56};
    return out + size;
}

kf_decimal kf_get_ordered_decimal(const uint8_t **at, uint64_t flip) {
    uint8_t head = (uint8_t)(*(*at)++ ^ flip);
    if (head == ZERO)
        return (kf_decimal){};
    bool negative = head < ZERO;
    if (negative)
        head = (uint8_t)~head, flip = ~flip;
    int exponent = 2 * (head == TINY || head == HUGE ? (int)kf_get_flipped_integer(at, flip) : head - SCALE_ZERO);
    kf_int128 digits = 0;
    uint8_t pair;
    for (; (pair = (uint8_t)(*(*at)++ ^ flip)) & 1; exponent -= 2)
        digits = digits * 100 + pair / 2;
    bool is_short = pair % 20 == 0;
    digits = is_short ? digits * 10 + pair / 20 : digits * 100 + pair / 2;
    return (kf_decimal){negative ? -digits : digits, exponent - (is_short ? 1 : 2)};
}

static bool has_low_byte(uint64_t word) {
    return (word - 0x0202020202020202) & ~word & 0x8080808080808080;
}

uint8_t *kf_put_ordered_bytes(uint8_t *out, kf_text text) {
    *out++ = WORD;
    size_t at = 0;
    for (; at + 8 <= text.size && !has_low_byte(kf_load64(text.data + at)); at += 8)
        out = mempcpy(out, text.data + at, 8);
    for (; at < text.size; at++) {
        uint8_t byte = (uint8_t)text.data[at];
        if (KF_UNLIKELY(byte <= ESCAPE))
            *out++ = ESCAPE, byte++;
        *out++ = byte;
    }
    *out = 0;
    return out + 1;
}

uint8_t *kf_put_ordered_text(uint8_t *out, kf_text text) {
    size_t size = 0, zeros = 0;
    uint64_t number = 0;
    for (; size < text.size && kf_is_digit(text.data[size]); size++)
        number = number * 10 + (uint64_t)(text.data[size] - '0');
    if (size < text.size || !size)
        return kf_put_ordered_bytes(out, text);
    while (zeros + 1 < size && text.data[zeros] == '0')
        zeros++;
    if (size - zeros <= NUMBER_DIGITS) {
        out = kf_put_integer(out, (int64_t)number);
    } else {
        *out++ = LONG_NUMBER;
        out = mempcpy(kf_put_integer(out, (int64_t)(size - zeros)), text.data + zeros, size - zeros);
    }
    return kf_put_integer(out, (int64_t)zeros);
}

static size_t get_word(const uint8_t **at, uint8_t flip, char *out, size_t room) {
    const uint8_t *in = *at;
    size_t size = 0;
    for (; !flip && size + 8 <= room && !has_low_byte(kf_load64(in)); in += 8, size += 8)
        memcpy(out + size, in, 8);
    for (uint8_t byte; (byte = *in++ ^ flip); size++) {
        if (KF_UNLIKELY(byte == ESCAPE))
            byte = (uint8_t)((*in++ ^ flip) - 1);
        if (size < room)
            out[size] = (char)byte;
    }
    *at = in;
    return size;
}

void kf_skip_ordered_text(const uint8_t **at, uint64_t flip) {
    uint8_t head = (uint8_t)(**at ^ flip);
    if (head == WORD) {
        *at = (const uint8_t *)rawmemchr(*at, (uint8_t)flip) + 1;
        return;
    }
    *at += head == LONG_NUMBER;
    int64_t number = kf_get_flipped_integer(at, flip);
    *at += head == LONG_NUMBER ? number : 0;
    (void)kf_get_flipped_integer(at, flip);
}

size_t kf_get_ordered_text(const uint8_t **at, uint64_t flip, char *out, size_t room) {
    uint8_t head = (uint8_t)(**at ^ flip), digit_flip = 0;
    if (head == WORD)
        return ++*at, get_word(at, (uint8_t)flip, out, room);
    char number[NUMBER_DIGITS + KF_SLACK];
    const char *digits = number;
    size_t size;
    if (head == LONG_NUMBER) {
        ++*at;
        size = (size_t)kf_get_flipped_integer(at, flip);
        digits = (const char *)*at, digit_flip = (uint8_t)flip;
        *at += size;
    } else {
        int64_t value = kf_get_flipped_integer(at, flip);
        size = (size_t)(kf_put_count(number, (uint64_t)value) - number);
    }
    size_t zeros = (size_t)kf_get_flipped_integer(at, flip);
    for (size_t i = 0; i < zeros + size && i < room; i++)
        out[i] = (char)(i < zeros ? '0' : digits[i - zeros] ^ digit_flip);
    return zeros + size;
}
