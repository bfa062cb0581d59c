#include "table/plan.h"

#include "table/detect/planner.h"

bool kf_plan_init_paths(kf_plan *plan, const kf_request *request, const kf_settings *settings, const kf_path *paths,
                        size_t path_count, const kf_opener *opener, size_t threads, size_t memory, kf_error *error) {
    *plan = (kf_plan){};
    kf_planner planner = {.plan = plan,
                          .request = request,
                          .settings = settings,
                          .access.opener = opener,
                          .threads = threads,
                          .memory = memory};
    bool ok = kf_planner_run(&planner, paths, path_count, error) &&
              (request->lines || kf_planner_give_notes(&planner, error));
    kf_planner_release(&planner);
    return ok;
}

bool kf_plan_init(kf_plan *plan, const kf_request *request, const kf_settings *settings, size_t threads, size_t memory,
                  kf_error *error) {
    kf_arena names = {};
    kf_path *paths = nullptr;
    size_t count = 0;
    *plan = (kf_plan){};
    bool ok = kf_paths_expand(settings->input.paths, &names, &paths, &count, error) &&
              kf_plan_init_paths(plan, request, settings, paths, count, nullptr, threads, memory, error);
    plan->names = names;
    return ok;
}

void kf_plan_release(kf_plan *plan) {
    for (size_t i = 0; i < plan->source_count; i++)
        kf_stream_free(plan->sources[i].stream);
    kf_arena_release(&plan->arena);
    kf_arena_release(&plan->names);
    *plan = (kf_plan){};
}

bool kf_check_not_an_input(const kf_plan *plan, const char *path, kf_error *error) {
    kf_file_info info = {};
    if (path && strcmp(path, "-") != 0 && !kf_path_info(path, &info, error))
        return false;
    for (const kf_source *source = plan->sources; source < plan->sources + plan->source_count; source++)
        if (info.kind == KF_REGULAR && info.device == source->path.info.device && info.inode == source->path.info.inode)
            return kf_wrong_call(error, "%s is an input, and would be overwritten", KF_SHOW_STRING(path));
    return true;
}
