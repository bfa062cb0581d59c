/* Finding rows and fields, 64 bytes at a time, one bit for each byte. A kernel set includes this after defining:
 *
 *   uint64_t to_bits(const chars *flags)           a bit for each byte of a block, which is all ones or zero
 *   words sum_bytes(words vector)                  of each word
 *   uint64_t prefix_xor(uint64_t bits)             each bit xored with all below it
 *   list_ends(out, at, blocks, count)              appends the offsets of the blocks' bits, and up to 32 more */
#include "simd/kernels.h"

#include <stdckdint.h>

enum { BLOCK = 64, VECTORS = BLOCK / VECTOR_SIZE };

KF_INLINE chars equals(const char *block, size_t vector, char byte) {
    return (chars)load(block + vector * VECTOR_SIZE) == (int8_t)byte;
}

#if VECTOR_SIZE < 64 /* a wider vector compares straight into bits */
KF_INLINE uint64_t match(const char *block, char byte) {
    chars flags[VECTORS];
    for (size_t i = 0; i < VECTORS; i++)
        flags[i] = equals(block, i, byte);
    return to_bits(flags);
}
#endif

/* Counts line ends in each byte of a block, for up to 255 blocks. */
typedef struct {
    bytes counts[VECTORS];
} line_tally;

KF_INLINE size_t add_up(const line_tally *tally) {
    words sums = {};
    for (size_t i = 0; i < VECTORS; i++)
        sums += sum_bytes((words)tally->counts[i]);
    size_t total = 0;
    for (size_t i = 0; i < WORDS; i++)
        total += sums[i];
    return total;
}

KF_INLINE uint64_t first_bits(size_t count) {
    return count >= BLOCK ? ~(uint64_t)0 : ((uint64_t)1 << count) - 1;
}

static kf_census survey(kf_text text, char line_end) {
    size_t line_ends = 0, at = 0;
    chars quotes[VECTORS] = {};
    while (text.size - at >= BLOCK) {
        line_tally lines = {};
#pragma GCC unroll 4
        for (size_t end = at + KF_MIN((text.size - at) / BLOCK, UINT8_MAX) * BLOCK; at < end; at += BLOCK)
            for (size_t i = 0; i < VECTORS; i++) {
                lines.counts[i] -= (bytes)equals(text.data + at, i, line_end);
                quotes[i] |= equals(text.data + at, i, '"');
            }
        line_ends += add_up(&lines);
    }
    uint64_t rest = first_bits(text.size - at);
    line_ends += (size_t)__builtin_popcountll(match(text.data + at, line_end) & rest);
    return (kf_census){line_ends, (match(text.data + at, '"') & rest) || to_bits(quotes)};
}

/* What one block leaves to the next, in the lowest bit. */
typedef struct {
    uint64_t quoted;   /* all bits */
    uint64_t may_open; /* a quote here would open a field, or reopen it as the second of a doubled pair */
    uint64_t line_start;
} carry;

static bool starts_field(const char *first, const char *quote, kf_dialect dialect) {
    for (; quote > first; quote--) {
        char before = quote[-1];
        if (before == dialect.line_end || before == dialect.delimiter ||
            (dialect.delimiter == ' ' && kf_is_padding(before)))
            return true;
        if (!kf_is_padding(before))
            return false;
    }
    return true;
}

/* The bytes inside quotes.
 *
 *   text        a,"b,c",12" pipe,d
 *   quotes      ..1...1...1.......
 *   prefix xor  ..1111....11111111   the third quote opens but follows no separator: it is text, so take it out */
KF_INLINE uint64_t find_quoted(const char *first, const char *block, uint64_t separators, kf_dialect dialect,
                               carry *state) {
    uint64_t quotes = match(block, '"'), approved = 0;
    for (;;) {
        uint64_t quoted = prefix_xor(quotes) ^ state->quoted, openers = separators | quotes;
        uint64_t doubtful = quotes & quoted & ~(openers << 1 | state->may_open | approved);
        if (KF_LIKELY(!doubtful)) {
            state->quoted = 0 - (quoted >> 63);
            state->may_open = openers >> 63;
            return quoted;
        }
        uint64_t bit = doubtful & (0 - doubtful);
        if (starts_field(first, block + __builtin_ctzll(bit), dialect))
            approved |= bit;
        else
            quotes ^= bit;
    }
}

KF_INLINE uint64_t match_blanks(const char *block) {
    return match(block, ' ') | match(block, '\t');
}

/* The last blank of each run that stands between two fields. Adding a line's first bit to the blanks carries through
 * the run that starts the line, and clears it. */
KF_INLINE uint64_t find_gaps(const char *block, uint64_t line_ends, kf_dialect dialect, carry *state) {
    uint64_t blanks = match_blanks(block) | (match(block, '\r') & ~line_ends), cleared;
    bool runs_on = ckd_add(&cleared, blanks, (line_ends << 1 | state->line_start) & blanks);
    state->line_start = runs_on | line_ends >> 63;
    return blanks & cleared & ~(match_blanks(block + 1) | match(block + 1, '\r') | match(block + 1, dialect.line_end));
}

typedef struct {
    uint64_t fields, rows;
} block_ends;

KF_INLINE block_ends find_ends(const char *first, const char *block, kf_dialect dialect, bool has_quotes,
                               bool is_simple, carry *state) {
    uint64_t rows = match(block, dialect.line_end), fields = rows;
    if (is_simple || (dialect.delimiter && dialect.delimiter != ' '))
        fields |= match(block, dialect.delimiter);
    else if (dialect.delimiter)
        fields |= find_gaps(block, rows, dialect, state);
    uint64_t outside = has_quotes ? ~find_quoted(first, block, fields, dialect, state) : ~(uint64_t)0;
    return (block_ends){fields & outside, rows & outside};
}

static size_t last_row_end(kf_text text, kf_dialect dialect, bool starts_quoted) {
    carry state = {0 - (uint64_t)starts_quoted, 1, !starts_quoted};
    size_t size = 0;
    for (size_t at = 0; at < text.size; at += BLOCK) {
        uint64_t rows = find_ends(text.data, text.data + at, dialect, dialect.delimiter, false, &state).rows &
                        first_bits(text.size - at);
        size = rows ? at + BLOCK - (size_t)__builtin_clzll(rows | 1) : size;
    }
    return size;
}

/* After any line end, the text is either inside quotes or at a row's start. Read the wrong way, it soon has a quote in
 * mid-field, which is text, and falls into step. So a short stretch usually gives one answer either way. */
static size_t whole_rows(kf_text text, kf_dialect dialect) {
    for (size_t back = 256; back < text.size / 4; back *= 8) {
        const char *line_end = memrchr(text.data, dialect.line_end, text.size - back);
        kf_text rest = kf_text_between(line_end ? line_end + 1 : text.data, text.data + text.size);
        size_t size = line_end ? last_row_end(rest, dialect, false) : 0;
        if (size && size == last_row_end(rest, dialect, true))
            return text.size - rest.size + size;
    }
    return last_row_end(text, dialect, false);
}

/* With narrow vectors, making bits is the slow step. Without quotes, only the fields need them. */
KF_INLINE uint64_t find_plain_ends(const char *block, kf_dialect dialect, line_tally *lines) {
    chars flags[VECTORS];
    for (size_t i = 0; i < VECTORS; i++) {
        lines->counts[i] -= (bytes)equals(block, i, dialect.line_end);
        flags[i] = equals(block, i, dialect.line_end) | equals(block, i, dialect.delimiter);
    }
    return to_bits(flags);
}

/* It stops before a step that would pass `most_rows` if it were like the last. */
KF_INLINE void scan_as(kf_scan *scan, bool has_quotes, bool is_simple) {
    const kf_scan job = *scan;
    carry state = {0, 1, 1};
    uint32_t *out = job.ends;
    size_t rows = 0, new_rows = 0;
    for (size_t at = job.from; at < job.to && out < job.ends + job.most_ends && rows + new_rows <= job.most_rows;
         at += KF_SCAN_STEP) {
        uint64_t blocks[KF_SCAN_STEP / BLOCK + 8];
        size_t count = (KF_MIN(KF_SCAN_STEP, job.to - at) + BLOCK - 1) / BLOCK;
        line_tally lines = {};
        new_rows = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            const char *block = job.text + at + i * BLOCK;
            block_ends ends = is_simple && !has_quotes && VECTORS > 1
                                  ? (block_ends){.fields = find_plain_ends(block, job.dialect, &lines)}
                                  : find_ends(job.text + job.from, block, job.dialect, has_quotes, is_simple, &state);
            __builtin_prefetch(block + KF_SCAN_STEP);
            blocks[i] = ends.fields;
            new_rows += (size_t)__builtin_popcountll(ends.rows);
        }
        rows += new_rows += add_up(&lines);
        memset(blocks + count, 0, 8 * sizeof *blocks);
        out = list_ends(out, at, blocks, count);
    }
    for (; out > job.ends && out[-1] >= job.to; out--)
        rows -= job.text[out[-1]] == job.dialect.line_end;
    scan->end_count = (size_t)(out - job.ends);
    scan->row_count = rows;
}

static void scan(kf_scan *job) {
    char delimiter = job->dialect.delimiter;
    if (!delimiter || delimiter == ' ')
        scan_as(job, job->has_quotes && delimiter, false);
    else if (job->has_quotes)
        scan_as(job, true, true);
    else
        scan_as(job, false, true);
}
