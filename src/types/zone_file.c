/* Makes a zone from a TZif file (RFC 9636) of version 2 or later, or from a fixed offset. */
#include "base/file.h"
#include "types/scan.h"
#include "types/zone_table.h"

#include <stdlib.h>

enum { HEADER_SIZE = 44, TYPE_SIZE = 6, MAX_TRANSITIONS = 20000, RULE_YEARS = 404, LARGEST_FILE = 1 << 20 };

/* Transitions further than this from 1970 are no part of any year from 1 to 9999. */
constexpr int64_t REACH = INT64_C(1) << 38;

typedef struct {
    kf_zone_entry *entries;
    size_t count;
    int64_t cycle_end;
} builder;

/* From `start` on, the clock is that of `next`. It overrides whatever was added from there on. */
static void add_span(builder *table, int64_t start, kf_zone_entry next) {
    while (table->count > 1 && table->entries[table->count - 2].end >= start)
        table->count--;
    kf_zone_entry *last = &table->entries[table->count - 1];
    if (table->count > 1 && last->offset == next.offset && strcmp(last->name, next.name) == 0) {
        last->end = KF_FOREVER;
        return;
    }
    last->end = start;
    next.end = KF_FOREVER;
    next.peak = KF_MAX(last->peak, start - 1 + last->offset);
    table->entries[table->count++] = next;
}

static bool begin_table(builder *table, size_t spans, kf_arena *arena, kf_error *error) {
    *table = (builder){KF_ARENA_NEW(arena, kf_zone_entry, spans + 1, error), 1, KF_FOREVER};
    if (table->entries)
        table->entries[0].peak = -KF_FOREVER;
    return table->entries != nullptr;
}

static const kf_zone *finish_table(const builder *table, kf_arena *arena, kf_error *error) {
    const kf_zone_entry *entries = table->entries;
    bool shifts = table->count > 2;
    int64_t first = shifts ? entries[1].end - 1 : 0;
    int64_t last_bucket = shifts ? (entries[table->count - 2].end - first) >> KF_BUCKET_BITS : 0;
    uint16_t *buckets = KF_ARENA_NEW(arena, uint16_t, (size_t)last_bucket + 1, error);
    kf_zone *zone = buckets ? KF_ARENA_NEW(arena, kf_zone, 1, error) : nullptr;
    if (!zone)
        return nullptr;
    *zone = (kf_zone){entries, table->count, -KF_MAX_OFFSET, table->cycle_end, first, last_bucket, buckets};
    int64_t bucket = 0;
    for (size_t i = 1; i < table->count; i++) {
        zone->highest_offset = KF_MAX(zone->highest_offset, entries[i].offset);
        for (; bucket <= last_bucket && first + (bucket << KF_BUCKET_BITS) < entries[i].end; bucket++)
            buckets[bucket] = (uint16_t)i;
    }
    return zone;
}

static void set_name(kf_zone_entry *entry, kf_text name) {
    memset(entry->name, 0, sizeof entry->name);
    memcpy(entry->name, name.data, KF_MIN(name.size, sizeof entry->name - 1));
}

/* The closing rule, a POSIX TZ string such as `CET-1CEST,M3.5.0,M10.5.0/3` */

typedef struct {
    enum { WEEKDAY_OF_MONTH, DAY_WITHOUT_LEAP, DAY_FROM_ZERO } kind;
    int month, week, day, seconds;
} yearly_change;

/* `[+-]h[:mm[:ss]]` */
static bool take_signed_clock(kf_scan *scan, int *seconds) {
    bool negative = kf_take_sign(scan) < 0;
    int parts[3] = {};
    bool ok = kf_take_number(scan, 1, 3, &parts[0]);
    for (int i = 1; ok && i < 3 && kf_take(scan, ':'); i++)
        ok = kf_take_number(scan, 2, 2, &parts[i]) && parts[i] < 60;
    *seconds = (parts[0] * KF_HOUR + parts[1] * KF_MINUTE + parts[2]) * (negative ? -1 : 1);
    return ok && parts[0] < 7 * 24;
}

/* A name and, if it is there, an offset, which counts westward. */
static bool take_rule_clock(kf_scan *scan, kf_zone_entry *entry) {
    kf_text name = kf_take_letters(scan);
    if (name.size == 0 && kf_take(scan, '<')) {
        for (name.data = scan->at; !kf_take(scan, '>'); scan->at++, name.size++)
            if (kf_at_end(scan))
                return false;
    }
    set_name(entry, name);
    int west = -entry->offset;
    bool ok = name.size && (kf_peek(scan) == ',' || take_signed_clock(scan, &west));
    entry->offset = -west;
    return ok && abs(west) < KF_MAX_OFFSET;
}

static bool take_change(kf_scan *scan, yearly_change *change) {
    *change = (yearly_change){.seconds = 2 * KF_HOUR};
    bool ok = kf_take(scan, ',');
    if (kf_take(scan, 'M')) {
        ok = ok && kf_take_number(scan, 1, 2, &change->month) && kf_take(scan, '.') &&
             kf_take_number(scan, 1, 1, &change->week) && kf_take(scan, '.') &&
             kf_take_number(scan, 1, 1, &change->day);
        ok = ok && change->month >= 1 && change->month <= 12 && change->week >= 1 && change->week <= 5 &&
             change->day <= 6;
    } else {
        change->kind = kf_take(scan, 'J') ? DAY_WITHOUT_LEAP : DAY_FROM_ZERO;
        ok = ok && kf_take_number(scan, 1, 3, &change->day) && change->day <= 365;
    }
    return ok && (!kf_take(scan, '/') || take_signed_clock(scan, &change->seconds));
}

/* On the wall clock that it ends. */
static int64_t change_time(const yearly_change *change, int year) {
    int64_t day;
    if (change->kind == WEEKDAY_OF_MONTH) {
        int64_t first = kf_days_of(year, change->month, 1);
        int later = (change->day - kf_weekday_of(first) + 7) % 7 + 7 * (change->week - 1);
        day = first + (later < kf_days_in_month(year, change->month) ? later : later - 7);
    } else if (change->kind == DAY_WITHOUT_LEAP) {
        day = change->day < 60 ? kf_days_of(year, 1, change->day) : kf_days_of(year, 3, change->day - 59);
    } else {
        day = kf_days_of(year, 1, 1) + change->day;
    }
    return day * KF_DAY + change->seconds;
}

/* The rule holds after `since`, the last transition that the file lists. */
static bool add_rule(builder *table, kf_scan rule, int64_t since) {
    kf_zone_entry clocks[2] = {{}}; /* standard time and the other */
    if (kf_at_end(&rule))
        return true;
    if (!take_rule_clock(&rule, &clocks[0]))
        return false;
    if (kf_at_end(&rule))
        return true; /* the format demands that it be the last transition's clock */
    clocks[1].offset = clocks[0].offset + KF_HOUR;
    yearly_change ends[2]; /* of each clock */
    if (!take_rule_clock(&rule, &clocks[1]) || !take_change(&rule, &ends[0]) || !take_change(&rule, &ends[1]) ||
        !kf_at_end(&rule))
        return false;
    int first_year = since > -REACH ? kf_date_of(kf_day_of(since)).year - 1 : -1;
    for (int year = first_year; year <= first_year + RULE_YEARS; year++) {
        int64_t at[2] = {change_time(&ends[0], year) - clocks[0].offset,
                         change_time(&ends[1], year) - clocks[1].offset};
        for (int turn = 0, ending = at[1] < at[0]; turn < 2; turn++, ending = !ending)
            if (at[ending] > since)
                add_span(table, at[ending], clocks[!ending]);
    }
    table->cycle_end = kf_days_of(first_year + RULE_YEARS - 1, 1, 1) * KF_DAY;
    return true;
}

/* The file */

typedef struct {
    size_t leaps, transitions, types, name_bytes;
    const char *times, *type_numbers, *type_records, *names;
} data_block;

static uint32_t load_big32(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return __builtin_bswap32(word);
}

static bool take_block(kf_scan *file, size_t time_size, data_block *block) {
    const char *header = file->at;
    if (file->end - header < HEADER_SIZE || memcmp(header, "TZif", 4) != 0 || header[4] < '2')
        return false;
    size_t flags = (size_t)load_big32(header + 20) + load_big32(header + 24);
    *block = (data_block){.leaps = load_big32(header + 28),
                          .transitions = load_big32(header + 32),
                          .types = load_big32(header + 36),
                          .name_bytes = load_big32(header + 40)};
    size_t size = HEADER_SIZE + block->transitions * (time_size + 1) + block->types * TYPE_SIZE + block->name_bytes +
                  block->leaps * (time_size + 4) + flags;
    if (size > (size_t)(file->end - header))
        return false;
    block->times = header + HEADER_SIZE;
    block->type_numbers = block->times + block->transitions * time_size;
    block->type_records = block->type_numbers + block->transitions;
    block->names = block->type_records + block->types * TYPE_SIZE;
    file->at += size;
    return true;
}

static bool add_type(builder *table, const data_block *block, size_t type, int64_t start) {
    if (type >= block->types)
        return false;
    const char *record = block->type_records + type * TYPE_SIZE;
    kf_zone_entry entry = {.offset = (int32_t)load_big32(record)};
    size_t name = (unsigned char)record[5];
    if (name >= block->name_bytes || entry.offset <= -KF_MAX_OFFSET || entry.offset >= KF_MAX_OFFSET)
        return false;
    set_name(&entry, (kf_text){block->names + name, strnlen(block->names + name, block->name_bytes - name)});
    add_span(table, start, entry);
    return true;
}

static bool add_spans(builder *table, const data_block *block, kf_scan footer) {
    int64_t last = -KF_FOREVER;
    if (!add_type(table, block, 0, last))
        return false;
    for (size_t i = 0; i < block->transitions; i++) {
        int64_t start = (int64_t)__builtin_bswap64(kf_load64(block->times + 8 * i));
        start = start > -REACH ? start : -KF_FOREVER;
        if (start < last || start > REACH || !add_type(table, block, (unsigned char)block->type_numbers[i], start))
            return false;
        last = start;
    }
    if (!kf_take(&footer, '\n') || kf_at_end(&footer) || *--footer.end != '\n')
        return false;
    return add_rule(table, footer, last);
}

static bool unknown_zone(const char *name, kf_error *error) {
    return kf_wrong_call(error, "unknown time zone '%s'", KF_SHOW_STRING(name)) ||
           kf_hint(error, "give a name such as Europe/Paris or UTC, or an offset such as +05:30");
}

static bool read_table(builder *table, const char *name, kf_text bytes, kf_arena *arena, kf_error *error) {
    kf_scan file = kf_scan_of(bytes);
    data_block block;
    if (bytes.size < 4 || memcmp(bytes.data, "TZif", 4) != 0)
        return unknown_zone(name, error);
    /* The first block repeats the second with 32-bit times. */
    bool whole = take_block(&file, 4, &block) && take_block(&file, 8, &block) && block.transitions <= MAX_TRANSITIONS;
    if (whole && block.leaps)
        return kf_wrong_call(error, "time zone '%s' counts leap seconds, which keyfold does not",
                             KF_SHOW_STRING(name)) ||
               kf_hint(error, "give the name without right/");
    if (whole && !begin_table(table, 1 + block.transitions + (size_t)2 * (RULE_YEARS + 1), arena, error))
        return false;
    return (whole && add_spans(table, &block, file)) ||
           kf_fail(error, "the file of time zone '%s' is damaged", KF_SHOW_STRING(name));
}

/* Without a dot or a leading slash, a name stays in the folder. `localtime` is a link to the machine's own zone. */
static bool is_zone_name(const char *name) {
    size_t size = strlen(name);
    for (size_t i = 0; i < size; i++)
        if (!kf_is_letter(name[i]) && !kf_is_digit(name[i]) && !strchr("/_+-", name[i]))
            return false;
    return kf_is_letter(name[0]) && size < 200 && !strstr(name, "localtime");
}

static bool explain_absence(const char *name, const char *folder, kf_error *error) {
    kf_file_info info;
    if (!kf_path_info(folder, &info, error))
        return false;
    return unknown_zone(name, error) ||
           (info.kind != KF_FOLDER &&
            kf_hint(error, "%s does not exist: install tzdata, or set TZDIR", KF_SHOW_STRING(folder)));
}

static bool load_file(const char *name, kf_buffer *bytes, kf_error *error) {
    if (!is_zone_name(name))
        return unknown_zone(name, error);
    const char *folder = getenv("TZDIR");
    if (!folder || !*folder)
        folder = "/usr/share/zoneinfo";
    kf_buffer path = {};
    kf_file_info info;
    kf_buffer_printf(&path, "%s/%s", folder, name);
    bool ok = kf_buffer_check(&path, error) && kf_path_info(path.data, &info, error);
    if (ok && info.kind == KF_REGULAR && info.size <= LARGEST_FILE)
        ok = kf_file_load(path.data, bytes, error);
    else if (ok)
        ok = explain_absence(name, folder, error);
    kf_buffer_release(&path);
    return ok;
}

/* `UTC`, `+05:30`, `+0530`, `-8` */
static bool parse_fixed(const char *name, kf_zone_entry *entry) {
    kf_text text = kf_text_of(name);
    kf_scan scan = kf_scan_of(text);
    if (kf_text_is(text, "UTC") || kf_text_is(text, "Z"))
        return true;
    int sign = kf_take_sign(&scan);
    int packed;
    if (sign && kf_take_number(&scan, 4, 4, &packed) && packed % 100 < 60) {
        entry->offset = sign * (packed / 100 * KF_HOUR + packed % 100 * KF_MINUTE);
    } else {
        scan = kf_scan_of(text);
        if (!sign || !take_signed_clock(&scan, &entry->offset))
            return false;
    }
    return kf_at_end(&scan) && abs(entry->offset) < KF_DAY;
}

const kf_zone *kf_zone_load(const char *name, kf_arena *arena, kf_error *error) {
    builder table;
    kf_zone_entry fixed = {};
    bool ok;
    if (parse_fixed(name, &fixed)) {
        ok = begin_table(&table, 1, arena, error);
        if (ok)
            add_span(&table, -KF_FOREVER, fixed);
    } else {
        kf_buffer bytes = {};
        ok = load_file(name, &bytes, error) && read_table(&table, name, kf_buffer_text(&bytes), arena, error);
        kf_buffer_release(&bytes);
    }
    return ok ? finish_table(&table, arena, error) : nullptr;
}
