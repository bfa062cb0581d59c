/* The plan role runs once, on the launcher's machine. It settles how every file is read, refuses whatever would fail
 * in every task, and tells the driver what there is to split. Files with URLs are reached through the driver. */
#include "cluster/steps.h"

#include "base/path.h"
#include "base/publish.h"
#include "cluster/shipping.h"
#include "cluster/stage.h"
#include "output/format.h"

#include <stdio.h>

typedef struct {
    kf_step *step;
    kf_buffer paths; /* of kf_path */
    kf_lock lock;    /* over the talk with the driver */
    uint32_t pipes;
} planning;

static bool list_url(planning *state, const char *url, kf_error *error) {
    kf_step *step = state->step;
    kf_frame frame;
    bool ok = kf_frame_write(&step->out, (kf_frame){KF_FRAME_LIST, 0, kf_text_of(url)}, error);
    while (ok && (ok = kf_frame_read(&step->in, &step->frame, &frame, error)) && frame.kind == KF_FRAME_INPUT) {
        kf_path path = {.info = {.kind = KF_REGULAR, .size = kf_frame_take_number(&frame.bytes)}};
        path.name = kf_arena_copy(&step->arena, frame.bytes, error);
        ok = path.name != nullptr;
        kf_buffer_add(&state->paths, &path, sizeof path);
    }
    return ok;
}

static bool list_shared(planning *state, const char *argument, kf_error *error) {
    kf_path *paths = nullptr;
    size_t count = 0;
    if (!kf_paths_expand((kf_list){&argument, 1}, &state->step->arena, &paths, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (paths[i].info.kind != KF_REGULAR)
            return kf_wrong_call(error, "%s is a pipe or a device, which the nodes cannot read",
                                 KF_SHOW_STRING(paths[i].name));
    kf_buffer_add(&state->paths, paths, count * sizeof *paths);
    return true;
}

static bool open_url(planning *state, const char *url, kf_file *file, kf_error *error) {
    kf_step *step = state->step;
    kf_frame frame = {KF_FRAME_OPEN, state->pipes++, kf_text_of(url)};
    char name[32];
    (void)snprintf(name, sizeof name, "head-%u", frame.number);
    const char *pipe = kf_path_join(step->cluster->folder, name, &step->arena, error);
    if (!pipe || !kf_stage_make_pipe(pipe, error))
        return false;
    bool ok = kf_frame_write(&step->out, frame, error) && kf_file_open(file, pipe, error);
    file->name = url;
    kf_path_remove(pipe);
    return ok;
}

static bool open_path(void *context, const kf_path *path, kf_file *file, kf_error *error) {
    planning *state = context;
    if (!kf_is_url(path->name))
        return kf_file_open(file, path->name, error);
    kf_lock_take(&state->lock);
    bool ok = open_url(state, path->name, file, error);
    kf_lock_drop(&state->lock);
    return ok;
}

static bool make_plan(kf_step *step, kf_execution *execution, kf_error *error) {
    planning state = {.step = step, .lock = KF_LOCK_INIT};
    kf_list arguments = execution->settings.input.paths;
    bool ok = true;
    for (size_t i = 0; ok && i < arguments.count; i++)
        ok = (kf_is_url(arguments.items[i]) ? list_url : list_shared)(&state, arguments.items[i], error);
    ok = ok && kf_buffer_check(&state.paths, error) &&
         kf_plan_init_paths(&execution->plan, &execution->command->request, &execution->settings,
                            (const kf_path *)state.paths.data, state.paths.size / sizeof(kf_path),
                            &(kf_opener){open_path, &state}, execution->engine.threads, execution->engine.space.memory,
                            error);
    kf_buffer_release(&state.paths);
    return ok;
}

/* The driver checks a URL. It puts the result in place by renaming, which would replace a device. */
static bool check_output(const kf_output *output, kf_error *error) {
    if (kf_output_is_standard(output))
        return kf_output_check(output, error);
    if (kf_is_url(output->path))
        return kf_output_choose(output, &(kf_format_choice){}, error);
    kf_file_info info;
    return kf_output_check(output, error) && kf_path_info(output->path, &info, error) &&
           (info.kind != KF_SPECIAL || kf_wrong_call(error, "%s is a pipe or a device, which the nodes cannot write",
                                                     KF_SHOW_STRING(output->path)));
}

static bool check_job(kf_step *step, kf_execution *execution, kf_error *error) {
    const kf_output *output = &execution->settings.output;
    if (!kf_check_not_an_input(&execution->plan, output->path, error) || !kf_execution_prepare(execution, error))
        return false;
    kf_sink *unused = kf_step_open_sink(step, execution, error);
    kf_sink_free(unused);
    return unused != nullptr;
}

static bool save_plan(const kf_step *step, const kf_plan *plan, kf_error *error) {
    kf_buffer bytes = {};
    bool ok = kf_plan_pack(plan, &bytes, error) &&
              kf_stage_save(step->cluster->folder, KF_PLAN_FILE, kf_buffer_text(&bytes), error);
    kf_buffer_release(&bytes);
    return ok;
}

static bool tell(kf_step *step, kf_frame_kind kind, size_t number, kf_error *error) {
    kf_frame frame = {kind, (uint32_t)number, kf_buffer_text(&step->frame)};
    step->frame.size = 0;
    return kf_buffer_check(&step->frame, error) && kf_frame_write(&step->out, frame, error);
}

static bool tell_input(kf_step *step, const kf_source *source, size_t number, kf_error *error) {
    uint64_t size = source->path.info.size;
    bool can_be_cut = source->is_plain && !source->has_quoted_line_ends;
    kf_frame_add_number(&step->frame, source->is_plain ? KF_MIN(source->rows_offset, size) : 0);
    kf_frame_add_number(&step->frame, size);
    kf_buffer_add(&step->frame, can_be_cut ? &source->dialect.line_end : "", 1);
    kf_buffer_printf(&step->frame, "%s", kf_is_url(source->path.name) ? source->path.name : "");
    return tell(step, KF_FRAME_INPUT, number, error);
}

static bool tell_parts(kf_step *step, const kf_output *output, kf_error *error) {
    kf_part_name name = kf_output_part_name(output, 0);
    kf_buffer_printf(&step->frame, "%s\n%s", strchrnul(name.string, '.'),
                     kf_output_is_standard(output) ? "" : output->path);
    return tell(step, KF_FRAME_PARTS, output->parts, error);
}

bool kf_step_plan(kf_step *step, kf_execution *execution, kf_error *error) {
    const kf_plan *plan = &execution->plan;
    bool ok = check_output(&execution->settings.output, error) && make_plan(step, execution, error) &&
              check_job(step, execution, error) && save_plan(step, plan, error);
    step->frame.size = 0;
    for (size_t i = 0; ok && i < plan->source_count; i++)
        ok = tell_input(step, &plan->sources[i], i, error);
    return ok && tell_parts(step, &execution->settings.output, error);
}
