/* Exact fractions: what a statistic is before it is rounded. A result may be one of its operands. */
#ifndef KF_TYPES_RATIO_H
#define KF_TYPES_RATIO_H

#include "types/big.h"

/* numerator / denominator * 10^-places, with places >= 0 and a denominator that is not zero. */
typedef struct {
    kf_big numerator, denominator;
    int places;
} kf_ratio;

/* a + (b - a) * step / steps */
void kf_ratio_interpolate(kf_ratio *result, const kf_ratio *a, const kf_ratio *b, int64_t step, int64_t steps);
/* Rounded once, half away from zero, to exactly `decimals` decimals. Needs KF_DECIMAL_TEXT bytes; returns the end. */
char *kf_put_ratio(char *out, const kf_ratio *ratio, int decimals);
/* The digits of that number; false if it is too wide for the quick way. */
bool kf_ratio_round(const kf_ratio *ratio, int decimals, kf_int128 *digits);

/* The same for a mean, with 0 to 18 decimals. */
bool kf_mean_round(const kf_sum *sum, uint64_t count, int decimals, kf_int128 *digits);

#endif
