/* The jobs of the keyfold command. Each call runs one to its end, fills `report` and returns its status.
 * Fields take the text of the option with the same name; null means the default. */
#ifndef KEYFOLD_COMMANDS_H
#define KEYFOLD_COMMANDS_H

#include <keyfold/settings.h>

/* How readings fall into groups, besides their key. */
typedef struct {
    const char *per, *grid_offset, *align, *session, *dedupe;
} kf_grouping;

typedef struct {
    kf_grouping grouping;
    const char *count; /* -n */
    bool lowest, ties;
    const char *one_per;
    kf_list keep;
} kf_top_options;

typedef struct {
    kf_grouping grouping;
    kf_list stat;
    const char *weight, *decimals, *min_count;
    const char *every, *fill, *max_gap;
} kf_stats_options;

typedef struct {
    kf_grouping grouping;
    kf_list order;
} kf_sort_options;

KF_API kf_status kf_top(const kf_top_options *options, const kf_settings *settings, kf_report *report);
KF_API kf_status kf_stats(const kf_stats_options *options, const kf_settings *settings, kf_report *report);
KF_API kf_status kf_sort(const kf_sort_options *options, const kf_settings *settings, kf_report *report);
/* Writes to the output how the input would be read, and a command to start from. */
KF_API kf_status kf_inspect(const kf_settings *settings, kf_report *report);

#endif
