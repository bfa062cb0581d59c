/* Times in the spellings that need no format. A time is a date, then perhaps a time of day and a zone; the first run
 * of digits or letters tells which kind of date it is, so nothing is tried twice. */
#include "types/timestamp.h"

#include "types/number.h"
#include "types/spelling.h"

KF_INLINE size_t count_digits(kf_scan scan) {
    uint64_t ignored = 0;
    return kf_take_digits(&scan, &ignored);
}

KF_INLINE bool ends_with(kf_spelling *time, int piece) {
    time->stamp->precision = kf_piece_precision(piece);
    return true;
}

/* A piece of one or two digits, which is the last so far. */
KF_INLINE bool take_short(kf_spelling *time, int piece) {
    return kf_take_piece(time, piece, 1, 2) && ends_with(time, piece);
}

/* Pairs of digits with nothing between them. */
static bool take_pairs(kf_spelling *time, int first, size_t digits) {
    int last = first + (int)KF_MIN(digits / 2, KF_TIME_PIECES) - 1;
    if (digits % 2 || last < first || last > KF_SECOND)
        return false;
    for (int piece = first; piece <= last; piece++)
        kf_take_packed_piece(time, piece, 2);
    return ends_with(time, last);
}

/* The sign that follows a piece in Chinese, Japanese or Korean. */
static bool take_counter(kf_scan *scan, int piece) {
    static const char *const counters[][4] = {{"年", "년"}, {"月", "월"}, {"日", "号", "일"}, {"时", "時", "点", "시"},
                                              {"分", "분"}, {"秒", "초"}};
    for (size_t i = 0; i < KF_COUNT(*counters) && counters[piece][i]; i++)
        if (kf_take_string(scan, counters[piece][i]))
            return true;
    return false;
}

/* `5月14日` or `14分17秒`, as far as it goes. */
static bool take_counted(kf_spelling *time, int first, int last) {
    for (int piece = first; piece <= last; piece++) {
        kf_scan before = time->scan;
        kf_take_spaces(&time->scan);
        if (!take_short(time, piece)) {
            time->scan = before;
            break;
        }
        if (!take_counter(&time->scan, piece))
            return false;
    }
    return true;
}

/* Time of day */

KF_INLINE bool take_any_fraction(kf_spelling *time) {
    kf_scan ahead = time->scan;
    if (time->stamp->precision != 1 || !(kf_take(&ahead, '.') || kf_take(&ahead, ',')) || !kf_is_digit(kf_peek(&ahead)))
        return true;
    time->scan = ahead;
    return kf_take_fraction(time);
}

/* `Sat`, `(Saturday)` or `星期六`, after a comma or spaces. It adds nothing to the date. */
static bool take_weekday(kf_scan *scan) {
    kf_scan ahead = *scan;
    kf_take(&ahead, ',');
    kf_take_spaces(&ahead);
    bool bracketed = kf_take(&ahead, '(') || kf_take_string(&ahead, "（");
    if (!kf_take_weekday_name(&ahead))
        return false;
    kf_take(&ahead, '.');
    if (bracketed && !kf_take(&ahead, ')') && !kf_take_string(&ahead, "）"))
        return false;
    *scan = ahead;
    return true;
}

/* What JavaScript, Java and Go print after an offset: ` (CEST)`, `[Europe/Paris]`, ` CEST`. */
static void skip_zone_remark(kf_scan *scan) {
    kf_scan ahead = *scan;
    bool spaced = kf_take_spaces(&ahead);
    char first = kf_peek(&ahead);
    if ((first == '(' && scan->end[-1] == ')') || (first == '[' && scan->end[-1] == ']'))
        scan->at = scan->end;
    else if (spaced && kf_take_letters(&ahead).size >= 3)
        *scan = ahead;
}

/* AM or PM and the zone, if they are there. */
static void take_clock_suffixes(kf_spelling *time) {
    kf_scan *scan = &time->scan;
    kf_scan before = *scan;
    kf_take_spaces(scan);
    if (!time->stamp->half && kf_take_half_of_day(time)) {
        before = *scan;
        kf_take_spaces(scan);
    }
    kf_scan ahead = *scan;
    if (kf_at_end(scan) || (kf_is_letter(*scan->at) && kf_take_weekday_name(&ahead)) || !kf_take_zone(time))
        *scan = before;
    else if (time->stamp->zone == KF_ZONE_OFFSET)
        skip_zone_remark(scan);
}

static void take_chinese_half_of_day(kf_spelling *time) {
    if (kf_take_string(&time->scan, "上午") || kf_take_string(&time->scan, "午前") ||
        kf_take_string(&time->scan, "오전"))
        time->stamp->half = KF_BEFORE_NOON;
    else if (kf_take_string(&time->scan, "下午") || kf_take_string(&time->scan, "午後") ||
             kf_take_string(&time->scan, "오후"))
        time->stamp->half = KF_AFTER_NOON;
    kf_take_spaces(&time->scan);
}

/* After the hour's colon. */
KF_INLINE bool take_minutes(kf_spelling *time) {
    return take_short(time, KF_MINUTE_OF_HOUR) && (!kf_take(&time->scan, ':') || take_short(time, KF_SECOND));
}

KF_INLINE bool take_clock_end(kf_spelling *time) {
    if (!kf_at_end(&time->scan) && take_any_fraction(time))
        take_clock_suffixes(time);
    return true;
}

/* `bare` allows `20`, `2014` and `201417`, which elsewhere are just numbers. */
KF_INLINE bool take_clock(kf_spelling *time, bool bare) {
    if (KF_UNLIKELY(kf_peek(&time->scan) & 0x80))
        take_chinese_half_of_day(time);
    if (KF_UNLIKELY(!take_short(time, KF_HOUR_OF_DAY)))
        return bare && take_pairs(time, KF_HOUR_OF_DAY, count_digits(time->scan)) && take_clock_end(time);
    if (KF_LIKELY(kf_take(&time->scan, ':')))
        return take_minutes(time) && take_clock_end(time);
    if (take_counter(&time->scan, KF_HOUR_OF_DAY))
        return take_counted(time, KF_MINUTE_OF_HOUR, KF_SECOND) && take_clock_end(time);
    /* `20-14-17` is no hour with an offset. */
    return kf_peek(&time->scan) != '-' && take_clock_end(time) && (bare || time->stamp->half);
}

/* `20.14.17`, as in Italy, Denmark and Finland. Without its seconds it would be a number. */
static bool take_dotted_clock(kf_spelling *time) {
    kf_scan *scan = &time->scan;
    return take_short(time, KF_HOUR_OF_DAY) && kf_take(scan, '.') && kf_take_piece(time, KF_MINUTE_OF_HOUR, 2, 2) &&
           kf_take(scan, '.') && kf_take_piece(time, KF_SECOND, 2, 2) && ends_with(time, KF_SECOND) &&
           take_clock_end(time);
}

/* What follows a whole date in its own column. */
KF_INLINE bool take_clock_after_date(kf_spelling *time) {
    kf_scan *scan = &time->scan;
    if (KF_UNLIKELY(scan->end - scan->at < 2 || !kf_is_digit(scan->at[1])) && take_weekday(scan) && kf_at_end(scan))
        return true;
    bool marked = kf_take_letter(scan, 't') || kf_take(scan, '_');
    if (!marked && !kf_take(scan, ':')) {
        kf_take(scan, ',');
        kf_take_spaces(scan);
        if (kf_take_string(scan, "at "))
            kf_take_spaces(scan);
    }
    if (KF_UNLIKELY(scan->end - scan->at > 2 && (scan->at[1] == '.' || scan->at[2] == '.')))
        return take_dotted_clock(time);
    return take_clock(time, marked || time->bare_numbers);
}

/* Dates */

/* Between the parts of a date that has a month's name. */
static void skip_separator(kf_scan *scan) {
    if (!kf_take(scan, '-') && !kf_take(scan, '/')) {
        kf_take(scan, '.');
        kf_take(scan, ',');
        kf_take_spaces(scan);
    }
}

static void skip_ordinal(kf_scan *scan) {
    kf_scan ahead = *scan;
    kf_text word = kf_take_letters(&ahead);
    if (word.size == 2 &&
        (kf_text_is(word, "st") || kf_text_is(word, "nd") || kf_text_is(word, "rd") || kf_text_is(word, "th")))
        *scan = ahead;
}

KF_INLINE bool take_year(kf_spelling *time) {
    return kf_take_piece(time, KF_YEAR, 4, 4);
}

/* `May 2016`, `May 14, 2016`, `May 14 20:14:17 UTC 2016` */
static bool take_month_name_first(kf_spelling *time) {
    kf_scan *scan = &time->scan;
    if (!kf_take_month_name(time))
        return false;
    skip_separator(scan);
    if (take_year(time))
        return ends_with(time, KF_MONTH);
    if (!take_short(time, KF_DAY_OF_MONTH))
        return false;
    skip_ordinal(scan);
    skip_separator(scan);
    return take_year(time) || (take_clock(time, false) && kf_take_spaces(scan) && take_year(time));
}

/* After the year: `-Q4`, `-May-14`, `年5月14日` */
static bool take_words_after_year(kf_spelling *time) {
    kf_scan *scan = &time->scan;
    if (take_counter(scan, KF_YEAR))
        return take_counted(time, KF_MONTH, KF_DAY_OF_MONTH);
    skip_separator(scan);
    if (kf_take_letter(scan, 'q')) {
        int quarter = 0;
        bool found = kf_take_number(scan, 1, 1, &quarter);
        time->values[KF_MONTH] = 3 * quarter - 2;
        time->stamp->precision = KF_QUARTERLY;
        time->stamp->is_plain = false;
        return found;
    }
    if (!kf_take_month_name(time))
        return false;
    if (kf_at_end(scan))
        return ends_with(time, KF_MONTH);
    skip_separator(scan);
    return take_short(time, KF_DAY_OF_MONTH);
}

/* A dot may have a space after it: `14. 5. 2016`. */
KF_INLINE bool take_separator(kf_scan *scan, char separator) {
    if (!kf_take(scan, separator))
        return false;
    if (separator == '.')
        kf_take(scan, ' ');
    return true;
}

/* The separator of a date in numbers, or NUL. */
KF_INLINE char take_first_separator(kf_scan *scan) {
    kf_scan ahead = *scan;
    char separator = kf_peek(scan);
    if ((separator != '-' && separator != '/' && separator != '.') || !take_separator(&ahead, separator) ||
        !kf_is_digit(kf_peek(&ahead)))
        return '\0';
    *scan = ahead;
    return separator;
}

KF_INLINE bool take_after_year(kf_spelling *time) {
    kf_scan *scan = &time->scan;
    ends_with(time, KF_YEAR);
    if (kf_at_end(scan))
        return time->bare_numbers;
    char separator = take_first_separator(scan);
    if (KF_UNLIKELY(!separator))
        return take_words_after_year(time);
    if (!take_short(time, KF_MONTH))
        return false;
    if (kf_at_end(scan))
        return separator != '.'; /* 2016.05 is a number */
    if (!take_separator(scan, separator) || !take_short(time, KF_DAY_OF_MONTH))
        return false;
    if (separator == '.')
        kf_take(scan, '.');
    return true;
}

/* The pieces were read day first. Dots say so too, unless the style says otherwise. */
KF_INLINE void settle_order(kf_spelling *time, char separator, kf_date_order order) {
    kf_stamp *stamp = time->stamp;
    int first = time->values[KF_DAY_OF_MONTH];
    int second = time->values[KF_MONTH];
    stamp->needs_order = separator != '.';
    if (stamp->needs_order && (first > 12) != (second > 12))
        stamp->shows = first > 12 ? KF_DAY_FIRST : KF_MONTH_FIRST;
    if (stamp->needs_order && order == KF_ORDER_UNKNOWN) {
        order = stamp->shows;
        time->ambiguous = order == KF_ORDER_UNKNOWN && first != second;
        stamp->is_plain = false;
    }
    if (order == KF_MONTH_FIRST) {
        kf_text month = stamp->pieces[KF_DAY_OF_MONTH];
        stamp->pieces[KF_DAY_OF_MONTH] = stamp->pieces[KF_MONTH];
        stamp->pieces[KF_MONTH] = month;
        time->values[KF_DAY_OF_MONTH] = second;
        time->values[KF_MONTH] = first;
    }
}

/* After one or two digits, taken as the day: `/05/2016`, `-May-2016`, or the `/2016` of a month. */
KF_INLINE bool take_after_day(kf_spelling *time, kf_date_order order) {
    kf_scan *scan = &time->scan;
    char separator = take_first_separator(scan);
    if (!separator) {
        skip_ordinal(scan);
        skip_separator(scan);
        if (!kf_take_month_name(time))
            return false;
        skip_separator(scan);
        return take_year(time);
    }
    if (KF_UNLIKELY(!kf_take_piece(time, KF_MONTH, 1, 2))) {
        kf_text *pieces = time->stamp->pieces;
        pieces[KF_MONTH] = pieces[KF_DAY_OF_MONTH];
        pieces[KF_DAY_OF_MONTH] = (kf_text){};
        time->values[KF_MONTH] = time->values[KF_DAY_OF_MONTH];
        time->values[KF_DAY_OF_MONTH] = 1;
        return separator == '/' && take_year(time) && ends_with(time, KF_MONTH);
    }
    if (!take_separator(scan, separator) || !take_year(time))
        return false;
    settle_order(time, separator, order);
    return true;
}

/* `201605` to `20160514201417`, `2016051420:10`, or the start of `20160514T201417Z`. */
static bool take_compact(kf_spelling *time, size_t digits) {
    kf_scan *scan = &time->scan;
    if (digits < 6 || !kf_take_packed_piece(time, KF_YEAR, 4) || !take_pairs(time, KF_MONTH, digits - 4))
        return false;
    if (time->stamp->precision == KF_HOUR && kf_take(scan, ':'))
        return take_minutes(time) && take_clock_end(time);
    if (digits > 8)
        return time->bare_numbers && take_clock_end(time);
    return time->bare_numbers || (!kf_at_end(scan) && *scan->at != ',');
}

KF_INLINE bool take_date(kf_spelling *time, kf_date_order order) {
    kf_scan *scan = &time->scan;
    if (KF_UNLIKELY(!kf_is_digit(kf_peek(scan)))) {
        if (take_weekday(scan)) {
            kf_take(scan, ',');
            kf_take_spaces(scan);
        }
        if (!kf_is_digit(kf_peek(scan)))
            return take_month_name_first(time);
    }
    const char *start = scan->at;
    uint64_t number = 0;
    size_t digits = kf_take_digits(scan, &number);
    if (digits == 4) {
        kf_set_piece(time, KF_YEAR, start, (int)number);
        return take_after_year(time);
    }
    if (digits <= 2) {
        kf_set_piece(time, KF_DAY_OF_MONTH, start, (int)number);
        return ends_with(time, KF_DAY_OF_MONTH) && take_after_day(time, order);
    }
    scan->at = start;
    return take_compact(time, digits);
}

/* Columns */

KF_INLINE bool is_used_up(kf_spelling *time) {
    return kf_at_end(&time->scan) || (take_weekday(&time->scan) && kf_at_end(&time->scan));
}

KF_INLINE bool read_first_column(kf_spelling *time, kf_date_order order) {
    if (!take_date(time, order))
        return false;
    if (time->stamp->precision == KF_DAY && !kf_at_end(&time->scan) && !take_clock_after_date(time))
        return false;
    return is_used_up(time);
}

/* `2016-05-14T00:00:00`, as some exports write a date whose time of day is in the next column. */
static bool is_bare_midnight(const kf_spelling *time) {
    const kf_stamp *stamp = time->stamp;
    return stamp->pieces[KF_MINUTE_OF_HOUR].size && !time->values[KF_HOUR_OF_DAY] && !time->values[KF_MINUTE_OF_HOUR] &&
           !time->values[KF_SECOND] && !time->values[KF_FRACTION] && !time->stamp->half && stamp->zone == KF_NO_ZONE;
}

/* A further column gives the piece after the last one so far. */
static bool read_next_column(kf_spelling *time, kf_text column) {
    time->scan = kf_scan_of(column);
    int64_t precision = time->stamp->precision;
    if (is_bare_midnight(time) && memchr(column.data, ':', column.size)) {
        /* The zeros that stay behind are no pieces of the time. */
        time->stamp->pieces[KF_SECOND] = time->stamp->pieces[KF_FRACTION] = (kf_text){};
        precision = KF_DAY;
    }
    if (precision == KF_DAY)
        return take_clock(time, time->bare_numbers) && is_used_up(time);
    int piece = KF_MONTH;
    while (piece <= KF_SECOND && kf_piece_precision(piece - 1) != precision)
        piece++;
    if (piece > KF_SECOND || !time->bare_numbers)
        return false;
    bool found = take_short(time, piece) || (piece == KF_MONTH && kf_take_month_name(time) && ends_with(time, piece));
    return found && take_any_fraction(time) && kf_at_end(&time->scan);
}

KF_INLINE void begin(kf_spelling *time, kf_text text, kf_stamp *stamp) {
    /* Cleared in parts, since the whole would become a string instruction that is slow to start. */
    memset(stamp, 0, offsetof(kf_stamp, pieces));
    memset(stamp->pieces, 0, KF_MINUTE_OF_HOUR * sizeof(kf_text));
    memset(stamp->pieces + KF_MINUTE_OF_HOUR, 0, (KF_TIME_PIECES - KF_MINUTE_OF_HOUR) * sizeof(kf_text));
    stamp->is_plain = true;
    *time = (kf_spelling){kf_scan_of(text), stamp, .values = {[KF_MONTH] = 1, [KF_DAY_OF_MONTH] = 1}};
}

static kf_time_verdict read_epoch(kf_spelling *time, size_t count, int form) {
    kf_time_verdict verdict = kf_take_epoch(time, form);
    return count == 1 && kf_at_end(&time->scan) ? verdict : KF_TIME_INVALID;
}

/* Where blanks delimit, `8:14 PM` and `Sat May 14 20:14:17 UTC 2016` arrive in pieces. */
[[gnu::noinline]] static kf_time_verdict read_joined(const kf_text *columns, size_t count, const kf_time_style *style,
                                                     kf_stamp *stamp) {
    char joined[96];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (columns[i].size >= sizeof joined - size)
            return KF_TIME_INVALID;
        memcpy(joined + size, columns[i].data, columns[i].size);
        size += columns[i].size;
        joined[size++] = ' ';
    }
    kf_spelling time;
    begin(&time, (kf_text){joined, size - 1}, stamp);
    kf_time_verdict verdict = read_first_column(&time, style->order) ? kf_spelling_finish(&time) : KF_TIME_INVALID;
    /* Nothing may go on pointing into the copy. */
    size_t name_at = stamp->zone_name.size ? (size_t)(stamp->zone_name.data - joined) : 0;
    for (; name_at > columns->size; columns++)
        name_at -= columns->size + 1;
    stamp->zone_name.data = columns->data + name_at;
    memset(stamp->pieces, 0, sizeof stamp->pieces);
    stamp->is_plain = false;
    return verdict;
}

kf_time_verdict kf_parse_time(const kf_text *columns, size_t count, const kf_time_style *style, kf_stamp *stamp) {
    kf_spelling time;
    begin(&time, count ? columns[0] : (kf_text){}, stamp);
    for (size_t i = 0; i < count; i++)
        if (columns[i].size <= 4 && kf_is_missing_word(columns[i]))
            return KF_TIME_MISSING;
    if (style->form == KF_TIME_FORMATTED)
        return kf_parse_formatted(&time, columns, count, style->format);
    if (kf_is_epoch(style->form))
        return read_epoch(&time, count, style->form);
    time.bare_numbers = style->form == KF_TIME_DIGITS;
    bool ok = read_first_column(&time, style->order);
    for (size_t i = 1; ok && i < count; i++)
        ok = read_next_column(&time, columns[i]);
    if (KF_LIKELY(ok))
        return kf_spelling_finish(&time);
    return count > 1 && count <= KF_MAX_TIME_COLUMNS ? read_joined(columns, count, style, stamp) : KF_TIME_INVALID;
}

bool kf_is_time_of_day(kf_text text) {
    kf_spelling time;
    kf_stamp stamp;
    begin(&time, text, &stamp);
    time.values[KF_YEAR] = 1970;
    stamp.precision = KF_DAY;
    return read_next_column(&time, text) && kf_spelling_finish(&time) == KF_TIME_OK;
}

bool kf_time_parse(kf_text text, kf_time *time) {
    kf_stamp stamp;
    text = kf_text_trim(text);
    if (kf_parse_time(&text, 1, &(kf_time_style){}, &stamp) != KF_TIME_OK || stamp.zone == KF_ZONE_NAME)
        return false;
    *time = (kf_time){stamp.wall.seconds - stamp.offset, stamp.wall.nanos};
    return true;
}
