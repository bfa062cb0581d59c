#include "jobs/statistics.h"

#include "base/buffer.h"
#include "base/near_miss.h"
#include "types/number.h"

enum { RECIPROCAL_PLACES = 54, ROOT_PLACES = 30, PERCENT_PLACES = 12 };

static void add_sum(kf_sum *sum, const kf_sum *more) {
    sum->wraps += more->wraps;
    kf_sum_add_units(sum, more->low);
}

void kf_basics_merge(kf_basics *basics, const kf_basics *more) {
    basics->missing += more->missing;
    if (!more->count)
        return;
    if (!basics->count || kf_decimal_order(&more->min, &basics->min) < 0)
        basics->min = more->min;
    if (!basics->count || kf_decimal_order(&more->max, &basics->max) > 0)
        basics->max = more->max;
    basics->pile_start = basics->count ? KF_MIN(basics->pile_start, more->pile_start) : more->pile_start;
    basics->pile_end = KF_MAX(basics->pile_end, more->pile_end);
    basics->count += more->count;
    add_sum(&basics->sum, &more->sum);
}

#define UNUSED [[maybe_unused]]
#define FINISH(name)                                                                                                   \
    static bool name(UNUSED const kf_basics *basics, UNUSED const void *state, UNUSED const kf_decimal *argument,      \
                     kf_result *result)
#define ADD(name) static void name(void *state, const kf_observation *reading, UNUSED const kf_decimal *argument)

FINISH(count) {
    result->count = basics->count;
    return true;
}

FINISH(missing) {
    result->count = basics->missing;
    return true;
}

FINISH(sum) {
    result->exact = (kf_decimal){basics->sum.low, -KF_SUM_PLACES};
    return kf_sum_fits(&basics->sum);
}

FINISH(min) {
    result->exact = basics->min;
    return true;
}

FINISH(max) {
    result->exact = basics->max;
    return true;
}

FINISH(mean) {
    kf_big_set_sum(&result->computed.numerator, &basics->sum);
    kf_big_set(&result->computed.denominator, basics->count);
    result->computed.places = KF_SUM_PLACES;
    return true;
}

FINISH(rounded_mean) {
    if (KF_LIKELY(kf_mean_round(&basics->sum, basics->count, -argument->exponent, &result->rounded)))
        result->kind = KF_RESULT_ROUNDED;
    return result->kind == KF_RESULT_ROUNDED || mean(basics, state, argument, result);
}

/* above, below */

ADD(add_above) {
    *(uint64_t *)state += kf_decimal_order(&reading->value, argument) > 0;
}

ADD(add_below) {
    *(uint64_t *)state += kf_decimal_order(&reading->value, argument) < 0;
}

static void merge_counts(void *state, const void *more) {
    *(uint64_t *)state += *(const uint64_t *)more;
}

FINISH(counted) {
    result->count = *(const uint64_t *)state;
    return true;
}

/* first, last, min-time, max-time: each keeps the one reading that comes first in some order. */

typedef struct {
    kf_decimal value;
    kf_time time;
    uint64_t position;
    bool is_set;
} witness;

static int by_time(const witness *a, const witness *b) {
    int order = kf_time_order(a->time, b->time);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static int by_value(const witness *a, const witness *b, int direction) {
    int order = kf_decimal_order(&a->value, &b->value);
    return order ? order * direction : by_time(a, b);
}

#define WITNESS(name, comes_first)                                                                                     \
    static void merge_##name(void *state, const void *more) {                                                          \
        const witness *challenger = more, *holder = state;                                                             \
        if (challenger->is_set && (!holder->is_set || (comes_first)))                                                  \
            *(witness *)state = *challenger;                                                                           \
    }                                                                                                                  \
    ADD(add_##name) {                                                                                                  \
        merge_##name(state, &(witness){reading->value, reading->time, reading->position, true});                       \
    }

WITNESS(first, by_time(challenger, holder) < 0)
WITNESS(last, by_time(challenger, holder) > 0)
WITNESS(lowest, by_value(challenger, holder, 1) < 0)
WITNESS(highest, by_value(challenger, holder, -1) < 0)

FINISH(witnessed) {
    result->exact = ((const witness *)state)->value;
    result->time = ((const witness *)state)->time;
    return true;
}

/* stddev: the root of (n * sum of squares - sum^2) / (n * (n - 1)), cut off at more places than are printed. */

ADD(add_square) {
    kf_wide_sum_add_product(state, reading->units, reading->units);
}

static void merge_squares(void *state, const void *more) {
    kf_wide_sum_add(state, more);
}

/* The argument's exponent, unless it is 0, says how many places are enough. */
FINISH(deviation) {
    const int places = argument->exponent ? -argument->exponent : ROOT_PLACES;
    if (basics->count < 2) {
        result->kind = KF_RESULT_EMPTY;
        return true;
    }
    kf_big spread, factor;
    kf_big_set_wide_sum(&spread, state);
    kf_big_set(&factor, basics->count);
    kf_big_multiply(&spread, &spread, &factor);
    kf_big_set_sum(&factor, &basics->sum);
    kf_big_multiply(&factor, &factor, &factor);
    kf_big_subtract(&spread, &spread, &factor);
    kf_big_scale(&spread, 2 * (places - KF_SUM_PLACES));
    kf_big_cut_digits(&spread, 2 * (KF_SUM_PLACES - places));
    kf_big_set(&factor, (kf_int128)basics->count * (basics->count - 1));
    kf_big_divide(&spread, &spread, &factor);
    kf_big_root(&result->computed.numerator, &spread);
    kf_big_set(&result->computed.denominator, 1);
    result->computed.places = places;
    return true;
}

/* harmonic */

typedef struct {
    kf_wide_sum sum;
    uint64_t zeros;
} reciprocals;

ADD(add_reciprocal) {
    reciprocals *total = state;
    total->zeros += !reading->units;
    if (!reading->units)
        return;
    kf_big reciprocal, value;
    kf_big_set(&reciprocal, 1);
    kf_big_scale(&reciprocal, RECIPROCAL_PLACES + KF_SUM_PLACES);
    kf_big_set(&value, reading->units);
    kf_big_divide_rounded(&reciprocal, &reciprocal, &value);
    kf_wide_sum_add_big(&total->sum, &reciprocal);
}

static void merge_reciprocals(void *state, const void *more) {
    kf_wide_sum_add(&((reciprocals *)state)->sum, &((const reciprocals *)more)->sum);
    ((reciprocals *)state)->zeros += ((const reciprocals *)more)->zeros;
}

FINISH(harmonic) {
    const reciprocals *total = state;
    kf_big_set(&result->computed.numerator, total->zeros ? 0 : basics->count);
    kf_big_scale(&result->computed.numerator, RECIPROCAL_PLACES);
    kf_big_set_wide_sum(&result->computed.denominator, &total->sum);
    if (total->zeros)
        kf_big_set(&result->computed.denominator, 1);
    result->computed.places = 0;
    return true;
}

/* weighted, time-weighted */

typedef struct {
    kf_wide_sum products;
    kf_sum weights;
} weighing;

ADD(add_weighted) {
    kf_wide_sum_add_product(&((weighing *)state)->products, reading->units, reading->weight);
    kf_sum_add_units(&((weighing *)state)->weights, reading->weight);
}

static void merge_weighted(void *state, const void *more) {
    kf_wide_sum_add(&((weighing *)state)->products, &((const weighing *)more)->products);
    add_sum(&((weighing *)state)->weights, &((const weighing *)more)->weights);
}

FINISH(weighted) {
    kf_big_set_wide_sum(&result->computed.numerator, &((const weighing *)state)->products);
    kf_big_set_sum(&result->computed.denominator, &((const weighing *)state)->weights);
    result->computed.places = KF_SUM_PLACES;
    if (!result->computed.denominator.size)
        result->kind = KF_RESULT_EMPTY;
    return true;
}

/* median, pN: the place (count - 1) * N / 100 in the sorted values is rank + share / whole. */

typedef struct {
    uint64_t rank;
    int64_t share, whole;
} percentile_place;

KF_INLINE percentile_place find_place(const kf_decimal *percent, uint64_t count) {
    uint64_t whole = kf_powers_of_ten[2 - percent->exponent];
    kf_uint128 steps = (kf_uint128)(uint64_t)percent->digits * (count - 1);
    uint64_t rank = (uint64_t)kf_divide_wide(steps, whole, 0);
    return (percentile_place){rank, (int64_t)((uint64_t)steps - rank * whole), (int64_t)whole};
}

uint64_t kf_percentile_rank(const kf_decimal *percent, uint64_t count) {
    return find_place(percent, count).rank;
}

FINISH(percentile) {
    const kf_ranked *ranked = state;
    const percentile_place place = find_place(argument, basics->count);
    kf_big *blend = &result->computed.numerator;
    kf_big_set(&result->computed.denominator, place.whole);
    result->computed.places = KF_SUM_PLACES;
    kf_uint128 size = kf_magnitude(ranked->below) | kf_magnitude(ranked->above);
    if (KF_LIKELY(((size >> 64) + 1) * (uint64_t)place.whole < UINT64_C(1) << 61)) {
        kf_big_set(blend, ranked->below * place.whole + (ranked->above - ranked->below) * place.share);
        return true;
    }
    kf_wide_sum wide = {};
    kf_wide_sum_add_product(&wide, ranked->below, place.whole - place.share);
    kf_wide_sum_add_product(&wide, ranked->above, place.share);
    kf_big_set_wide_sum(blend, &wide);
    return true;
}

static const kf_statistic statistics[] = {
    {"count", KF_RESULT_COUNT, 0, 0, nullptr, nullptr, count},
    {"sum", KF_RESULT_EXACT, KF_USES_UNITS | KF_IS_NOT_CARRIED, 0, nullptr, nullptr, sum},
    {"min", KF_RESULT_EXACT, KF_USES_EXTREMES, 0, nullptr, nullptr, min},
    {"max", KF_RESULT_EXACT, KF_USES_EXTREMES, 0, nullptr, nullptr, max},
    {"mean", KF_RESULT_COMPUTED, KF_USES_UNITS, 0, nullptr, nullptr, mean},
    {"missing", KF_RESULT_COUNT, KF_USES_MISSING, 0, nullptr, nullptr, missing},
    {"above:", KF_RESULT_COUNT, 0, sizeof(uint64_t), add_above, merge_counts, counted},
    {"below:", KF_RESULT_COUNT, 0, sizeof(uint64_t), add_below, merge_counts, counted},
    {"first", KF_RESULT_EXACT, KF_USES_TIME, sizeof(witness), add_first, merge_first, witnessed},
    {"last", KF_RESULT_EXACT, KF_USES_TIME, sizeof(witness), add_last, merge_last, witnessed},
    {"min-time", KF_RESULT_TIME, KF_USES_TIME, sizeof(witness), add_lowest, merge_lowest, witnessed},
    {"max-time", KF_RESULT_TIME, KF_USES_TIME, sizeof(witness), add_highest, merge_highest, witnessed},
    {"stddev", KF_RESULT_COMPUTED, KF_USES_UNITS, sizeof(kf_wide_sum), add_square, merge_squares, deviation},
    {"harmonic", KF_RESULT_COMPUTED, KF_USES_UNITS | KF_NEEDS_NO_NEGATIVES, sizeof(reciprocals), add_reciprocal,
     merge_reciprocals, harmonic},
    {"weighted", KF_RESULT_COMPUTED, KF_USES_UNITS | KF_USES_WEIGHT, sizeof(weighing), add_weighted, merge_weighted,
     weighted},
    {"time-weighted", KF_RESULT_COMPUTED, KF_USES_UNITS | KF_USES_TIME | KF_USES_HOLDS, sizeof(weighing), add_weighted,
     merge_weighted, weighted},
    {"median", KF_RESULT_COMPUTED, KF_USES_UNITS | KF_USES_RANKS, sizeof(kf_ranked), nullptr, nullptr, percentile},
};

void kf_statistic_round_early(kf_chosen *chosen, int decimals) {
    static const kf_statistic quicker = {"mean", KF_RESULT_COMPUTED, KF_USES_UNITS, 0, nullptr, nullptr, rounded_mean};
    if (chosen->statistic->finish == mean) {
        chosen->statistic = &quicker;
        chosen->argument = (kf_decimal){1, -decimals};
    }
    if (chosen->statistic->finish == deviation)
        chosen->argument = (kf_decimal){1, -decimals - 1};
}

static bool parse_argument(kf_text name, size_t skipped, kf_chosen *chosen) {
    kf_number number;
    if (kf_parse_number((kf_text){name.data + skipped, name.size - skipped}, '.', &number) != KF_NUMBER_OK ||
        number.unit.size)
        return false;
    chosen->argument = kf_decimal_reduce(number.value);
    return true;
}

static bool is_percent(kf_decimal number) {
    return number.digits >= 0 && number.exponent >= -PERCENT_PLACES &&
           kf_decimal_compare(number, (kf_decimal){100, 0}) <= 0;
}

bool kf_statistic_parse(kf_text name, kf_chosen *chosen, kf_error *error) {
    kf_near_miss meant = {name};
    chosen->argument = (kf_decimal){50, 0};
    for (chosen->statistic = statistics; chosen->statistic < statistics + KF_COUNT(statistics); chosen->statistic++) {
        kf_text known = kf_text_of(chosen->statistic->name);
        if (known.data[known.size - 1] != ':'
                ? kf_text_is(name, known.data)
                : name.size > known.size && kf_text_is((kf_text){name.data, known.size}, known.data) &&
                      parse_argument(name, known.size, chosen))
            return true;
        if ((chosen->statistic->traits & KF_USES_RANKS) && name.size > 1 && (name.data[0] | ' ') == 'p' &&
            parse_argument(name, 1, chosen))
            return is_percent(chosen->argument) ||
                   kf_wrong_call(error, "--stat: '%s' is not from p0 to p100, with up to %d decimals", KF_SHOW(name),
                                 PERCENT_PLACES);
        kf_near_miss_offer(&meant, known.data);
    }
    kf_buffer names = {};
    if (meant.best)
        kf_buffer_printf(&names, "did you mean %s? If not, ", meant.best);
    kf_buffer_printf(&names, "the statistics are");
    for (const kf_statistic *each = statistics; each < statistics + KF_COUNT(statistics); each++)
        kf_buffer_printf(&names, " %s%s,", each->name, strchr(each->name, ':') ? "N" : "");
    kf_wrong_call(error, "--stat: '%s' is not a statistic", KF_SHOW(name));
    kf_hint(error, "%.*s and percentiles such as p85", (int)names.size, kf_buffer_text(&names).data);
    kf_buffer_release(&names);
    return false;
}
