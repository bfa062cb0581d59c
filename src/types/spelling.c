#include "types/spelling.h"

#include "types/civil.h"

/* Returns the name's number from 1, or 0. */
static int take_name(kf_scan *scan, const char *const *names, size_t count) {
    kf_scan ahead = *scan;
    kf_text word = kf_take_letters(&ahead);
    for (size_t i = 0; word.size >= 3 && i < count; i++) {
        size_t same = 0;
        while (same < word.size && (word.data[same] | ' ') == names[i][same])
            same++;
        /* Four letters are for `Sept` and `Tues`. */
        if (same == word.size && (same <= 4 || !names[i][same])) {
            *scan = ahead;
            return (int)i + 1;
        }
    }
    return 0;
}

bool kf_take_month_name(kf_spelling *time) {
    static const char *const names[] = {"january", "february", "march",     "april",   "may",      "june",
                                        "july",    "august",   "september", "october", "november", "december"};
    int month = take_name(&time->scan, names, KF_COUNT(names));
    if (month) {
        time->values[KF_MONTH] = month;
        time->stamp->is_plain &= !time->stamp->pieces[KF_MONTH].size;
    }
    return month != 0;
}

int kf_take_weekday_name(kf_scan *scan) {
    static const char *const names[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
    static const char *const numerals[] = {"一", "二", "三", "四", "五", "六", "日", "天"};
    kf_scan ahead = *scan;
    if (!kf_take_string(&ahead, "星期") && !kf_take_string(&ahead, "周") && !kf_take_string(&ahead, "週") &&
        !kf_take_string(&ahead, "礼拜") && !kf_take_string(&ahead, "禮拜"))
        return take_name(scan, names, KF_COUNT(names));
    for (int i = 0; i < (int)KF_COUNT(numerals); i++) {
        if (kf_take_string(&ahead, numerals[i])) {
            *scan = ahead;
            return KF_MIN(i + 1, 7);
        }
    }
    return 0;
}

bool kf_take_half_of_day(kf_spelling *time) {
    kf_scan ahead = time->scan;
    bool before = kf_take_letter(&ahead, 'a');
    if (!before && !kf_take_letter(&ahead, 'p'))
        return false;
    bool dotted = kf_take(&ahead, '.');
    if (!kf_take_letter(&ahead, 'm') || (dotted && !kf_take(&ahead, '.')) || kf_is_letter(kf_peek(&ahead)))
        return false;
    time->stamp->half = before ? KF_BEFORE_NOON : KF_AFTER_NOON;
    time->scan = ahead;
    return true;
}

bool kf_take_fraction(kf_spelling *time) {
    size_t count = kf_take_packed_piece(time, KF_FRACTION, KF_FRACTION_DIGITS);
    time->values[KF_FRACTION] *= (int)kf_powers_of_ten[KF_FRACTION_DIGITS - count];
    uint64_t cut_off = 0;
    if (kf_take_digits(&time->scan, &cut_off))
        time->stamp->is_plain = false;
    return count > 0;
}

/* After the sign. The seconds are for local mean times, which keyfold itself prints. */
static bool take_offset(kf_spelling *time, size_t least_digits) {
    kf_scan *scan = &time->scan;
    if (!kf_take_piece(time, KF_OFFSET_HOURS, least_digits, 2))
        return kf_take_packed_piece(time, KF_OFFSET_HOURS, 2) == 2 && kf_take_piece(time, KF_OFFSET_MINUTES, 2, 2);
    if (!kf_take(scan, ':'))
        return true;
    if (!kf_take_piece(time, KF_OFFSET_MINUTES, 2, 2))
        return false;
    if (!kf_take(scan, ':'))
        return true;
    time->stamp->is_plain = false;
    return kf_take_number(scan, 2, 2, &time->offset_seconds);
}

static bool is_universal(kf_text name) {
    if (name.size == 1)
        return (name.data[0] | ' ') == 'z';
    return kf_text_is(name, "UTC") || kf_text_is(name, "GMT") || kf_text_is(name, "UT");
}

bool kf_take_zone(kf_spelling *time) {
    kf_stamp *stamp = time->stamp;
    kf_scan start = time->scan;
    kf_text name = kf_take_letters(&time->scan);
    if (name.size && !is_universal(name)) {
        if (name.size >= 3 && name.size <= 5) {
            stamp->zone = KF_ZONE_NAME;
            stamp->zone_name = name;
            stamp->is_plain = false;
            return true;
        }
    } else {
        time->offset_sign = name.size == 1 ? 0 : kf_take_sign(&time->scan);
        if (time->offset_sign ? take_offset(time, name.size ? 1 : 2) : name.size > 0) {
            stamp->zone = KF_ZONE_OFFSET;
            return true;
        }
    }
    time->scan = start;
    return false;
}

/* `fraction` is in billionths of a tick. */
KF_INLINE kf_time from_ticks(uint64_t ticks, uint32_t fraction, uint32_t per_second) {
    return (kf_time){(int64_t)(ticks / per_second),
                     (uint32_t)(ticks % per_second) * (KF_NANOS / per_second) + fraction / per_second};
}

/* Each call has a constant to divide by. */
static kf_time from_epoch(uint64_t ticks, uint32_t fraction, int form) {
    if (form == KF_TIME_EPOCH_SECONDS)
        return from_ticks(ticks, fraction, 1);
    if (form == KF_TIME_EPOCH_MILLIS)
        return from_ticks(ticks, fraction, 1000);
    return form == KF_TIME_EPOCH_MICROS ? from_ticks(ticks, fraction, 1'000'000)
                                        : from_ticks(ticks, fraction, KF_NANOS);
}

kf_time_verdict kf_take_epoch(kf_spelling *time, int form) {
    bool negative = kf_take_sign(&time->scan) < 0;
    uint64_t count = 0;
    size_t digits = kf_take_many_digits(&time->scan, &count);
    if (digits == 0 || ((kf_take(&time->scan, '.') || kf_take(&time->scan, ',')) && !kf_take_fraction(time)))
        return KF_TIME_INVALID;
    if (digits > 19 || count > INT64_MAX)
        return KF_TIME_IMPOSSIBLE;
    kf_time wall = from_epoch(count, (uint32_t)time->values[KF_FRACTION], form);
    if (negative)
        wall = (kf_time){-wall.seconds - (wall.nanos > 0), wall.nanos ? KF_NANOS - wall.nanos : 0};
    kf_stamp *stamp = time->stamp;
    stamp->wall = wall;
    stamp->zone = KF_ZONE_OFFSET;
    stamp->offset = 0;
    stamp->has_clock = true;
    stamp->precision = 1;
    stamp->is_plain = false;
    bool in_range = wall.seconds >= kf_days_of(1, 1, 1) * KF_DAY && wall.seconds < kf_days_of(10000, 1, 1) * KF_DAY;
    return in_range ? KF_TIME_OK : KF_TIME_IMPOSSIBLE;
}

static bool is_real_date(int year, int month, int day) {
    return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= kf_days_in_month(year, month);
}

/* A second of 60 is a leap second, and 24:00 is the end of the day. */
static bool is_real_clock(const kf_spelling *time) {
    const int *values = time->values;
    int hour = values[KF_HOUR_OF_DAY];
    if (hour >= 24)
        return hour == 24 && !time->stamp->half &&
               !(values[KF_MINUTE_OF_HOUR] | values[KF_SECOND] | values[KF_FRACTION]);
    return values[KF_MINUTE_OF_HOUR] < 60 && values[KF_SECOND] <= 60 &&
           (time->stamp->half != KF_BEFORE_NOON || hour <= 12);
}

kf_time_verdict kf_spelling_finish(kf_spelling *time) {
    const int *values = time->values;
    kf_stamp *stamp = time->stamp;
    stamp->has_clock = stamp->precision > 0 && stamp->precision < KF_DAY;
    if (!is_real_date(values[KF_YEAR], values[KF_MONTH], values[KF_DAY_OF_MONTH]) || !is_real_clock(time) ||
        values[KF_OFFSET_HOURS] > 23 || values[KF_OFFSET_MINUTES] > 59 || time->offset_seconds > 59)
        return KF_TIME_IMPOSSIBLE;
    int hour = values[KF_HOUR_OF_DAY];
    if (stamp->half)
        hour = hour % 12 + (stamp->half == KF_AFTER_NOON ? 12 : 0);
    stamp->month = values[KF_MONTH];
    int clock = hour * KF_HOUR + values[KF_MINUTE_OF_HOUR] * KF_MINUTE + values[KF_SECOND];
    stamp->wall.seconds = kf_days_of(values[KF_YEAR], values[KF_MONTH], values[KF_DAY_OF_MONTH]) * KF_DAY + clock;
    stamp->wall.nanos = (uint32_t)values[KF_FRACTION];
    stamp->offset = time->offset_sign *
                    (values[KF_OFFSET_HOURS] * KF_HOUR + values[KF_OFFSET_MINUTES] * KF_MINUTE + time->offset_seconds);
    return time->ambiguous ? KF_TIME_AMBIGUOUS : KF_TIME_OK;
}
