#include "base/path.h"

#include "base/buffer.h"

#include <limits.h>
#include <stdlib.h>

kf_text kf_path_trim(const char *path) {
    kf_text name = kf_text_of(path);
    while (name.size > 1 && path[name.size - 1] == '/')
        name.size--;
    return name;
}

const char *kf_path_for_temporaries(const char *chosen) {
    const char *folder = chosen ? chosen : getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

const char *kf_path_join(const char *folder, const char *name, kf_arena *arena, kf_error *error) {
    kf_buffer path = {};
    kf_buffer_printf(&path, "%s/%s", folder, name);
    const char *copy = kf_buffer_check(&path, error) ? kf_arena_copy(arena, kf_buffer_text(&path), error) : nullptr;
    kf_buffer_release(&path);
    return copy;
}

const char *kf_path_resolve(const char *path, kf_arena *arena, kf_error *error) {
    char resolved[PATH_MAX];
    bool ok = realpath(path, resolved) || kf_fail_system(error, "find", path);
    return ok ? kf_arena_copy(arena, kf_text_of(resolved), error) : nullptr;
}
