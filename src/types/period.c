/* A grid is a row of points on the wall clock. Without a zone, or with one that never shifts, a period runs from one
 * point to the next and has the number of its point. Where the clock shifts:
 *
 * - A period of whole days or months starts when the clock first reaches or passes its point, so a time's period
 *   follows from the highest wall time so far.
 * - Any other period starts whenever the clock reads a point or jumps forward over one. A point can then start two
 *   periods, so a period's number is the instant of its start. */
#include "types/period.h"

#include "types/points.h"
#include "types/scan.h"
#include "types/zone_table.h"

enum { WEEK = 7 * KF_DAY, FIRST_MONDAY = 4 * KF_DAY, SHORTEST_MONTH = 28, LONGEST_YEARS = 10000 };

typedef struct {
    const char *name;
    int months, seconds;
} named_length;

static const named_length units[] = {[KF_DURATION] = {"window", 0, 0},     [KF_PER_YEAR] = {"year", 12, 0},
                                     [KF_PER_QUARTER] = {"quarter", 3, 0}, [KF_PER_MONTH] = {"month", 1, 0},
                                     [KF_PER_WEEK] = {"week", 0, WEEK},    [KF_PER_DAY] = {"day", 0, KF_DAY},
                                     [KF_PER_HOUR] = {"hour", 0, KF_HOUR}};

static const named_length suffixes[] = {{"s", 0, 1},      {"m", 0, KF_MINUTE}, {"min", 0, KF_MINUTE}, {"h", 0, KF_HOUR},
                                        {"d", 0, KF_DAY}, {"w", 0, WEEK},      {"mo", 1, 0},          {"y", 12, 0}};

static bool parse_duration(kf_text text, kf_length *length) {
    kf_scan scan = kf_scan_of(text);
    int sign = kf_take_sign(&scan) < 0 ? -1 : 1;
    uint64_t count = 0;
    size_t digits = kf_take_digits(&scan, &count);
    kf_text suffix = kf_text_between(scan.at, scan.end);
    /* Elsewhere a capital M is a month, so it is neither here. */
    if (digits == 0 || digits > 12 || kf_text_equal(suffix, kf_text_of("M")))
        return false;
    for (size_t i = 0; i < KF_COUNT(suffixes); i++) {
        if (kf_text_is(suffix, suffixes[i].name)) {
            int64_t months = (int64_t)count * suffixes[i].months;
            int64_t seconds = (int64_t)count * suffixes[i].seconds;
            *length = (kf_length){sign * months, sign * seconds, KF_DURATION};
            return months <= (int64_t)LONGEST_YEARS * 12 &&
                   seconds <= (int64_t)LONGEST_YEARS / 400 * KF_CYCLE_DAYS * KF_DAY;
        }
    }
    return false;
}

bool kf_length_parse(kf_text text, kf_length *length) {
    for (unsigned unit = KF_PER_YEAR; unit < KF_COUNT(units); unit++) {
        if (kf_text_is(text, units[unit].name)) {
            *length = (kf_length){units[unit].months, units[unit].seconds, unit};
            return true;
        }
    }
    return parse_duration(text, length);
}

const char *kf_length_name(kf_length length) {
    return units[length.unit].name;
}

void kf_grid_init(kf_grid *grid, kf_length length, kf_length offset, const kf_zone *zone) {
    *grid = (kf_grid){.length = length, .offset = offset, .zone = zone, .origin = offset.seconds};
    grid->shifts = kf_zone_shifts(zone);
    grid->by_instant = grid->shifts && length.seconds % KF_DAY != 0;
    grid->steady_offset = grid->shifts ? 0 : kf_zone_offset(zone, 0);
    grid->divider = kf_divider_of(KF_MAX(length.months + length.seconds, 1));
    if (length.months)
        grid->first_month = offset.months;
    else
        grid->origin += kf_days_from_months(offset.months) * KF_DAY + (length.unit == KF_PER_WEEK ? FIRST_MONDAY : 0);
}

void kf_grid_align(kf_grid *grid, int64_t instant) {
    int64_t wall = instant + kf_zone_offset(grid->zone, instant);
    grid->aligned = true;
    grid->anchor = instant;
    grid->origin = wall;
    if (grid->length.months) {
        int day = kf_date_of(kf_day_of(wall)).day;
        grid->first_month = kf_month_of(wall);
        grid->late_day = day > SHORTEST_MONTH ? day : 0;
        grid->origin = kf_second_of_day(wall) + (grid->late_day ? 0 : (int64_t)(day - 1) * KF_DAY);
    }
}

int64_t kf_point_instant(const kf_grid *grid, int64_t point) {
    if (!grid->shifts)
        return kf_point_wall(grid, point) - grid->steady_offset;
    if (grid->aligned && point == 0 && !grid->by_instant)
        return grid->anchor;
    return kf_zone_reach(grid->zone, kf_point_wall(grid, point));
}

KF_INLINE int64_t round_down(const kf_grid *grid, int64_t wall) {
    return grid->origin + kf_point_by_seconds(grid, wall) * grid->length.seconds;
}

/* For a time whose span has shown no point yet. `point` is the wall time of the last one before it. */
[[gnu::noinline]] static int64_t start_before_span(const kf_grid *grid, kf_zone_span span, int64_t point) {
    while (point - span.offset < span.start) {
        int64_t change = span.start;
        span = kf_zone_find(grid->zone, change - 1);
        if (point >= change + span.offset)
            return change;
        point = round_down(grid, change - 1 + span.offset);
    }
    return point - span.offset;
}

static int64_t next_start(const kf_grid *grid, int64_t start) {
    kf_zone_span span = kf_zone_span_at(grid->zone, start);
    int64_t point = round_down(grid, start + span.offset) + grid->length.seconds;
    while (point - span.offset >= span.end) {
        int before = span.offset;
        span = kf_zone_find(grid->zone, span.end);
        point = round_down(grid, span.start + KF_MIN(before, span.offset) - 1) + grid->length.seconds;
    }
    return KF_MAX(point - span.offset, span.start);
}

typedef enum { STEADY_SECONDS, STEADY_MONTHS, BY_INSTANT, SHIFTING_DAYS, SHIFTING_MONTHS, ANY_POINTS } method;

KF_INLINE method method_of(const kf_grid *grid) {
    if (grid->by_instant)
        return BY_INSTANT;
    if (grid->late_day || (grid->shifts && grid->aligned))
        return ANY_POINTS;
    if (grid->shifts)
        return grid->length.months ? SHIFTING_MONTHS : SHIFTING_DAYS;
    return grid->length.months ? STEADY_MONTHS : STEADY_SECONDS;
}

static int64_t find_any_point(const kf_grid *grid, int64_t seconds) {
    int64_t point = kf_point_before(grid, kf_zone_highest_wall(grid->zone, seconds));
    /* The aligning instant may be the second to show its wall time. */
    return point - (grid->aligned && point == 0 && seconds < grid->anchor);
}

/* `copy` is `grid`, but its address goes to no function, so that it can stay in registers. */
KF_INLINE int64_t find(method how, const kf_grid *grid, const kf_grid *copy, const kf_zone *zone, int64_t seconds) {
    if (KF_UNLIKELY(seconds == KF_NO_TIME))
        return KF_NO_TIME;
    switch (how) {
    case STEADY_SECONDS:
        return kf_point_by_seconds(copy, seconds + copy->steady_offset);
    case STEADY_MONTHS:
        return kf_point_by_months(copy, seconds + copy->steady_offset);
    case SHIFTING_DAYS:
        return kf_point_by_seconds(copy, kf_zone_peak(zone, seconds));
    case SHIFTING_MONTHS:
        return kf_point_by_months(copy, kf_zone_peak(zone, seconds));
    case BY_INSTANT: {
        kf_zone_span span = kf_zone_span_at(zone, seconds);
        int64_t point = round_down(copy, seconds + span.offset);
        return KF_LIKELY(point - span.offset >= span.start) ? point - span.offset
                                                            : start_before_span(grid, span, point);
    }
    default:
        return find_any_point(grid, seconds);
    }
}

/* Inlined with a constant method, which leaves a loop without a choice in it. */
KF_INLINE void find_each(method how, const kf_grid *grid, const int64_t *seconds, size_t count, int64_t *periods) {
    const kf_grid copy = *grid;
    const kf_zone zone = grid->shifts ? *grid->zone : (kf_zone){};
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++)
        periods[i] = find(how, grid, &copy, &zone, seconds[i]);
}

/* Division that the compiler can vectorise. Adding 1.5 * 2^52 makes a double's low bits an integer, rounded to nearest.
 * The true quotient of a half-integer is at least 0.5 / length from a tie, and below 2^44 seconds the error in the
 * product is a hundredth of that, so the result is exact. False if some time is larger, as KF_NO_TIME is. */
KF_INLINE bool divide_all(const int64_t *numbers, size_t count, int64_t shift, int64_t length, int64_t *quotients) {
    const union {
        double real;
        int64_t bits;
    } rounder = {0x1.8p52};
    const double centre = (1 - (double)length) / 2, reciprocal = 1 / (double)length;
    const int64_t limit = INT64_C(1) << 44;
    uint64_t sizes = 0;
    for (size_t i = 0; i < count; i++) {
        union {
            double real;
            int64_t bits;
        } number = {.bits = (int64_t)((uint64_t)(numbers[i] + shift) + (uint64_t)rounder.bits)};
        sizes |= (uint64_t)(numbers[i] + shift + limit);
        number.real = (number.real - rounder.real + centre) * reciprocal + rounder.real;
        quotients[i] = (int64_t)((uint64_t)number.bits - (uint64_t)rounder.bits);
    }
    return sizes < 2 * (uint64_t)limit;
}

KF_HOT static bool find_all_steadily(const kf_grid *grid, const int64_t *seconds, size_t count, int64_t *periods) {
    int64_t shift = grid->steady_offset - grid->origin;
    if (!grid->length.months)
        return divide_all(seconds, count, shift, grid->length.seconds, periods);
    if (!divide_all(seconds, count, shift, KF_DAY, periods))
        return false;
    for (size_t i = 0; i < count; i++)
        periods[i] = kf_month_of_day(periods[i]);
    return divide_all(periods, count, -grid->first_month, grid->length.months, periods);
}

void kf_grid_find_all(const kf_grid *grid, const int64_t *seconds, size_t count, int64_t *periods) {
    method how = method_of(grid);
    if ((how == STEADY_SECONDS || how == STEADY_MONTHS) && find_all_steadily(grid, seconds, count, periods))
        return;
    if (how == STEADY_SECONDS)
        find_each(STEADY_SECONDS, grid, seconds, count, periods);
    else if (how == STEADY_MONTHS)
        find_each(STEADY_MONTHS, grid, seconds, count, periods);
    else if (how == SHIFTING_DAYS)
        find_each(SHIFTING_DAYS, grid, seconds, count, periods);
    else if (how == SHIFTING_MONTHS)
        find_each(SHIFTING_MONTHS, grid, seconds, count, periods);
    else if (how == BY_INSTANT)
        find_each(BY_INSTANT, grid, seconds, count, periods);
    else
        find_each(ANY_POINTS, grid, seconds, count, periods);
}

int64_t kf_grid_find(const kf_grid *grid, int64_t seconds) {
    return find(method_of(grid), grid, grid, grid->zone, seconds);
}

int64_t kf_grid_start(const kf_grid *grid, int64_t period) {
    return grid->by_instant || period == KF_NO_TIME ? period : kf_point_instant(grid, period);
}

int64_t kf_grid_next(const kf_grid *grid, int64_t period) {
    if (period == KF_NO_TIME)
        return period;
    if (grid->by_instant)
        return next_start(grid, period);
    /* The clock may jump over a whole day. */
    return grid->shifts ? kf_grid_find(grid, kf_point_instant(grid, period + 1)) : period + 1;
}

bool kf_grid_nests(const kf_grid *inner, const kf_grid *outer) {
    if (inner->zone != outer->zone || inner->aligned != outer->aligned || inner->anchor != outer->anchor)
        return false;
    int64_t months = inner->length.months;
    if (months)
        return outer->length.months && outer->length.months % months == 0 &&
               (outer->first_month - inner->first_month) % months == 0 && outer->origin == inner->origin;
    int64_t seconds = inner->length.seconds;
    int64_t stride = outer->length.months ? KF_DAY : outer->length.seconds;
    return seconds && stride && stride % seconds == 0 && (outer->origin - inner->origin) % seconds == 0;
}

static char *put_calendar_label(char *out, const kf_grid *grid, int64_t period) {
    if (!grid->length.months)
        return kf_put_date(out, kf_day_of(kf_point_wall(grid, period)));
    int64_t months = period * grid->length.months;
    int64_t years = kf_floor_divide(months, 12);
    size_t month = (size_t)(months - 12 * years);
    out = kf_put_year(out, (int)(1970 + years));
    if (grid->length.unit == KF_PER_MONTH)
        return kf_put_marked_pair(out, '-', month + 1);
    if (grid->length.unit == KF_PER_QUARTER) {
        *out++ = '-';
        *out++ = 'Q';
        *out++ = (char)('1' + month / 3);
    }
    return out;
}

char *kf_put_period(char *out, const kf_grid *grid, int64_t period) {
    if (period == KF_NO_TIME)
        return out;
    if (grid->length.unit != KF_DURATION && grid->length.unit != KF_PER_HOUR && !grid->aligned &&
        !grid->offset.months && !grid->offset.seconds)
        return put_calendar_label(out, grid, period);
    kf_time start = {kf_grid_start(grid, period), 0};
    return grid->zone ? kf_put_time(out, start, &(kf_clock){.zone = grid->zone}) : kf_put_wall_time(out, start);
}
