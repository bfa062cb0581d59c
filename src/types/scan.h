/* A cursor over text that never reads past its end. A `take` moves it only on success. */
#ifndef KF_TYPES_SCAN_H
#define KF_TYPES_SCAN_H

#include "types/decimal.h"
#include "types/digits.h"

typedef struct {
    const char *at, *end;
} kf_scan;

#define KF_NO_BREAK_SPACE "\u00a0"
#define KF_NARROW_SPACE "\u202f"
#define KF_THIN_SPACE "\u2009"
#define KF_MINUS_SIGN "\u2212"

KF_INLINE kf_scan kf_scan_of(kf_text text) {
    return (kf_scan){text.data, text.size ? text.data + text.size : text.data};
}

KF_INLINE bool kf_at_end(const kf_scan *scan) {
    return scan->at == scan->end;
}

/* NUL at the end. */
KF_INLINE char kf_peek(const kf_scan *scan) {
    return (char)(kf_at_end(scan) ? '\0' : *scan->at);
}

KF_INLINE bool kf_take(kf_scan *scan, char c) {
    if (kf_at_end(scan) || *scan->at != c)
        return false;
    scan->at++;
    return true;
}

/* In either case; `letter` is the small one. */
KF_INLINE bool kf_take_letter(kf_scan *scan, char letter) {
    return kf_take(scan, letter) || kf_take(scan, (char)(letter & ~' '));
}

KF_INLINE bool kf_take_string(kf_scan *scan, const char *string) {
    size_t size = strlen(string);
    if ((size_t)(scan->end - scan->at) < size || memcmp(scan->at, string, size) != 0)
        return false;
    scan->at += size;
    return true;
}

/* The spaces that typesetting puts inside a number or before its unit. */
KF_INLINE bool kf_take_fixed_space(kf_scan *scan) {
    return (kf_peek(scan) & 0x80) && (kf_take_string(scan, KF_NO_BREAK_SPACE) ||
                                      kf_take_string(scan, KF_NARROW_SPACE) || kf_take_string(scan, KF_THIN_SPACE));
}

KF_INLINE bool kf_take_spaces(kf_scan *scan) {
    const char *start = scan->at;
    while (kf_take(scan, ' ') || kf_take_fixed_space(scan)) {
    }
    return scan->at != start;
}

/* 1, -1, or 0 if there is none. */
KF_INLINE int kf_take_sign(kf_scan *scan) {
    if (kf_take(scan, '-') || ((kf_peek(scan) & 0x80) && kf_take_string(scan, KF_MINUS_SIGN)))
        return -1;
    return kf_take(scan, '+');
}

KF_INLINE kf_text kf_take_letters(kf_scan *scan) {
    const char *start = scan->at;
    while (kf_is_letter(kf_peek(scan)))
        scan->at++;
    return kf_text_between(start, scan->at);
}

/* Appends a run of digits to `number`, which wraps around past 19 of them. Returns how many there were. */
KF_INLINE size_t kf_take_digits(kf_scan *scan, uint64_t *number) {
    const char *start = scan->at;
    const char *at = start;
    uint64_t value = *number;
    for (; at != scan->end && kf_is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *number = value;
    scan->at = at;
    return (size_t)(at - start);
}

/* The same, but quicker where eight or more are likely. */
KF_INLINE size_t kf_take_many_digits(kf_scan *scan, uint64_t *number) {
    size_t count = 0;
    for (; scan->end - scan->at >= 8 && kf_are_eight_digits(kf_load64(scan->at)); scan->at += 8, count += 8)
        *number = *number * KF_EIGHT_DIGITS + kf_gather_digits(kf_load64(scan->at));
    size_t left = (size_t)(scan->end - scan->at);
    if (count && left - 1 < 7) { /* the last word, with the digits that have been taken made zeros */
        uint64_t taken = UINT64_MAX >> 8 * left, last = kf_load64(scan->end - 8) & ~(taken & 0x0f0f0f0f0f0f0f0f);
        if (kf_are_eight_digits(last)) {
            *number = *number * kf_powers_of_ten[left] + kf_gather_digits(last);
            scan->at = scan->end;
            return count + left;
        }
    }
    return count + kf_take_digits(scan, number);
}

/* A whole run of `least` to `most` digits, which is at most nine. */
KF_INLINE bool kf_take_number(kf_scan *scan, size_t least, size_t most, int *number) {
    kf_scan ahead = *scan;
    uint64_t value = 0;
    size_t count = kf_take_digits(&ahead, &value);
    if (count < least || count > most)
        return false;
    *scan = ahead;
    *number = (int)value;
    return true;
}

#endif
