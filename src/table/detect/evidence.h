/* What rows show about how a field is spelled. */
#ifndef KF_TABLE_DETECT_EVIDENCE_H
#define KF_TABLE_DETECT_EVIDENCE_H

#include "table/detect/cells.h"

/* A question with two answers: point or comma, day or month first. */
enum { KF_UNDECIDED, KF_POINT = KF_DAY_FIRST, KF_COMMA = KF_MONTH_FIRST, KF_CONTRADICTED };

/* The conclusions for one field. Files that agree in all of them share a layout, so it holds no counts. */
typedef struct {
    bool is_seen;    /* a value or time was */
    uint8_t answer;  /* the decimal mark or the date order, if proven */
    bool has_doubts; /* `1,234` or `03/04/2016` was seen */
    bool seems_bare; /* the rows that --where leaves out have numbers, and no unit */
    bool needs_order, has_clock, has_zone, has_offset, has_zone_name;
    uint8_t form;        /* of a time */
    bool has_ten_digits; /* it may be an hour or epoch seconds */
} kf_verdict;

enum { KF_LONGEST_UNIT = 47, KF_UNITS_COUNTED = 4 };

/* Start from {}. */
typedef struct {
    uint64_t votes[KF_CONTRADICTED]; /* for each answer; the first counts the doubts */
    uint8_t first_answer;
    bool is_marked; /* a number held a point or a comma */
    bool has_quality_code;
    uint64_t doubt_line;
    kf_shown doubt;

    uint64_t numbers, with_unit; /* in rows that --where keeps */
    uint64_t unwanted_bare, unwanted_with_unit;
    struct {
        char text[KF_LONGEST_UNIT + 1];
        uint64_t count;
    } units[KF_UNITS_COUNTED];

    uint64_t spelled, bare, bare_dates, ten_digits, zoned;
    uint64_t finer[KF_TIME_EPOCH_NANOS - KF_TIME_EPOCH_SECONDS]; /* too long for seconds, for milliseconds... */
    bool needs_order, has_clock, has_offset, has_zone_name;
} kf_evidence;

/* Adds a row of the right width to the evidence for each field of the plan. */
void kf_evidence_add_row(kf_evidence *fields, const kf_cell_row *cells, const kf_place *places, uint64_t line);
/* Adds only what one cell shows about the decimal mark. */
void kf_evidence_add_mark(kf_evidence *evidence, kf_text cell);
kf_verdict kf_evidence_judge(const kf_evidence *evidence, const kf_place *place, const kf_rules *rules);
/* 1700 to 2199: what tells a date in digits from another number. */
bool kf_starts_with_likely_year(kf_text cell);
/* The most common one, or "". */
const char *kf_evidence_unit(const kf_evidence *evidence);

#endif
