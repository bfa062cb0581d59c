/* Sums up lines that end in a temperature reading (1949-10-01 14:21:01<TAB>24.5°C), to check a
 * sort too large to compare with a peer's: digest < FILE
 *
 * Prints four numbers: the rows; the sum of the readings' hashes, which ignores their order; the
 * rows out of order by year and falling value; and the rows out of time order among equal values. */
#define XXH_INLINE_ALL
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { YEAR_LENGTH = 4, TIME_LENGTH = 19, BUFFER_SIZE = 1 << 18 };

typedef struct {
    uint64_t rows, hash, misplaced, late;
    char last_time[TIME_LENGTH];
    int64_t last_tenths;
} digest;

static int64_t read_tenths(const char *text, const char *end) {
    int64_t tenths = 0;
    for (const char *c = text; c < end; c++)
        if (*c >= '0' && *c <= '9')
            tenths = tenths * 10 + (*c - '0');
    return *text == '-' ? -tenths : tenths;
}

static void add_line(digest *d, const char *line, const char *end) {
    const char *tab = memrchr(line, '\t', (size_t)(end - line));
    d->rows++;
    if (!tab || tab - line < TIME_LENGTH) {
        d->misplaced++;
        return;
    }
    const char *time = tab - TIME_LENGTH;
    int64_t tenths = read_tenths(tab + 1, end);
    int year_order = memcmp(time, d->last_time, YEAR_LENGTH);
    if (year_order < 0 || (year_order == 0 && tenths > d->last_tenths))
        d->misplaced++;
    else if (year_order == 0 && tenths == d->last_tenths)
        d->late += memcmp(time, d->last_time, TIME_LENGTH) < 0;
    d->hash += XXH3_64bits(time, (size_t)(end - time));
    memcpy(d->last_time, time, TIME_LENGTH);
    d->last_tenths = tenths;
}

int main() {
    static char buffer[BUFFER_SIZE];
    digest d = {};
    size_t kept = 0;
    while (!feof(stdin) && !ferror(stdin) && kept < BUFFER_SIZE) {
        const char *limit = buffer + kept + fread(buffer + kept, 1, BUFFER_SIZE - kept, stdin);
        const char *line = buffer;
        for (const char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1)
            add_line(&d, line, end);
        kept = (size_t)(limit - line);
        memmove(buffer, line, kept);
    }
    if (kept > 0 || ferror(stdin)) {
        (void)fputs("digest: cannot read whole lines to the end\n", stderr);
        return 1;
    }
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", d.rows, d.hash, d.misplaced, d.late);
    return 0;
}
