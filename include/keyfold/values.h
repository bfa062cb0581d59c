/* The values that readings are made of, and how a call reports failure. Every function here is thread safe. */
#ifndef KEYFOLD_VALUES_H
#define KEYFOLD_VALUES_H

#include <stddef.h>
#include <stdint.h>

#define KF_VERSION "0.1.0"
#define KF_API [[gnu::visibility("default")]]

/* Also the exit status of a program, up to KF_WRONG_CALL. */
typedef enum {
    KF_OK,
    KF_FAILED,     /* bad data, or the system refused something */
    KF_WRONG_CALL, /* the settings cannot work, whatever the rows hold */
    KF_CANCELLED,  /* the `watch` callback returned false */
    KF_CLOSED,     /* whoever read the output has gone */
} kf_status;

typedef struct {
    kf_status status;
    char message[1024]; /* what is wrong, and where */
    char hint[1024];    /* what to do about it; may be empty */
} kf_error;

/* A view of bytes that something else owns. It does not end in a NUL. */
typedef struct {
    const char *data;
    size_t size;
} kf_text;

__extension__ typedef __int128 kf_int128;

/* Exactly digits * 10^exponent, with at most 37 digits. 38.1 may be {381, -1} or {3810, -2}. */
typedef struct [[gnu::packed, gnu::aligned(8)]] {
    kf_int128 digits;
    int32_t exponent;
} kf_decimal;

/* Counted from 1970-01-01 00:00: on the wall clock if the time was written without a zone, otherwise in UTC. */
typedef struct {
    int64_t seconds;
    uint32_t nanos;
} kf_time;

typedef struct {
    int year, month, day, hour, minute, second;
} kf_date;

/* Room for any formatted decimal or time. The kf_*_format functions return the length and write no NUL. */
enum { KF_DECIMAL_TEXT = 480, KF_TIME_TEXT = 48 };

/* Reads `-1.5`, `2e3` or `34°C`; false if the text is not a number. */
KF_API bool kf_decimal_parse(kf_text text, kf_decimal *value);
KF_API int kf_decimal_compare(kf_decimal a, kf_decimal b);
/* The shortest plain form: `38`, `38.1`. */
KF_API size_t kf_decimal_format(kf_decimal value, char *out);

/* An exact sum of values rounded to 18 decimal places. Start from {}. */
typedef struct [[gnu::packed, gnu::aligned(8)]] {
    kf_int128 low;
    int64_t wraps;
} kf_sum;

/* False, and nothing added, if the value's size is 10^18 or more. */
KF_API bool kf_sum_add(kf_sum *sum, kf_decimal value);
/* sum / count with 0 to 18 decimals, half away from zero. Returns 0 if count is 0 or the sum is 10^18 or more. */
KF_API size_t kf_mean_format(kf_sum sum, uint64_t count, int decimals, char *out);

/* Reads any spelling that needs no option; false if the text is not a time. An offset is taken off, giving UTC. */
KF_API bool kf_time_parse(kf_text text, kf_time *time);
KF_API kf_date kf_time_date(kf_time time);
/* `1949-10-01 14:21:01`, with a fraction if there is one. */
KF_API size_t kf_time_format(kf_time time, char *out);

#endif
