#include "input/paths.h"

#include "base/folder.h"

#include <unistd.h>

typedef struct {
    kf_arena *arena;
    kf_buffer found; /* of kf_path */
    bool has_standard_input;
} expansion;

/* The folders that a walk is inside, to notice a symbolic link that leads back to one. */
typedef struct ancestor {
    kf_file_info info;
    const struct ancestor *parent;
} ancestor;

static bool add_file(expansion *paths, kf_path path, kf_error *error) {
    kf_buffer_add(&paths->found, &path, sizeof path);
    return kf_buffer_check(&paths->found, error);
}

static bool no_such_file(const char *name, kf_error *error) {
    return kf_fail(error, "cannot open %s: No such file or directory", KF_SHOW_STRING(name));
}

// NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth
static bool add_all(expansion *paths, kf_list names, const ancestor *parent, kf_error *error) {
    for (size_t i = 0; i < names.count; i++) {
        kf_path path = {.name = names.items[i]};
        if (!kf_path_info(path.name, &path.info, error))
            return false;
        if (path.info.kind == KF_ABSENT)
            return no_such_file(path.name, error);
        if (path.info.kind != KF_FOLDER) {
            bool is_wanted = path.info.kind == KF_REGULAR || !parent; /* nobody writes to a pipe left in a folder */
            if (is_wanted && !add_file(paths, path, error))
                return false;
            continue;
        }
        for (const ancestor *above = parent; above; above = above->parent)
            if (above->info.device == path.info.device && above->info.inode == path.info.inode)
                return kf_fail(error, "%s links back to a folder that holds it", KF_SHOW_STRING(path.name));
        kf_list entries;
        if (!kf_folder_list(path.name, "._", paths->arena, &entries, error) ||
            !add_all(paths, entries, &(ancestor){path.info, parent}, error))
            return false;
    }
    return true;
}

static bool add_standard_input(expansion *paths, kf_error *error) {
    if (paths->has_standard_input)
        return kf_wrong_call(error, "standard input (-) can be read only once");
    paths->has_standard_input = true;
    kf_file input = kf_file_borrow(STDIN_FILENO, "standard input");
    kf_path path = {.name = "-"};
    return kf_file_get_info(&input, &path.info, error) && add_file(paths, path, error);
}

static bool add_argument(expansion *paths, const char *argument, kf_error *error) {
    if (strcmp(argument, "-") == 0)
        return add_standard_input(paths, error);
    kf_list names = {&argument, 1};
    kf_file_info info;
    if (strpbrk(argument, "*?[")) {
        if (!kf_path_info(argument, &info, error) ||
            (info.kind == KF_ABSENT && !kf_folder_glob(argument, paths->arena, &names, error)))
            return false;
        if (!names.count)
            return kf_fail(error, "no file matches %s", KF_SHOW_STRING(argument));
    }
    size_t before = paths->found.size;
    return add_all(paths, names, nullptr, error) &&
           (paths->found.size > before || kf_fail(error, "%s holds no files", KF_SHOW_STRING(argument)) ||
            kf_hint(error, "names that start with . or _ are left out"));
}

bool kf_paths_expand(kf_list arguments, kf_arena *arena, kf_path **paths, size_t *count, kf_error *error) {
    expansion all = {.arena = arena};
    bool ok = arguments.count || kf_wrong_call(error, "no input was named") ||
              kf_hint(error, "give a file, a folder, or - for standard input");
    for (size_t i = 0; ok && i < arguments.count; i++)
        ok = add_argument(&all, arguments.items[i], error);
    *paths = ok ? (kf_path *)kf_arena_copy(arena, kf_buffer_text(&all.found), error) : nullptr;
    *count = *paths ? all.found.size / sizeof **paths : 0;
    kf_buffer_release(&all.found);
    return *paths != nullptr;
}
