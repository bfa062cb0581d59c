#include "cluster/stage.h"

#include "base/path.h"
#include "base/publish.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { OPEN_FOLDERS = 8 };

const char *kf_stage_make(const char *temp_dir, kf_arena *arena, kf_error *error) {
    kf_file_info info = {.kind = KF_ABSENT};
    if (temp_dir)
        (void)kf_path_info(temp_dir, &info, &(kf_error){});
    const char *parent =
        kf_path_resolve(kf_path_for_temporaries(info.kind == KF_FOLDER ? temp_dir : nullptr), arena, error);
    char *path = parent ? (char *)kf_path_join(parent, "keyfold-XXXXXX", arena, error) : nullptr;
    return path && (mkdtemp(path) || kf_fail_system(error, "make a folder in", parent)) ? path : nullptr;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    kf_path_remove(path);
    return 0;
}

void kf_stage_remove(const char *folder) {
    (void)nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool kf_stage_save(const char *folder, const char *name, kf_text bytes, kf_error *error) {
    kf_arena arena = {};
    kf_draft draft = {};
    const char *path = kf_path_join(folder, name, &arena, error);
    bool ok = path && kf_draft_open(&draft, path, error) && kf_draft_write(&draft, bytes, error) &&
              kf_draft_publish(&draft, error);
    kf_draft_release(&draft);
    kf_arena_release(&arena);
    return ok;
}

bool kf_stage_make_pipe(const char *path, kf_error *error) {
    return mkfifo(path, S_IRUSR | S_IWUSR) == 0 || kf_fail_system(error, "make", path);
}
