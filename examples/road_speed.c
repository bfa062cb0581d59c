/* Each road's mean speed per quarter hour, by a secondary sort on time.
 *
 *   road_speed speeds.csv -o means
 *
 * reads `17,2016-05-14 20:14:17,43.5` and writes `17,2016-05-14 20:00:00,43.500`. The key builder says how to sort,
 * group and partition, so there are no comparators to write. */
#include <keyfold/main.h>

#include <string.h>

enum { QUARTER_HOUR = 15 * 60, DECIMALS = 3, LONGEST_ROAD = 256 };

/* Mapper: the key is (road | time), and the value is the speed. */
static bool map(kf_task *task, const kf_reading *reading) {
    if (reading->key_count != 1)
        return kf_task_fail(task, "the road must be one column");
    kf_text road = reading->keys[0];
    if (road.size > LONGEST_ROAD || memchr(road.data, ',', road.size) || memchr(road.data, '\n', road.size))
        return kf_task_fail(task, "a road's name must have no comma or line end, and at most %d bytes", LONGEST_ROAD);
    kf_key_add_text(task, road, KF_ASCENDING);
    kf_key_mark_group(task);
    kf_key_add_time(task, reading->time, KF_ASCENDING);
    return kf_emit(task, (kf_text){(const char *)&reading->value, sizeof reading->value});
}

typedef struct {
    char line[LONGEST_ROAD + KF_TIME_TEXT + KF_DECIMAL_TEXT + 3]; /* starts with the road */
    size_t road_size;
    int64_t start;
    kf_sum sum;
    uint64_t count;
} window;

static bool write_mean(kf_task *task, window *open) {
    size_t size = open->road_size;
    open->line[size++] = ',';
    size += kf_time_format((kf_time){open->start, 0}, open->line + size);
    open->line[size++] = ',';
    size_t mean_size = kf_mean_format(open->sum, open->count, DECIMALS, open->line + size);
    open->line[size + mean_size] = '\n';
    open->sum = (kf_sum){};
    open->count = 0;
    return mean_size ? kf_write(task, (kf_text){open->line, size + mean_size + 1})
                     : kf_task_fail(task, "a sum of speeds is too large");
}

/* Reducer: one road's readings arrive in time order, so only one window is ever open. */
static bool reduce(kf_task *task, kf_group *road) {
    window open = {.count = 0};
    for (kf_record record; kf_group_next(road, &record); open.count++) {
        open.road_size = kf_key_next_text(&record.key, open.line, LONGEST_ROAD);
        int64_t time = kf_key_next_time(&record.key).seconds;
        int64_t start = time - (time % QUARTER_HOUR + QUARTER_HOUR) % QUARTER_HOUR;
        if (open.count && start != open.start && !write_mean(task, &open))
            return false;
        open.start = start;
        kf_decimal speed;
        memcpy(&speed, record.value.data, sizeof speed);
        if (!kf_sum_add(&open.sum, speed))
            return kf_task_fail(task, "a speed is too large");
    }
    return write_mean(task, &open);
}

int main(int argc, char **argv) {
    const kf_job job = {.reads = KF_READ_KEY | KF_READ_TIME | KF_READ_VALUE, .map = map, .reduce = reduce, .parts = 1};
    return kf_main(&job, "each road's mean speed per quarter hour", argc, argv);
}
