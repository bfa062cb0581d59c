/* A caller's own job, on the same engine as the commands. */
#include "jobs/scheme.h"
#include "jobs/task.h"

/* A callback has failed if it says so, or if a call that it made did. */
static bool succeeded(kf_task *task, bool ok, const char *callback, kf_error *error) {
    if (KF_LIKELY(ok && !task->error.status))
        return true;
    if (!task->error.status)
        kf_fail(&task->error, "the job's %s failed", callback);
    *error = task->error;
    return false;
}

static int64_t partition(void *context, kf_text key, size_t parts) {
    const kf_job *job = context;
    if (job->partition)
        return job->partition(job->context, kf_key_of(key), (int64_t)parts);
    return kf_hash_to_part((kf_text){key.data, kf_key_group_size(key)}, parts);
}

static int compare(void *context, kf_text a, kf_text b) {
    const kf_job *job = context;
    return job->compare(job->context, kf_key_of(a), kf_key_of(b));
}

static bool together(void *context, kf_text a, kf_text b) {
    const kf_job *job = context;
    if (job->same_group)
        return job->same_group(job->context, kf_key_of(a), kf_key_of(b));
    return kf_key_starts_with(a, (kf_text){b.data, kf_key_group_size(b)});
}

static bool combine(void *worker, kf_text key, kf_text a, kf_text b, kf_text *result, kf_error *error) {
    kf_task *task = worker;
    kf_sorter *sorter = task->mapping.sorter;
    kf_outlet *outlet = task->outlet;
    task->mapping.sorter = nullptr, task->outlet = nullptr; /* it may neither emit nor write */
    task->combined.size = 0;
    bool ok = succeeded(task, task->job->combine(task, kf_key_of(key), a, b), "combine", error);
    task->mapping.sorter = sorter, task->outlet = outlet;
    *result = kf_buffer_text(&task->combined);
    return ok;
}

static bool mapper_init(const void *job, void *mapper, kf_error *error) {
    kf_task *task = mapper;
    size_t keys = task->mapping.plan->keys.count;
    task->job = job;
    task->mapping.sorter->worker = task;
    task->is_set_up = (task->keys = KF_NEW(kf_text, keys, error)) && (task->scratch = KF_NEW(kf_buffer, keys, error)) &&
                      (!task->job->setup || task->job->setup(task));
    return task->scratch && succeeded(task, task->is_set_up, "setup", error);
}

static bool map(void *mapper, const kf_batch *batch, kf_error *error) {
    kf_task *task = mapper;
    const kf_plan *plan = batch->plan;
    kf_reading reading = {.keys = task->keys, .key_count = plan->keys.count};
    for (size_t row = 0; row < batch->count; row++) {
        reading.line = kf_batch_line(batch, row);
        for (size_t i = 0; i < reading.key_count; i++) {
            task->keys[i] = kf_batch_text(batch, plan->keys.items[i].field, row, &task->scratch[i]);
            if (!kf_buffer_check(&task->scratch[i], error))
                return false;
        }
        if (task->job->reads & KF_READ_TIME) { /* by members: a copy of the struct would wait for their stores */
            reading.time.seconds = batch->columns[plan->time].values[row];
            reading.time.nanos = batch->columns[plan->time].nanos[row];
        }
        if (task->job->reads & KF_READ_VALUE)
            reading.value = kf_column_number(&batch->columns[plan->values.items[0].field], row);
        task->position = kf_batch_position(batch, row);
        task->emitted = 0;
        if (!succeeded(task, task->job->map(task, &reading), "map", error))
            return kf_mapping_blame(&task->mapping, row, error);
    }
    return true;
}

static bool clean_up(void *mapper, kf_error *error) {
    kf_task *task = mapper;
    task->is_set_up = false;
    task->position = INT64_MAX;
    return !task->job->cleanup || succeeded(task, task->job->cleanup(task), "cleanup", error);
}

static void task_release(void *state) {
    kf_task *task = state;
    kf_error ignored;
    task->mapping.sorter = nullptr;
    if (task->is_set_up)
        (void)clean_up(task, &ignored);
    for (size_t i = 0; task->scratch && i < task->mapping.plan->keys.count; i++)
        kf_buffer_release(&task->scratch[i]);
    kf_free(task->scratch);
    kf_free(task->keys);
    kf_buffer_release(&task->key);
    kf_buffer_release(&task->combined);
}

static bool reducer_init(const void *job, void *reducer, kf_space, kf_error *) {
    ((kf_task *)reducer)->job = job;
    return true;
}

/* The task's `key` holds the group's first, or the latest that `same_group` has been asked about. */
struct kf_group {
    kf_task *task;
    kf_merger *in;
    size_t prefix_size;
    bool has_begun, has_ended;
};

static bool is_in_group(const kf_group *group) {
    const kf_job *job = group->task->job;
    kf_text first = kf_buffer_text(&group->task->key);
    if (!job->same_group)
        return kf_key_starts_with(group->in->key, (kf_text){first.data, group->prefix_size});
    kf_text key = group->in->key, fields = kf_key_without_tail(first);
    if (kf_key_without_tail(key).size == fields.size && kf_key_starts_with(key, fields))
        return true;
    return job->same_group(job->context, kf_key_of(first), kf_key_of(key)) &&
           kf_key_remember(&group->task->key, key, &group->task->error);
}

bool kf_group_next(kf_group *group, kf_record *record) {
    kf_merger *in = group->in;
    if (group->has_begun && !group->has_ended) {
        kf_error *error = &group->task->error;
        group->has_ended = error->status || !kf_merger_advance(in, error) || !in->has_record || !is_in_group(group);
    }
    group->has_begun = true;
    if (!group->has_ended)
        *record = (kf_record){kf_key_of(in->key), in->value};
    return !group->has_ended;
}

static bool write_values(kf_task *task, kf_group *group) {
    bool ok = true;
    for (kf_record record; ok && kf_group_next(group, &record);)
        ok = kf_write(task, record.value) && kf_write(task, (kf_text){"\n", 1});
    return ok;
}

static bool reduce(void *reducer, kf_merger *in, kf_outlet *outlet, kf_error *error) {
    kf_task *task = reducer;
    task->outlet = outlet;
    while (in->has_record) {
        kf_group group = {task, in, kf_key_group_size(in->key), false, false};
        if (!kf_key_remember(&task->key, in->key, error))
            return false;
        bool ok = (task->job->reduce ? task->job->reduce : write_values)(task, &group);
        for (kf_record unread; ok && kf_group_next(&group, &unread);)
            ;
        if (!succeeded(task, ok, "reduce", error))
            return false;
        outlet->counters.groups++;
    }
    return true;
}

static bool prepare(void *context, const kf_plan *, kf_engine_job *job, kf_arena *, kf_error *) {
    const kf_job *custom = context;
    *job = (kf_engine_job){
        .order = {1, context, partition, custom->compare ? compare : nullptr, together,
                  custom->combine ? combine : nullptr, custom->compare || custom->same_group},
        .keeping = custom->reads ? KF_KEEP_READINGS : KF_KEEP_LINES,
        .mapper_size = sizeof(kf_task),
        .mapper_init = mapper_init,
        .map = map,
        .mapper_flush = clean_up,
        .mapper_release = task_release,
        .reducer_size = sizeof(kf_task),
        .reducer_init = reducer_init,
        .reduce = reduce,
        .reducer_release = task_release,
    };
    return true;
}

kf_status kf_run(const kf_job *job, const kf_settings *settings, kf_report *report) {
    kf_error error;
    if (!job->map && !kf_wrong_call(&error, "the job has no map"))
        return kf_refuse_command(&error, report);
    kf_request request = {.lines = !job->reads,
                          .key = job->reads & KF_READ_KEY ? KF_NEEDED : KF_UNUSED,
                          .time = job->reads & KF_READ_TIME ? KF_NEEDED : KF_UNUSED,
                          .value = job->reads & KF_READ_VALUE ? KF_NEEDED : KF_UNUSED};
    kf_job copy = *job;
    return kf_run_command(&(kf_command){request, job->parts, prepare, &copy}, settings, report);
}
