/* Days to dates without a branch or a division instruction, for loops over rows. Private to this folder.
 *
 * Years start in March here, so that a leap day comes last, and count from far enough back that nothing is negative.
 * The constants for months are those of Neri and Schneider, "Euclidean affine functions" (2022). */
#ifndef KF_TYPES_CIVIL_H
#define KF_TYPES_CIVIL_H

#include "types/calendar.h"

enum {
    KF_CYCLE_DAYS = 146097, /* in 400 years, after which dates and weekdays repeat */
    KF_YEARS_BACK = 250 * 400,
    KF_DAYS_BACK = 250 * KF_CYCLE_DAYS + 719468, /* from that first March to 1970-01-01 */
};

typedef struct {
    uint32_t year;  /* since KF_YEARS_BACK */
    uint32_t month; /* 3 to 14 */
    uint32_t day;   /* from 0 */
} kf_march_date;

KF_INLINE uint64_t kf_seconds_since_back(int64_t seconds) {
    return (uint64_t)seconds + (uint64_t)KF_DAYS_BACK * KF_DAY;
}

KF_INLINE int64_t kf_day_of(int64_t seconds) {
    return (int64_t)(kf_seconds_since_back(seconds) / KF_DAY) - KF_DAYS_BACK;
}

KF_INLINE uint32_t kf_second_of_day(int64_t seconds) {
    return (uint32_t)(kf_seconds_since_back(seconds) % KF_DAY);
}

KF_INLINE kf_march_date kf_march_date_of(int64_t days) {
    uint32_t quarters = 4 * ((uint32_t)days + KF_DAYS_BACK) + 3;
    uint32_t centuries = quarters / KF_CYCLE_DAYS;
    /* With the leap days that centuries skip put back, every four years have 1461 days. */
    quarters += 4 * (centuries - centuries / 4);
    uint32_t month_and_day = quarters % 1461 / 4 * 2141 + 197913;
    return (kf_march_date){quarters / 1461, month_and_day >> 16, (month_and_day & 0xffff) / 2141};
}

KF_INLINE kf_date kf_date_of(int64_t days) {
    kf_march_date date = kf_march_date_of(days);
    int next_year = date.month > 12;
    return (kf_date){.year = (int)date.year - KF_YEARS_BACK + next_year,
                     .month = (int)date.month - 12 * next_year,
                     .day = (int)date.day + 1};
}

/* Days from the March that starts a cycle to month 3 to 14 of a later year. */
#define KF_DAYS_TO_MONTH(years, month)                                                                                 \
    ((years) * 1461 / 4 - (years) / 100 + (years) / 400 + (979 * (month) - 2919) / 32)

KF_INLINE int64_t kf_days_of(int year, int month, int day) {
    uint32_t early = month < 3;
    uint32_t years = (uint32_t)year + KF_YEARS_BACK - early;
    uint32_t months = (uint32_t)month + 12 * early;
    return (int64_t)KF_DAYS_TO_MONTH(years, months) + day - 1 - KF_DAYS_BACK;
}

/* When each month from March 1600 on starts, in ticks of 128 seconds, of which a day has a whole number. */
enum { KF_TABLE_YEAR = 1600, KF_TABLE_MONTHS = 10000, KF_TICK_BITS = 7 };
extern const uint32_t kf_month_starts[KF_TABLE_MONTHS];

/* Counted from January 1970. */
KF_INLINE int64_t kf_month_of_day(int64_t days) {
    kf_march_date date = kf_march_date_of(days);
    return (int64_t)(date.year * 12 + date.month) - ((KF_YEARS_BACK + 1970) * 12 + 1);
}

/* The same by a table, which is quicker for one time. */
KF_INLINE int64_t kf_month_of(int64_t seconds) {
    const uint64_t cycle_ticks = (uint64_t)KF_CYCLE_DAYS * KF_DAY >> KF_TICK_BITS;
    const uint64_t cycle_months = 4800;
    uint64_t ticks = ((uint64_t)seconds - (uint64_t)(kf_days_of(KF_TABLE_YEAR, 3, 1) * KF_DAY)) >> KF_TICK_BITS;
    if (KF_UNLIKELY(ticks >= (KF_TABLE_MONTHS - 2) * cycle_ticks / cycle_months))
        return kf_month_of_day(kf_day_of(seconds));
    /* Months stray from the average by a few days, so the nearest start is this month's or the next one's. */
    uint64_t nearest = (ticks * ((cycle_months << 40) / cycle_ticks) + (UINT64_C(1) << 39)) >> 40;
    return (int64_t)nearest - (ticks < kf_month_starts[nearest]) + ((KF_TABLE_YEAR - 1970) * 12 + 2);
}

/* 1 is Monday. */
KF_INLINE int kf_weekday_of(int64_t days) {
    /* Every cycle starts on a Wednesday. */
    return (int)(((uint32_t)days + KF_DAYS_BACK + 2) % 7) + 1;
}

#endif
