/* cmocka, a seeded generator, and checks on text. */
#ifndef KF_TESTS_SUPPORT_H
#define KF_TESTS_SUPPORT_H

#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* SplitMix64: every run draws the same numbers. */
static inline uint64_t random_word() {
    static uint64_t state;
    uint64_t word = state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

/* Both ends included. */
static inline int64_t random_between(int64_t low, int64_t high) {
    return low + (int64_t)(random_word() % (uint64_t)(high - low + 1));
}

static inline void assert_text(kf_text text, const char *expected) {
    if (!kf_text_equal(text, kf_text_of(expected)))
        fail_msg("'%.*s' is not '%s'", (int)text.size, text.data, expected);
}

static inline void assert_written(const char *start, const char *end, const char *expected) {
    assert_text(kf_text_between(start, end), expected);
}

#endif
