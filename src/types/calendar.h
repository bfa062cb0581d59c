/* The proleptic Gregorian calendar, and times as text. */
#ifndef KF_TYPES_CALENDAR_H
#define KF_TYPES_CALENDAR_H

#include "base/text.h"

enum { KF_MINUTE = 60, KF_HOUR = 3600, KF_DAY = 86400, KF_NANOS = 1'000'000'000 };

/* In place of the seconds of a time, or of a period, that a row lacks. It sorts last. */
constexpr int64_t KF_NO_TIME = INT64_MAX / 4;

static inline int64_t kf_floor_divide(int64_t number, int64_t positive) {
    return number / positive - (number % positive < 0);
}

static inline int kf_time_order(kf_time a, kf_time b) {
    if (a.seconds != b.seconds)
        return a.seconds < b.seconds ? -1 : 1;
    return (a.nanos > b.nanos) - (a.nanos < b.nanos);
}

/* Days count from 1970-01-01. These hold for some ten thousand years either side of years 1 to 9999. */
int kf_days_in_month(int year, int month);
/* The same day and time of day so many months on, or that month's last day. */
int64_t kf_add_months(int64_t seconds, int64_t months);

/* Months count from January 1970. */
int64_t kf_days_from_months(int64_t months);

/* These return the end. A year has at least four digits. */
char *kf_put_year(char *out, int year);
/* `14:21:01` */
char *kf_put_time_of_day(char *out, uint32_t seconds);
/* `1949-10-01 14:21:01`, with a fraction if there is one. */
char *kf_put_wall_time(char *out, kf_time time);
/* `1949-10-01`. Returns the end. */
char *kf_put_date(char *out, int64_t days);

#endif
