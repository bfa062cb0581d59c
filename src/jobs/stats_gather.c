/* From a page's records to the totals of its pieces, and to piles of their values. */
#include "jobs/stats_reduce.h"

#include "base/limits.h"

enum { PILED_AT_ONCE = 256 };

KF_INLINE void add_narrow(kf_basics *basics, const kf_tally *tally, unsigned places, bool with_extremes) {
    kf_decimal min = {tally->min, -(int)places}, max = {tally->max, -(int)places};
    if (with_extremes && (!basics->count || kf_decimal_order(&min, &basics->min) < 0))
        basics->min = min;
    if (with_extremes && (!basics->count || kf_decimal_order(&max, &basics->max) > 0))
        basics->max = max;
    basics->count += (uint64_t)tally->count;
    kf_sum_add_units(&basics->sum, kf_narrow_to_units(tally->sum, places));
}

KF_INLINE void add_tally(const kf_stats_job *job, kf_basics *basics, uint8_t tag, const uint8_t **at) {
    bool has_several = tag & KF_HAS_TALLY, with_extremes = job->traits & KF_USES_EXTREMES;
    kf_tally tally = {.count = has_several ? kf_get_integer(at) : 1};
    tally.min = tally.max = tally.sum = kf_get_integer(at);
    if (has_several && with_extremes) {
        tally.min = kf_get_integer(at);
        tally.max = kf_get_integer(at);
    }
    add_narrow(basics, &tally, tag >> KF_PLACES_SHIFT, with_extremes);
}

typedef struct {
    const uint8_t *at;
    size_t width;
} packed_list;

KF_INLINE packed_list take_list(const uint8_t **at, size_t count) {
    packed_list list = {*at + 1, **at};
    *at = list.at + count * list.width;
    return list;
}

KF_INLINE int64_t take_number(packed_list *list) {
    size_t unused = 64 - 8 * list->width;
    list->at += list->width;
    return (int64_t)(kf_load64(list->at - list->width) << unused) >> unused;
}

KF_INLINE void add_pieces(kf_stats_reducer *reducer, const uint8_t *at, const uint8_t *end, bool are_tallies,
                          bool with_extremes) {
    const kf_stats_job *job = reducer->job;
    char *first = (char *)kf_totals_column(job, reducer->page, (size_t)kf_get_integer(&at));
    const size_t piece_size = job->columns * job->column_size;
    const unsigned places = (unsigned)kf_get_integer(&at);
    size_t count = are_tallies ? (size_t)kf_get_integer(&at) : (size_t)(end - at - 1) / *at;
    packed_list lists[4] = {take_list(&at, count)};
    for (size_t i = 1; are_tallies && i < (with_extremes ? 4 : 2); i++)
        lists[i] = take_list(&at, count);
    while (count--) {
        size_t piece = *lists->at;
        int64_t number = take_number(lists) >> KF_PAGE_BITS;
        kf_tally tally = {1, number, number, number};
        if (are_tallies)
            tally.count = number, tally.sum = take_number(&lists[1]);
        if (are_tallies && with_extremes)
            tally.min = take_number(&lists[2]), tally.max = take_number(&lists[3]);
        reducer->filled[piece] = true;
        add_narrow((kf_basics *)(first + piece * piece_size), &tally, places, with_extremes);
    }
}

static void add_one_wide(kf_basics *basics, const uint8_t **at) {
    kf_basics one = {.count = 1};
    memcpy(&one.min, *at, sizeof one.min);
    *at += sizeof one.min;
    one.max = one.min;
    (void)kf_sum_add(&one.sum, one.min); /* the mapper has refused a value that is too large, if sums are used */
    kf_basics_merge(basics, &one);
}

KF_INLINE void add_totals(kf_stats_reducer *reducer, size_t first_piece, const uint8_t *at) {
    const kf_stats_job *job = reducer->job;
    char *totals = kf_piece_totals(reducer, first_piece + *at);
    reducer->filled[*at++] = true;
    if (kf_is_given(job->scheme.session)) {
        kf_time first = kf_get_ordered_time(&at, 0);
        kf_stretch_widen(&reducer->stretch, (kf_stretch){first, kf_get_ordered_time(&at, 0)});
    }
    for (size_t column = 0; column < job->columns; column++) {
        kf_basics *basics = kf_totals_column(job, totals, column);
        uint8_t tag = *at++;
        if (KF_UNLIKELY(tag == KF_ONE_WIDE_TAG)) {
            add_one_wide(basics, &at);
            continue;
        }
        if (tag & (KF_HAS_ONE | KF_HAS_TALLY))
            add_tally(job, basics, tag, &at);
        if (tag & KF_HAS_GENERAL) {
            memcpy(reducer->unpacked, at, job->column_size);
            kf_column_totals_merge(job, basics, (const kf_basics *)reducer->unpacked);
            at += job->column_size;
        }
    }
}

/* For a job with states or percentiles. */
KF_HOT static bool add_readings(kf_stats_reducer *reducer, const uint8_t *at, const uint8_t *end, kf_error *error) {
    const kf_stats_job *job = reducer->job;
    const size_t column = (size_t)kf_get_integer(&at);
    const unsigned places = (unsigned)kf_get_integer(&at);
    kf_jumbled values[PILED_AT_ONCE];
    kf_observation reading = {.value.exponent = -(int)places};
    for (packed_list list = take_list(&at, 0); list.at < end;) {
        size_t count = 0;
        for (; list.at < end && count < PILED_AT_ONCE; count++) {
            const uint32_t piece = *list.at;
            const int64_t value = take_number(&list) >> KF_PAGE_BITS;
            kf_basics *basics = kf_totals_column(job, kf_piece_totals(reducer, piece), column);
            reducer->filled[piece] = true;
            add_narrow(basics, &(kf_tally){1, value, value, value}, places, job->traits & KF_USES_EXTREMES);
            reading.value.digits = value;
            reading.units = kf_narrow_to_units(value, places);
            if (job->traits & KF_USES_TIME) {
                reading.time.seconds = take_number(&list);
                reading.position = (uint64_t)take_number(&list);
            }
            if (job->has_states)
                kf_feed_states(job, basics, &reading, 0);
            values[count] = (kf_jumbled){value, places, piece};
        }
        if (reducer->jumbles && !kf_jumble_add(&reducer->jumbles[column], values, count, error))
            return false;
    }
    return true;
}

/* Their sum fits, since the mapper asked its tallies for room. */
KF_HOT static bool add_values(kf_stats_reducer *reducer, size_t piece, const uint8_t *at, const uint8_t *end,
                              kf_error *error) {
    const size_t column = (size_t)kf_get_integer(&at);
    const unsigned places = (unsigned)kf_get_integer(&at);
    kf_spool *pile = &reducer->piles[column];
    kf_piled values[PILED_AT_ONCE];
    if (places > KF_SUM_PLACES) {
        *values = (kf_piled){.times = 1};
        memcpy(values, at, sizeof values->units);
        return kf_spool_add(pile, values, sizeof *values, error);
    }
    kf_tally tally = {.min = INT64_MAX, .max = INT64_MIN};
    while (at < end) {
        size_t count = 0;
        for (; at < end && count < PILED_AT_ONCE; count++) {
            int64_t doubled = kf_get_integer(&at), value = doubled >> 1, times = doubled & 1 ? kf_get_integer(&at) : 1;
            values[count] = (kf_piled){kf_narrow_to_units(value, places), (uint64_t)times};
            tally = (kf_tally){tally.count + times, tally.sum + value * times, KF_MIN(tally.min, value),
                               KF_MAX(tally.max, value)};
        }
        if (!kf_spool_add(pile, values, count * sizeof *values, error))
            return false;
    }
    reducer->filled[piece] = true;
    add_narrow(kf_totals_column(reducer->job, kf_piece_totals(reducer, piece), column), &tally, places,
               reducer->job->traits & KF_USES_EXTREMES);
    return true;
}

KF_INLINE bool add_record(kf_stats_reducer *reducer, size_t piece, kf_text record, kf_error *error) {
    const uint8_t kind = (uint8_t)*record.data, *at = (const uint8_t *)record.data + 1, *end = at + record.size - 1;
    if (kind == KF_TOTALS)
        add_totals(reducer, piece, at);
    else if (kind == KF_VALUES)
        return add_values(reducer, piece, at, end, error);
    else if (!kf_has_only_tallies(reducer->job))
        return add_readings(reducer, at, end, error);
    else if (reducer->job->traits & KF_USES_EXTREMES)
        add_pieces(reducer, at, end, kind == KF_TALLIES, true);
    else if (kind == KF_TALLIES)
        add_pieces(reducer, at, end, true, false);
    else
        add_pieces(reducer, at, end, false, false);
    return true;
}

KF_HOT bool kf_stats_read_records(kf_stats_reducer *reducer, size_t piece, kf_merger *in, kf_error *error) {
    kf_buffer *key = &reducer->record_key;
    if (!kf_key_remember(key, in->key, error))
        return false;
    do {
        if (!add_record(reducer, piece, in->value, error) || !kf_merger_advance(in, error))
            return false;
    } while (in->has_record && kf_key_starts_with(in->key, (kf_text){key->data, key->size}));
    return true;
}

bool kf_stats_read_piece(kf_stats_reducer *reducer, size_t piece, kf_merger *in, kf_error *error) {
    const kf_stats_job *job = reducer->job;
    const size_t piled = job->traits & KF_USES_RANKS ? job->columns : 0;
    uint64_t starts[KF_MAX_FIELDS];
    for (size_t column = 0; column < piled; column++) {
        kf_spool *pile = &reducer->piles[column];
        if (kf_sliding_is_empty(&reducer->sliding) && !reducer->has_session)
            kf_spool_clear(pile);
        starts[column] = kf_spool_size(pile);
        if (reducer->jumbles && !kf_jumble_take(&reducer->jumbles[column], piece, pile, error))
            return false;
    }
    if (in && !kf_stats_read_records(reducer, piece, in, error))
        return false;
    for (size_t column = 0; column < piled; column++) {
        kf_basics *basics = kf_totals_column(job, kf_piece_totals(reducer, piece), column);
        basics->pile_start = starts[column];
        basics->pile_end = kf_spool_size(&reducer->piles[column]);
    }
    return true;
}
