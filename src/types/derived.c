#include "types/derived.h"

#include "types/decimal.h"
#include "types/period.h"
#include "types/scan.h"
#include "types/zone_table.h"

static bool parse_step(kf_text name, kf_text text, kf_derived *derived, kf_error *error) {
    kf_length step;
    if (!kf_length_parse(text, &step) || step.seconds <= 0 || step.seconds > KF_DAY)
        return kf_wrong_call(error, "'%s' needs a step from 1s to 24h", KF_SHOW(name)) ||
               kf_hint(error, "@clock:15m gives the quarter of an hour, such as 07:15");
    derived->step = (int)step.seconds;
    return true;
}

bool kf_derived_parse(kf_text name, kf_derived *derived, kf_error *error) {
    static const char *const names[] = {
        [KF_AT_YEAR] = "@year", [KF_AT_MONTH] = "@month", [KF_AT_MONTHDAY] = "@monthday", [KF_AT_WEEKDAY] = "@weekday",
        [KF_AT_HOUR] = "@hour", [KF_AT_CLOCK] = "@clock", [KF_AT_FILE] = "@file"};
    kf_text step = name;
    kf_text word = {};
    kf_text_split(&step, ':', &word);
    for (unsigned kind = 0; kind < KF_COUNT(names); kind++) {
        if (kf_text_is(word, names[kind]) && (kind == KF_AT_CLOCK || !step.data)) {
            *derived = (kf_derived){.kind = kind};
            return kind != KF_AT_CLOCK || parse_step(name, step, derived, error);
        }
    }
    return kf_wrong_call(error, "there is no derived column '%s'", KF_SHOW(name)) ||
           kf_hint(error, "they are @year, @month, @monthday, @weekday, @hour, @clock:15m and @file");
}

KF_INLINE int64_t derive(unsigned kind, int step, const kf_divider *by_step, int64_t wall) {
    kf_date date = kf_date_of(kf_day_of(wall));
    uint32_t months = (uint32_t)(kf_month_of(wall) + (int64_t)KF_YEARS_BACK * 12);
    switch (kind) {
    case KF_AT_YEAR:
        return (int64_t)(months / 12) + (1970 - KF_YEARS_BACK);
    case KF_AT_MONTH:
        return months % 12 + 1;
    case KF_AT_MONTHDAY:
        return date.month * 100 + date.day;
    case KF_AT_WEEKDAY:
        return kf_weekday_of(kf_day_of(wall));
    case KF_AT_HOUR:
        return kf_second_of_day(wall) / KF_HOUR;
    default:
        return kf_divide(by_step, kf_second_of_day(wall)) * step;
    }
}

/* Inlined with a constant kind, so that each loop works out only what it needs. */
KF_INLINE void derive_each(unsigned kind, int step, const int64_t *walls, size_t count, int64_t *numbers) {
    kf_divider by_step = kf_divider_of(kind == KF_AT_CLOCK ? step : 1);
    for (size_t i = 0; i < count; i++)
        numbers[i] = KF_UNLIKELY(walls[i] == KF_NO_TIME) ? KF_NO_TIME : derive(kind, step, &by_step, walls[i]);
}

static void to_walls(const kf_zone *shared, const int64_t *seconds, size_t count, int64_t *walls) {
    const kf_zone zone = *shared;
    for (size_t i = 0; i < count; i++)
        walls[i] = KF_UNLIKELY(seconds[i] == KF_NO_TIME) ? KF_NO_TIME : seconds[i] + kf_zone_offset(&zone, seconds[i]);
}

void kf_derive_all(kf_derived derived, const kf_zone *zone, const int64_t *seconds, size_t count, int64_t *numbers) {
    if (kf_zone_shifts(zone) || kf_zone_offset(zone, 0) != 0) {
        to_walls(zone, seconds, count, numbers);
        seconds = numbers;
    }
    if (derived.kind == KF_AT_YEAR)
        derive_each(KF_AT_YEAR, 0, seconds, count, numbers);
    else if (derived.kind == KF_AT_MONTH)
        derive_each(KF_AT_MONTH, 0, seconds, count, numbers);
    else if (derived.kind == KF_AT_MONTHDAY)
        derive_each(KF_AT_MONTHDAY, 0, seconds, count, numbers);
    else if (derived.kind == KF_AT_WEEKDAY)
        derive_each(KF_AT_WEEKDAY, 0, seconds, count, numbers);
    else if (derived.kind == KF_AT_HOUR)
        derive_each(KF_AT_HOUR, 0, seconds, count, numbers);
    else
        derive_each(KF_AT_CLOCK, derived.step, seconds, count, numbers);
}

char *kf_put_derived(char *out, kf_derived derived, int64_t number) {
    if (number == KF_NO_TIME)
        return out;
    if (derived.kind == KF_AT_MONTHDAY)
        return kf_put_marked_pair(kf_put_pair(out, (size_t)number / 100), '-', (size_t)number % 100);
    if (derived.kind == KF_AT_CLOCK)
        return kf_put_time_of_day(out, (uint32_t)number) - (derived.step % KF_MINUTE ? 0 : strlen(":00"));
    return kf_put_count(out, (uint64_t)number);
}

static bool take_monthday(kf_scan *scan, int *number) {
    enum { LEAP_YEAR = 2000 };
    int month;
    int day;
    if (!kf_take_number(scan, 1, 2, &month) || !kf_take(scan, '-') || !kf_take_number(scan, 1, 2, &day))
        return false;
    *number = month * 100 + day;
    return month >= 1 && month <= 12 && day >= 1 && day <= kf_days_in_month(LEAP_YEAR, month);
}

static bool take_clock(kf_scan *scan, int *number) {
    int hour;
    int minute;
    int second = 0;
    if (!kf_take_number(scan, 1, 2, &hour) || !kf_take(scan, ':') || !kf_take_number(scan, 2, 2, &minute) ||
        (kf_take(scan, ':') && !kf_take_number(scan, 2, 2, &second)))
        return false;
    *number = hour * KF_HOUR + minute * KF_MINUTE + second;
    return minute < 60 && second < 60 && *number <= KF_DAY;
}

bool kf_derived_from_text(kf_derived derived, kf_text text, int64_t *number) {
    kf_scan scan = kf_scan_of(text);
    int value = 0;
    bool ok;
    if (derived.kind == KF_AT_MONTHDAY)
        ok = take_monthday(&scan, &value);
    else if (derived.kind == KF_AT_CLOCK)
        ok = take_clock(&scan, &value);
    else
        ok = kf_take_number(&scan, 1, 9, &value);
    *number = value;
    return ok && kf_at_end(&scan);
}
