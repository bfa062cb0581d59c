/* Writes a benchmark input to standard output: generate SHAPE [NAME=VALUE]...
 *
 * The same arguments give the same bytes. No value is one that keyfold would take for a likely
 * marker of missing data, such as -999 or 9999.9. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    /* Times are seconds from 1949-01-01. Weather covers 70 years from there. */
    DAYS_BEFORE_1970 = 7670,
    WEATHER_DAYS = 25567,
    /* 2016-03-25, two days before Europe's clocks went forward. */
    TRAFFIC_FIRST_DAY = 24555,
    CALENDAR_DAYS = 2 * WEATHER_DAYS,
    MAX_COLUMNS = 1000,
    MAX_ROW = 16 * MAX_COLUMNS,
    MAX_NAME = 128,
    MAX_PLACES = 100000,
    BUFFER_SIZE = 1 << 20,
};

typedef enum { RANDOM, NEARLY, SORTED, REVERSED } order;
static const char *const order_names[] = {"random", "nearly", "sorted", "reversed", nullptr};

typedef enum {
    CLEAN,
    CRLF,
    QUOTED,
    DAY_FIRST,
    COMPACT,
    COMMA,
    MISSING,
    UNPADDED,
    LONG,
    TWELVE_HOUR,
    SEVEN_PLACES
} form;
static const char *const form_names[] = {"clean",   "crlf",     "quoted", "day-first",   "compact",      "comma",
                                         "missing", "unpadded", "long",   "twelve-hour", "seven-places", nullptr};

typedef struct {
    int64_t rows, seed;
    int64_t keys;    /* distinct names or roads */
    int64_t width;   /* bytes in each name; 0 leaves names as they come */
    int64_t pace;    /* readings per road and hour */
    int64_t skew;    /* percentage of the readings that go to one road */
    int64_t columns; /* values in a road's reading */
    int64_t rising;  /* if not 0, each temperature is above the last */
    order order;
    form form;
} settings;

typedef struct {
    int year, month, day;
    int season; /* tenths of a degree from the yearly mean */
} date;

typedef struct {
    char name[MAX_NAME];
    int climate; /* yearly mean, in tenths of a degree */
} place;

static date calendar[CALENDAR_DAYS];
static place places[MAX_PLACES];

[[noreturn]] static void fail(const char *problem, const char *subject) {
    (void)fprintf(stderr, "generate: %s: %s\n", problem, subject);
    exit(1);
}

/* Random numbers: SplitMix64. */

static uint64_t random_state;

static uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static uint64_t random_bits() {
    return mix(random_state += 0x9e3779b97f4a7c15U);
}

static int64_t below(int64_t limit) {
    return (int64_t)(((unsigned __int128)random_bits() * (uint64_t)limit) >> 64);
}

/* A bell curve around 0: the sum of four uniform numbers, whose own deviation is 37,837. */
static int noise(int deviation) {
    uint64_t bits = random_bits();
    int sum = (uint16_t)bits + (uint16_t)(bits >> 16) + (uint16_t)(bits >> 32) + (int)(bits >> 48);
    return (sum - 2 * UINT16_MAX) * deviation / 37837;
}

/* Output: printf would take ten times as long. */

static char buffer[BUFFER_SIZE + MAX_ROW];
static size_t used;

static void flush() {
    if (fwrite(buffer, 1, used, stdout) != used || fflush(stdout) != 0)
        fail("cannot write", "standard output");
    used = 0;
}

static void put(const char *text) {
    size_t length = strlen(text);
    memcpy(buffer + used, text, length + 1);
    used += length;
}

static void end_row(const char *line_end) {
    put(line_end);
    if (used >= BUFFER_SIZE)
        flush();
}

static inline void put_number(int64_t number, size_t min_digits) {
    size_t digits = 1;
    for (int64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    if (digits < min_digits)
        digits = min_digits;
    for (size_t i = digits; i-- > 0; number /= 10)
        buffer[used + i] = (char)('0' + number % 10);
    used += digits;
}

static void put_tenths(int tenths, char mark) {
    if (tenths < 0)
        put("-");
    put_number(abs(tenths) / 10, 1);
    buffer[used++] = mark;
    put_number(abs(tenths) % 10, 1);
}

static void put_triple(int64_t a, int64_t b, int64_t c, char separator, size_t min_digits) {
    put_number(a, min_digits);
    if (separator)
        buffer[used++] = separator;
    put_number(b, min_digits);
    if (separator)
        buffer[used++] = separator;
    put_number(c, min_digits);
}

static void put_date(const date *d, form spelling) {
    if (spelling == DAY_FIRST)
        put_triple(d->day, d->month, d->year, '/', 2);
    else if (spelling == UNPADDED)
        put_triple(d->year, d->month, d->day, '/', 1);
    else
        put_triple(d->year, d->month, d->day, spelling == COMPACT ? 0 : '-', 2);
}

static void put_time(int64_t time, form spelling) {
    if (time / DAY >= CALENDAR_DAYS)
        fail("past the end of the calendar", "too many rows for these keys and pace");
    put_date(&calendar[time / DAY], spelling);
    if (spelling != COMPACT)
        put(" ");
    char separator = spelling == COMPACT ? 0 : ':';
    int64_t hour = time % DAY / HOUR;
    put_number(spelling == TWELVE_HOUR ? (hour + 11) % 12 + 1 : hour, spelling == UNPADDED ? 1 : 2);
    for (int64_t unit = 60; unit > 0; unit /= 60) {
        if (separator)
            buffer[used++] = separator;
        put_number(time / unit % 60, 2);
    }
    if (spelling == TWELVE_HOUR)
        put(hour < 12 ? " AM" : " PM");
}

/* The world that the readings come from. */

static void make_calendar() {
    for (int i = 0; i < CALENDAR_DAYS; i++) {
        time_t midnight = (time_t)(i - DAYS_BEFORE_1970) * DAY;
        struct tm t;
        gmtime_r(&midnight, &t);
        double season = -120 * cos((t.tm_yday - 15) * 2 * M_PI / 365);
        calendar[i] = (date){t.tm_year + 1900, t.tm_mon + 1, t.tm_mday, (int)season};
    }
}

/* Distinct names of 4 to 25 bytes, 8 or 9 on average, some of them outside ASCII. */
static void make_places(const settings *s) {
    static const char *const heads[] = {"Al", "Ber", "Ca", "Do", "Es", "Fal", "Gua", "Ha", "Is", "Jo",  "Ki", "Lon",
                                        "Ma", "No",  "Os", "Pe", "Ri", "São", "Ta",  "Ür", "Va", "Wel", "Ya", "Za"};
    static const char *const syllables[] = {"ba", "ca",  "don", "fi",  "go", "ha", "ki",  "la",
                                            "mo", "nes", "pu",  "rin", "sk", "té", "vik", "wa"};
    static const char *const endings[] = {" City", " Springs", " del Norte", "-on-Sea", "burg"};
    if (s->keys > MAX_PLACES || s->width >= MAX_NAME)
        fail("too large", "keys or width");
    for (size_t i = 0; i < (size_t)s->keys; i++) {
        if (s->width)
            put("/network/europe/national-weather-service/surface/automatic-stations/");
        put(heads[i % COUNT(heads)]);
        put(syllables[below(COUNT(syllables))]);
        for (size_t rest = i / COUNT(heads); rest > 0; rest /= COUNT(syllables))
            put(syllables[rest % COUNT(syllables)]);
        if (below(4) == 0)
            put(endings[below(COUNT(endings))]);
        while (used < (size_t)s->width)
            put("_");
        memcpy(places[i].name, buffer, used);
        places[i].climate = 150 + noise(70);
        used = 0;
    }
}

/* When a row was read, within `span` seconds. */
static int64_t moment(const settings *s, int64_t row, int64_t span) {
    if (s->order == RANDOM)
        return below(span);
    int64_t step = s->order == REVERSED ? s->rows - 1 - row : row;
    int64_t delay = s->order == NEARLY ? below(60) : 0;
    return (int64_t)((__int128)step * span / s->rows) + delay;
}

/* The shapes. */

/* 1949-10-01 14:21:01<TAB>24.5°C */
static void write_temperatures(const settings *s) {
    for (int64_t row = 0; row < s->rows; row++) {
        int64_t time = moment(s, row, (int64_t)WEATHER_DAYS * DAY);
        put_time(time, CLEAN);
        put("\t");
        if (s->rising) {
            /* Odd thousandths step over every likely marker. */
            put_number(row / 500, 1);
            put(".");
            put_number(row % 500 * 2 + 1, 3);
        } else {
            int weather = (int)(mix((uint64_t)(time / DAY + s->seed * CALENDAR_DAYS)) % 100) - 50;
            int hours_from_peak = abs((int)((time + 21L * HOUR) % DAY / HOUR) - 12);
            int mean = 170 + calendar[time / DAY].season + weather - 7 * hours_from_peak;
            put_tenths(mean + noise(30), '.');
        }
        end_row("°C\n");
    }
}

/* Bermoki;12.3 */
static void write_names(const settings *s) {
    make_places(s);
    for (int64_t row = 0; row < s->rows; row++) {
        const place *p = &places[below(s->keys)];
        put(p->name);
        put(";");
        put_tenths(p->climate + noise(100), '.');
        end_row("\n");
    }
}

/* kbdpagmc;12.3, where every key occurs if there are rows enough. */
static void write_ids(const settings *s) {
    for (int64_t row = 0; row < s->rows; row++) {
        /* Each step can be undone, so distinct numbers give distinct ids. */
        uint32_t id = (uint32_t)(s->seed + (row < s->keys ? row : below(s->keys))) * 0x9e3779b1U;
        id = (id ^ (id >> 15)) * 0x85ebca6bU;
        for (int shift = 0; shift < 32; shift += 4)
            buffer[used++] = (char)('a' + (id >> shift & 15));
        put(";");
        put_tenths(150 + noise(100), '.');
        end_row("\n");
    }
}

static void put_station(size_t station) {
    const place *p = &places[station];
    uint64_t site = mix(station + (uint64_t)p->climate);
    used += (size_t)snprintf(buffer + used, MAX_ROW,
                             "\"USW%08zu\",\"%s INTERNATIONAL AIRPORT, NY US\",\"%.5f\",\"%.5f\","
                             "\"%.1f\",\"",
                             3000 + 37 * station, p->name, 25 + (uint16_t)site / 3e3,
                             -70 - (uint16_t)(site >> 16) / 2e3, (uint16_t)(site >> 32) / 70.0);
}

/* A Climate Data Online export: nine quoted columns, by station and day, 2% of values empty. */
static void write_stations(const settings *s) {
    settings named = {.keys = s->rows / WEATHER_DAYS + 1};
    make_places(&named);
    put("\"STATION\",\"NAME\",\"LATITUDE\",\"LONGITUDE\",\"ELEVATION\",\"DATE\",");
    end_row("\"PRCP\",\"TMAX\",\"TMIN\"\n");
    for (int64_t row = 0; row < s->rows; row++) {
        size_t station = (size_t)(row / WEATHER_DAYS);
        const date *d = &calendar[row % WEATHER_DAYS];
        int mean = places[station].climate + d->season + noise(40);
        int values[] = {below(3) ? 0 : abs(noise(90)), mean + (int)below(90), mean - (int)below(90)};
        put_station(station);
        put_date(d, CLEAN);
        for (size_t i = 0; i < COUNT(values); i++) {
            put("\",\"");
            if (below(50))
                put_tenths(values[i], '.');
        }
        end_row("\"\n");
    }
}

static void put_speed(int tenths, form spelling) {
    put_tenths(tenths, spelling == COMMA ? ',' : '.');
    if (spelling == SEVEN_PLACES)
        put("000000");
    if (spelling == LONG) /* 17 digits, as a sum of doubles prints */
        put_number(1 + tenths % 9, tenths < 100 ? 15 : tenths < 1000 ? 14 : 13);
}

/* With no speed, the reading's values are left empty. */
static void put_road_row(const settings *s, int64_t road, int64_t time, int speed) {
    const char *quote = s->form == QUOTED ? "\"" : "";
    const char *between = s->form == QUOTED ? "\",\"" : s->form == COMMA ? ";" : ",";
    put(quote);
    put_number(road, 1);
    put(between);
    put_time(time, s->form);
    for (int column = 0; column < s->columns; column++) {
        put(between);
        if (speed)
            put_speed(column ? abs(speed / (1 + column % 5) + noise(40)) : speed, s->form);
    }
    put(quote);
    end_row(s->form == CRLF ? "\r\n" : "\n");
}

/* 17,2016-03-25 20:14:17,43.5. Every form holds the same readings, so gives the same means. */
static void write_roads(const settings *s) {
    static const int flow[24] = {100, 100, 100, 100, 100, 98, 88, 64, 58, 76, 88, 88,
                                 86,  86,  84,  76,  64,  56, 68, 84, 92, 96, 98, 100};
    int64_t span = s->rows * HOUR / (s->keys * s->pace) + 1;
    for (int64_t row = 0; row < s->rows; row++) {
        int64_t road = 1 + (below(100) < s->skew ? s->keys / 2 : below(s->keys));
        int64_t time = (int64_t)TRAFFIC_FIRST_DAY * DAY + moment(s, row, span);
        int limit = 400 + 100 * (int)(mix((uint64_t)(road + s->seed)) % 8);
        int speed = 10 + abs(limit * flow[time % DAY / HOUR] / 100 + noise(80));
        put_road_row(s, road, time, speed);
        if (s->form == MISSING && mix((uint64_t)row) % 19 == 0)
            put_road_row(s, road, time, 0);
    }
}

/* Arguments. */

static int choose(const char *word, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    fail("unknown word", word);
}

static void apply(settings *s, char *argument) {
    static const char *const names[] = {"rows", "seed", "keys", "width", "pace", "skew", "columns", "rising", nullptr};
    int64_t *numbers[] = {&s->rows, &s->seed, &s->keys, &s->width, &s->pace, &s->skew, &s->columns, &s->rising};
    char *value = argument;
    const char *name = strsep(&value, "=");
    if (!value)
        fail("expected NAME=VALUE", name);
    if (strcmp(name, "order") == 0) {
        s->order = (order)choose(value, order_names);
    } else if (strcmp(name, "form") == 0) {
        s->form = (form)choose(value, form_names);
    } else {
        char *end = nullptr;
        int64_t number = strtoll(value, &end, 10);
        if (end == value || *end || number < 0)
            fail("not a count", value);
        *numbers[choose(name, names)] = number;
    }
}

int main(int argc, char **argv) {
    static const char *const shapes[] = {"temperatures", "names", "ids", "stations", "roads", nullptr};
    static void (*const writers[])(const settings *) = {write_temperatures, write_names, write_ids, write_stations,
                                                        write_roads};
    if (argc < 2)
        fail("usage", "generate temperatures|names|ids|stations|roads [NAME=VALUE]...");
    settings s = {.rows = 10, .seed = 1, .keys = 400, .pace = 116, .columns = 1};
    for (int i = 2; i < argc; i++)
        apply(&s, argv[i]);
    if (s.keys == 0 || s.pace == 0 || s.columns > MAX_COLUMNS)
        fail("out of range", "keys, pace or columns");
    random_state = mix((uint64_t)s.seed);
    make_calendar();
    writers[choose(argv[1], shapes)](&s);
    flush();
    return 0;
}
