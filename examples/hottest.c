/* Each year's readings, hottest first: the classic Hadoop secondary sort, with the same parts in the same places.
 *
 *   hottest temperatures.txt -o hot
 *
 * reads `1949-10-01 14:21:01<TAB>34°C` and writes `1949<TAB>34<TAB>` and the line. The key builder alone could
 * express this order; the three comparators are spelled out as a Hadoop program has them. */
#include <keyfold/main.h>

/* Mapper: the composite key is (year, temperature), and the value is the line. */
static bool map(kf_task *task, const kf_reading *reading) {
    kf_key_add_integer(task, kf_time_date(reading->time).year, KF_ASCENDING);
    kf_key_add_decimal(task, reading->value, KF_ASCENDING);
    return kf_emit(task, reading->line);
}

/* Partitioner: a year goes to one part. */
static int64_t partition(void *, kf_key key, int64_t parts) {
    return kf_key_next_integer(&key) * 127 % parts;
}

/* Sort comparator: year up, temperature down. */
static int compare(void *, kf_key a, kf_key b) {
    int64_t year_a = kf_key_next_integer(&a), year_b = kf_key_next_integer(&b);
    if (year_a != year_b)
        return year_a < year_b ? -1 : 1;
    return kf_decimal_compare(kf_key_next_decimal(&b), kf_key_next_decimal(&a));
}

/* Grouping comparator: one call of the reducer for each year. */
static bool same_group(void *, kf_key a, kf_key b) {
    return kf_key_next_integer(&a) == kf_key_next_integer(&b);
}

/* Reducer: the key changes within the group, as it does in Hadoop. Its text is kept for as long as it does not. */
static bool reduce(kf_task *task, kf_group *year) {
    char fields[2 * KF_DECIMAL_TEXT];
    size_t size = 0;
    kf_decimal shown = {};
    for (kf_record record; kf_group_next(year, &record);) {
        int64_t number = kf_key_next_integer(&record.key);
        kf_decimal temperature = kf_key_next_decimal(&record.key);
        if (!size || kf_decimal_compare(temperature, shown) != 0) {
            size = kf_decimal_format((kf_decimal){number, 0}, fields);
            fields[size++] = '\t';
            size += kf_decimal_format(shown = temperature, fields + size);
            fields[size++] = '\t';
        }
        if (!kf_write(task, (kf_text){fields, size}) || !kf_write(task, record.value) ||
            !kf_write(task, (kf_text){"\n", 1}))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    const kf_job job = {
        .reads = KF_READ_TIME | KF_READ_VALUE,
        .map = map,
        .partition = partition,
        .compare = compare,
        .same_group = same_group,
        .reduce = reduce,
        .parts = 3,
    };
    return kf_main(&job, "each year's readings, hottest first", argc, argv);
}
