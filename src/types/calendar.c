#include "types/calendar.h"

#include "types/civil.h"
#include "types/digits.h"

int kf_days_in_month(int year, int month) {
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

int64_t kf_days_from_months(int64_t months) {
    int64_t years = kf_floor_divide(months, 12);
    return kf_days_of((int)(1970 + years), (int)(months - years * 12) + 1, 1);
}

int64_t kf_add_months(int64_t seconds, int64_t months) {
    int64_t month = kf_month_of(seconds) + months;
    int64_t day = kf_days_from_months(month) + kf_date_of(kf_day_of(seconds)).day;
    int64_t next_month = kf_days_from_months(month + 1);
    return (KF_MIN(day, next_month) - 1) * KF_DAY + kf_second_of_day(seconds);
}

kf_date kf_time_date(kf_time time) {
    kf_date date = kf_date_of(kf_day_of(time.seconds));
    int second = (int)kf_second_of_day(time.seconds);
    date.hour = second / KF_HOUR;
    date.minute = second / KF_MINUTE % 60;
    date.second = second % 60;
    return date;
}

/* A long period that holds year 1 starts before it. */
[[gnu::noinline]] static char *put_distant_year(char *out, int year) {
    if (year < 0)
        *out++ = '-';
    uint64_t spread = kf_spread_digits((uint32_t)(year < 0 ? -year : year));
    return kf_put_last_digits(out, spread, KF_MAX(8 - kf_leading_zeros(spread), 4));
}

char *kf_put_year(char *out, int year) {
    if (KF_UNLIKELY(year < 0 || year > 9999))
        return put_distant_year(out, year);
    uint32_t digits = kf_four_digits[year] | (uint32_t)KF_ZEROS;
    memcpy(out, &digits, sizeof digits);
    return out + sizeof digits;
}

KF_INLINE char *put_date(char *out, int64_t days) {
    kf_date date = kf_date_of(days);
    out = kf_put_marked_pair(kf_put_year(out, date.year), '-', (size_t)date.month);
    return kf_put_marked_pair(out, '-', (size_t)date.day);
}

char *kf_put_date(char *out, int64_t days) {
    return put_date(out, days);
}

char *kf_put_time_of_day(char *out, uint32_t seconds) {
    out = kf_put_marked_pair(kf_put_pair(out, seconds / KF_HOUR), ':', seconds / KF_MINUTE % 60);
    return kf_put_marked_pair(out, ':', seconds % 60);
}

static char *put_nanos(char *out, uint32_t nanos) {
    uint64_t rest = kf_spread_digits(nanos % KF_EIGHT_DIGITS);
    out[0] = '.';
    out[1] = (char)('0' + nanos / KF_EIGHT_DIGITS % 10);
    return kf_put_last_digits(out + 2, rest, 8) - (rest ? kf_trailing_zeros(rest) : 8);
}

char *kf_put_wall_time(char *out, kf_time time) {
    out = put_date(out, kf_day_of(time.seconds));
    *out = ' ';
    out = kf_put_time_of_day(out + 1, kf_second_of_day(time.seconds));
    return time.nanos ? put_nanos(out, time.nanos) : out;
}

size_t kf_time_format(kf_time time, char *out) {
    return (size_t)(kf_put_wall_time(out, time) - out);
}
