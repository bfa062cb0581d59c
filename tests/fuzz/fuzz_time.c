/* A time prints as text that reads back the same, and a plain one keeps its promise when its digits change.
 *
 * The first byte picks the style. Semicolons part the columns, of which the first is the format if one is needed. */
#include "require.h"
#include "types/civil.h"
#include "types/timestamp.h"

typedef struct {
    kf_time_style style;
    char *copies[KF_MAX_TIME_COLUMNS]; /* each a block of its own, so that a read past its end is caught */
    kf_text columns[KF_MAX_TIME_COLUMNS];
    size_t count;
} sample;

static void check_round_trip(kf_time time) {
    char text[KF_TIME_TEXT];
    kf_time again;
    require(time.nanos < KF_NANOS);
    bool ok = kf_time_parse((kf_text){text, kf_time_format(time, text)}, &again);
    require(ok ? kf_time_order(time, again) == 0 : kf_time_date(time).year == 10000);
}

/* Writes other digits over a piece, from `low` to `high` as far as they fit. A piece not written is `low`. */
static int rewrite(kf_text piece, int low, int high, uint64_t *seed) {
    if (piece.size == 0)
        return low;
    int limit = 1;
    for (size_t i = 0; i < piece.size; i++)
        limit *= 10;
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    int number = low + (int)((*seed >> 33) % (uint64_t)(KF_MIN(high, limit - 1) - low + 1));
    for (int i = (int)piece.size - 1, rest = number; i >= 0; i--, rest /= 10) {
        require(kf_is_digit(piece.data[i]));
        ((char *)piece.data)[i] = (char)('0' + rest % 10);
    }
    return number;
}

static void check_plain(const sample *in, const kf_stamp *stamp, uint64_t seed) {
    const kf_text *pieces = stamp->pieces;
    require(pieces[KF_YEAR].size == 4 && pieces[KF_FRACTION].size <= 9);
    int year = rewrite(pieces[KF_YEAR], 1, 9999, &seed);
    int month = pieces[KF_MONTH].size ? rewrite(pieces[KF_MONTH], 1, 12, &seed) : stamp->month;
    int day = rewrite(pieces[KF_DAY_OF_MONTH], 1, kf_days_in_month(year, month), &seed);
    int hour = rewrite(pieces[KF_HOUR_OF_DAY], 0, stamp->half ? 12 : 23, &seed);
    int clock = (stamp->half ? hour % 12 + 12 * (stamp->half == KF_AFTER_NOON) : hour) * KF_HOUR;
    clock += rewrite(pieces[KF_MINUTE_OF_HOUR], 0, 59, &seed) * KF_MINUTE;
    clock += rewrite(pieces[KF_SECOND], 0, 59, &seed);
    kf_time wall = {kf_days_of(year, month, day) * KF_DAY + clock,
                    (uint32_t)rewrite(pieces[KF_FRACTION], 0, KF_NANOS, &seed)};
    for (size_t i = pieces[KF_FRACTION].size; i < 9; i++)
        wall.nanos *= 10;
    int offset = rewrite(pieces[KF_OFFSET_HOURS], 0, 23, &seed) * KF_HOUR;
    offset += rewrite(pieces[KF_OFFSET_MINUTES], 0, 59, &seed) * KF_MINUTE;
    /* The byte before the hours tells the offset's sign. */
    if (offset && pieces[KF_OFFSET_HOURS].data[-1] != '+')
        offset = -offset;
    kf_stamp again;
    require(kf_parse_time(in->columns, in->count, &in->style, &again) == KF_TIME_OK);
    require(kf_time_order(again.wall, wall) == 0 && again.offset == offset);
    require(again.zone == stamp->zone && again.precision == stamp->precision && again.is_plain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    sample in = {.style = {data[0] % (KF_TIME_FORMATTED + 1), data[0] / 8 % (KF_MONTH_FIRST + 1)}};
    kf_text rest = {(const char *)data + 1, size - 1};
    kf_text column;
    char *format = nullptr;
    if (in.style.form == KF_TIME_FORMATTED && kf_text_split(&rest, ';', &column))
        in.style.format = format = strndup(column.data, column.size);
    for (; in.count < KF_MAX_TIME_COLUMNS && kf_text_split(&rest, ';', &column); in.count++) {
        in.copies[in.count] = column.size ? memcpy(malloc(column.size), column.data, column.size) : nullptr;
        in.columns[in.count] = (kf_text){in.copies[in.count], column.size};
        (void)kf_is_time_of_day(in.columns[in.count]);
    }
    kf_stamp stamp;
    kf_error error;
    if (kf_parse_time(in.columns, in.count, &in.style, &stamp) == KF_TIME_OK) {
        require(!format || kf_check_time_format(format, &error));
        check_round_trip(stamp.wall);
        if (stamp.is_plain)
            check_plain(&in, &stamp, (uint64_t)stamp.wall.seconds + size);
    }
    for (size_t i = 0; i < in.count; i++)
        free(in.copies[i]);
    free(format);
    return 0;
}
