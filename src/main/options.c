#include "main/options.h"

#include <stdio.h>

#define AT(field) offsetof(kf_call, field)
#define INPUT(field) AT(settings.input.field)
#define OUTPUT(field) AT(settings.output.field)
#define PERIOD_WORDS "year quarter month week day hour"

static const kf_option TOP[] = {
    {'n', nullptr, "N", KF_STRING, AT(options.top.count), "Readings per group (10)"},
    {0, "lowest", nullptr, KF_FLAG, AT(options.top.lowest), "The lowest readings in place of the highest"},
    {0, "one-per", "PERIOD|COL", KF_STRING, AT(options.top.one_per),
     "Only the best reading of each day, say, or of each station, competes", PERIOD_WORDS},
    {0, "ties", nullptr, KF_FLAG, AT(options.top.ties), "Also all readings that equal the Nth, ranked 1, 2, 2, 4"},
    {0, "keep", "COL,...", KF_STRINGS, AT(options.top.keep), "Further columns to print"},
};

static const kf_option STATS[] = {
    {0, "stat", "STAT,...", KF_STRINGS, AT(options.stats.stat),
     "Statistics (count,min,mean,max). Also sum, missing, above:X, below:X, first, last, min-time, max-time, stddev, "
     "median, percentiles such as p85, harmonic, weighted and time-weighted",
     "count sum min max mean missing first last min-time max-time stddev median p85 p95 harmonic weighted "
     "time-weighted"},
    {0, "weight", "COL", KF_STRING, AT(options.stats.weight), "The weights of the statistic 'weighted'"},
    {0, "decimals", "N", KF_STRING, AT(options.stats.decimals), "Decimals of computed statistics (3)"},
    {0, "min-count", "N", KF_STRING, AT(options.stats.min_count), "Print only groups with at least N values (1)"},
};

static const kf_option SORT[] = {
    {0, "order", "FIELD,...", KF_STRINGS, AT(options.sort.order),
     "The order within a group (time). A FIELD is time, value or a COL; add :desc to reverse it, and :num or :text "
     "to say what a COL holds",
     "time value"},
};

static const kf_option PERIODS[] = {
    {0, "per", "PERIOD", KF_STRING, AT(options.grouping.per),
     "year, quarter, month, week, day, hour, or a duration such as 90s, 15m, 6h, 3d, 6mo or 10y", PERIOD_WORDS},
    {0, "grid-offset", "D", KF_STRING, AT(options.grouping.grid_offset),
     "Shift the periods: with 9h, a day starts at 9 am"},
    {0, "align", "first", KF_STRING, AT(options.grouping.align), "Start each key's periods at its first reading",
     "first"},
    {0, "session", "D", KF_STRING, AT(options.grouping.session),
     "In place of --per: a pause longer than D starts a new group"},
};

static const kf_option WINDOWS[] = {
    {0, "every", "D", KF_STRING, AT(options.stats.every), "Overlapping windows: length --per, one starting every D"},
    {0, "fill", "MODE", KF_STRING, AT(options.stats.fill),
     "Also print periods without readings: empty, previous, linear or a number", "empty previous linear"},
    {0, "max-gap", "D", KF_STRING, AT(options.stats.max_gap),
     "Leave longer gaps unfilled, and hold no reading longer in time-weighted"},
};

static const kf_option COLUMNS[] = {
    {'k', "key", "COL,...", KF_STRINGS, INPUT(key),
     "Key columns. A COL is a header name or a number from 1; here and in --where also @year, @month, @monthday, "
     "@weekday, @hour, @clock:15m or @file"},
    {0, "no-key", nullptr, KF_FLAG, INPUT(no_key), "There is no key"},
    {'t', "time", "COL,...", KF_STRINGS, INPUT(time),
     "The time: one column, a date and a time of day, or year, month, day, hour..."},
    {'v', "value", "COL,...", KF_STRINGS, INPUT(value), "The value; stats takes several"},
    {0, "where", "TEST", KF_STRINGS, INPUT(where),
     "Keep rows where COL=A|B or COL!=A, or where a number is <, <=, > or >= another. Repeats must all hold"},
    {0, "from", "TIME", KF_STRING, INPUT(from), "Leave out earlier readings"},
    {0, "to", "TIME", KF_STRING, INPUT(to), "Leave out later readings; 1955 takes all of 1955"},
    {0, "scale", "X", KF_STRING, INPUT(scale), "Multiply values, exactly: 0.1 for tenths"},
    {0, "missing", "A,B", KF_STRINGS, INPUT(missing), "Further markers of a missing value, such as -9999"},
};

static const kf_option DUPLICATES[] = {
    {0, "dedupe", "WHICH", KF_STRING, AT(options.grouping.dedupe),
     "Of rows with the same key and time, use only the first or the last", "first last"},
};

static const kf_option READING[] = {
    {0, "tz", "ZONE", KF_STRING, INPUT(tz), "Cut periods and print times in this IANA zone or fixed offset"},
    {0, "input-tz", "ZONE", KF_STRING, INPUT(input_tz), "The zone of times written without one"},
    {0, "delimiter", "CHAR", KF_STRING, INPUT(delimiter), "What stands between fields (detected)"},
    {0, "header", nullptr, KF_FLAG, INPUT(header), "The first row names the columns (detected)"},
    {0, "no-header", nullptr, KF_FLAG, INPUT(no_header), "The first row is data"},
    {0, "skip", "N", KF_COUNTING, INPUT(skip), "Ignore the first N lines of each file"},
    {0, "time-format", "FORMAT", KF_STRING, INPUT(time_format), "Read times with this strptime format"},
    {0, "date-order", "ORDER", KF_STRING, INPUT(date_order), "What 03/04/2016 means: dmy or mdy", "dmy mdy"},
    {0, "decimal-mark", "CHAR", KF_STRING, INPUT(decimal_mark), "A point or a comma (detected)"},
    {0, "fixed", "RANGES", KF_STRING, INPUT(fixed), "Cut fixed-width lines into numbered columns: 5-10,16-27"},
    {0, "encoding", "NAME", KF_STRING, INPUT(encoding), "The encoding, as iconv names it, if not UTF-8"},
    {0, "skip-bad", nullptr, KF_FLAG, INPUT(skip_bad), "Count bad rows and carry on"},
    {0, "rejects", "FILE", KF_STRING, INPUT(rejects), "Like --skip-bad, and save each with its file, line and reason"},
};

static const kf_option DESTINATION[] = {
    {'o', "output", "FILE", KF_STRING, OUTPUT(path),
     "Write this file, whole or not at all. A name that ends in .gz or .zst is compressed"},
};

static const kf_option PARTS[] = {
    {0, "parts", "N", KF_POSITIVE, OUTPUT(parts), "Make -o a new folder of N parts, in Hadoop's layout"},
};

static const kf_option FORMATS[] = {
    {0, "format", "FORMAT", KF_STRING, OUTPUT(format),
     "csv, tsv, json, jsonl, table or markdown (by the extension of -o; a table on a terminal)",
     "csv tsv json jsonl table markdown"},
    {0, "no-output-header", nullptr, KF_FLAG, OUTPUT(no_header), "Leave out the header"},
};

static const kf_option PLOT[] = {
    {0, "plot", "FILE", KF_STRING, OUTPUT(plot),
     "Also draw the result with gnuplot: .svg, .png, .pdf, or - for the terminal"},
};

static const kf_option RUNNING[] = {
    {0, "threads", "N", KF_POSITIVE, AT(settings.threads), "The most threads to use (one per CPU)"},
    {0, "memory", "SIZE", KF_BYTES, AT(settings.memory),
     "A bound on the whole process, from 32M up (half of the memory)"},
    {0, "temp-dir", "DIR", KF_STRING, AT(settings.temp_dir), "Where to spill what does not fit ($TMPDIR or /tmp)"},
    {0, "engine", "NAME", KF_STRING, AT(cluster.engine), "Run on a cluster: hadoop or spark", "hadoop spark"},
    {0, "engine-set", "NAME=VALUE", KF_STRINGS, AT(cluster.engine_settings),
     "A setting of Hadoop (-D) or Spark (--conf)"},
    {0, "dry-run", nullptr, KF_FLAG, AT(cluster.dry_run), "With --engine, only print what would be run"},
    {0, "counters", nullptr, KF_FLAG, AT(counters), "Print rows, groups, spills and time per phase"},
};

static const kf_option ALWAYS[] = {
    {'q', "quiet", nullptr, KF_FLAG, AT(quiet), "No notes and no progress"},
    {'h', "help", nullptr, KF_FLAG, AT(help), "Print the help"},
    {'V', "version", nullptr, KF_FLAG, AT(version), "Print the version and the kernel set in use"},
};

#define GROUP(title, sets, options) {title, sets, options, KF_COUNT(options)}

static const kf_option_group GROUPS[] = {
    GROUP("Ranking", KF_OPTIONS_TOP, TOP),
    GROUP("Statistics", KF_OPTIONS_STATS, STATS),
    GROUP("Order", KF_OPTIONS_SORT, SORT),
    GROUP("Periods", KF_OPTIONS_GROUPING, PERIODS),
    GROUP("Periods", KF_OPTIONS_STATS, WINDOWS),
    GROUP("Columns and rows", KF_OPTIONS_READING, COLUMNS),
    GROUP("Columns and rows", KF_OPTIONS_GROUPING, DUPLICATES),
    GROUP("Reading files", KF_OPTIONS_READING, READING),
    GROUP("Output", 0, DESTINATION),
    GROUP("Output", KF_OPTIONS_RUNNING, PARTS),
    GROUP("Output", KF_OPTIONS_GROUPING, FORMATS),
    GROUP("Output", KF_OPTIONS_TOP | KF_OPTIONS_STATS, PLOT),
    GROUP("Running", KF_OPTIONS_RUNNING, RUNNING),
    GROUP("Running", 0, ALWAYS),
};

kf_option_list kf_options_of(unsigned sets) {
    kf_option_list list = {};
    for (const kf_option_group *group = GROUPS; group < GROUPS + KF_COUNT(GROUPS); group++) {
        for (size_t i = 0; i < group->count && (!group->sets || (group->sets & sets)); i++) {
            list.groups[list.count] = group;
            list.options[list.count++] = &group->options[i];
        }
    }
    return list;
}

kf_option_name kf_option_name_of(const kf_option *option) {
    kf_option_name name = {{'-', option->letter}};
    if (option->name)
        (void)snprintf(name.string, sizeof name.string, "--%s", option->name);
    return name;
}
