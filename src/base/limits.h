/* The stated limits. Input past one is refused with a message that names it. */
#ifndef KF_BASE_LIMITS_H
#define KF_BASE_LIMITS_H

#include <stddef.h>

constexpr size_t KF_KIB = 1 << 10;
constexpr size_t KF_MIB = 1 << 20;

enum {
    KF_MAX_ROW = 1 << 20,       /* bytes */
    KF_MAX_KEY = 1 << 14,       /* bytes of text in a row's key */
    KF_MAX_RECORD = 2 << 20,    /* bytes of a key and its value */
    KF_MAX_COLUMNS = 16384,     /* in a file */
    KF_MAX_FIELDS = 512,        /* columns that one job uses */
    KF_MAX_TOP = 1'000'000'000, /* -n */
    KF_MAX_PARTS = 65535,
    KF_MAX_THREADS = 1024,
    KF_MAX_WINDOWS = 100'000, /* that one reading falls in */
    KF_MAX_FILL = 1'000'000,  /* periods in a row, without --max-gap */
    KF_MAX_DECIMALS = 18,
    KF_MAX_EXPONENT = 400,       /* of a number's first digit, either way */
    KF_MAX_LOOKAHEAD = 32 << 20, /* bytes read to settle a date order or a comma */
    KF_MIN_MEMORY = 32 << 20,
};

/* Vector code reads, and formatting code writes, up to this many bytes past the end of what it was asked to. */
enum { KF_SLACK = 128 };

#endif
