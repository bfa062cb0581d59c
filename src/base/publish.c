#include "base/publish.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_NAMES = 1000, WRITE_BACK_STEP = 8 << 20 };

static const char ACCESS_LIST[] = "system.posix_acl_access";

typedef struct {
    char path[PATH_MAX];
} folder_name;

/* The folder that holds `path`, ending in a slash. */
static folder_name folder_of(const char *path) {
    folder_name folder = {"./"};
    size_t size = kf_path_trim(path).size;
    const char *slash = memrchr(path, '/', KF_MIN(size, PATH_MAX - 1));
    if (slash)
        *(char *)mempcpy(folder.path, path, (size_t)(slash + 1 - path)) = '\0';
    return folder;
}

/* /dev/stdout and its kind lead to a file that is already open, perhaps for appending, and not ours to replace. */
static bool names_a_descriptor(const char *link) {
    struct statfs system;
    return statfs(folder_of(link).path, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Sets `target` to the file to replace, which need not exist; leaves it empty if `path` is to be written in place. */
static bool find_target(const char *path, kf_buffer *target, kf_error *error) {
    kf_file_info info;
    if (!kf_path_info(path, &info, error))
        return false;
    if (info.kind == KF_FOLDER || (*path && path[strlen(path) - 1] == '/'))
        return errno = EISDIR, kf_fail_system(error, "write", path);
    if (info.kind != KF_ABSENT && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return kf_fail_system(error, "write", path);
    if (info.kind == KF_SPECIAL)
        return true;
    kf_buffer_printf(target, "%s", path);
    for (int links = 0; links < MOST_LINKS && !target->failed; links++) {
        char next[PATH_MAX];
        ssize_t size = readlink(target->data, next, sizeof next);
        if (size < 0 && errno != EINVAL && errno != ENOENT && errno != ENOTDIR)
            return kf_fail_system(error, "write", path);
        if (size <= 0)
            break;
        target->size = 0;
        if (names_a_descriptor(target->data))
            break;
        kf_buffer_printf(target, "%s%.*s", next[0] == '/' ? "" : folder_of(target->data).path, (int)size, next);
    }
    return kf_buffer_check(target, error);
}

bool kf_path_check_writable(const char *path, kf_error *error) {
    kf_buffer target = {};
    bool ok = find_target(path, &target, error);
    if (ok && target.size && faccessat(AT_FDCWD, folder_of(target.data).path, W_OK | X_OK, AT_EACCESS) != 0)
        ok = kf_fail_system(error, "write", path);
    kf_buffer_release(&target);
    return ok;
}

bool kf_paths_collide(const char *first, const char *second, bool *collide, kf_error *error) {
    kf_buffer a = {}, b = {};
    kf_file_info above_a, above_b;
    bool ok = find_target(first, &a, error) && find_target(second, &b, error);
    *collide = false;
    if (ok && a.size && b.size && strcmp(basename(a.data), basename(b.data)) == 0) {
        ok = kf_path_info(folder_of(a.data).path, &above_a, error) &&
             kf_path_info(folder_of(b.data).path, &above_b, error);
        *collide = ok && above_a.device == above_b.device && above_a.inode == above_b.inode;
    }
    kf_buffer_release(&a);
    kf_buffer_release(&b);
    return ok;
}

static int link_unnamed(const kf_draft *draft, const char *name) {
    char self[32];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", draft->file.descriptor);
    return (int)TEMP_FAILURE_RETRY(linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW));
}

/* Gives the draft a hidden name beside its target: by linking it if it is open, and by creating it otherwise. */
static int take_hidden_name(kf_draft *draft, unsigned mode) {
    kf_buffer *name = &draft->temporary;
    for (int attempt = 0; attempt < MOST_NAMES; attempt++) {
        kf_buffer_printf(name, "%s.keyfold-%d-%d", folder_of(draft->target.data).path, (int)getpid(), attempt);
        if (name->failed)
            return errno = ENOMEM, -1;
        int result = draft->file.owned
                         ? link_unnamed(draft, name->data)
                         : (int)TEMP_FAILURE_RETRY(open(name->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        if (result >= 0)
            return result;
        name->size = 0;
        if (errno != EEXIST)
            break;
    }
    return -1;
}

static int create(kf_draft *draft, unsigned mode) {
    if (access("/proc/self/fd", X_OK) == 0) {
        folder_name folder = folder_of(draft->target.data);
        int descriptor = (int)TEMP_FAILURE_RETRY(open(folder.path, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
        if (descriptor >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
            return descriptor;
    }
    return take_hidden_name(draft, mode);
}

/* If the group cannot be kept, its rights must not pass to ours. */
static bool copy_permissions(const kf_draft *draft, const struct stat *earlier) {
    int descriptor = draft->file.descriptor;
    bool same_group = fchown(descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, earlier->st_gid) == 0;
    char list[4096];
    ssize_t size = getxattr(draft->target.data, ACCESS_LIST, list, sizeof list);
    if (size <= 0)
        (void)fremovexattr(descriptor, ACCESS_LIST);
    else if (fsetxattr(descriptor, ACCESS_LIST, list, (size_t)size, 0) != 0)
        return false;
    mode_t mode = earlier->st_mode & 0777;
    if (!same_group)
        mode &= 0707 | (mode & 07) << 3;
    /* File systems without modes refuse; the draft then stays as it was made, private. */
    return fchmod(descriptor, mode) == 0 || errno == EPERM || errno == EOPNOTSUPP;
}

bool kf_draft_open(kf_draft *draft, const char *path, kf_error *error) {
    if (!find_target(path, &draft->target, error))
        return false;
    struct stat earlier;
    bool replaces = draft->target.size && stat(draft->target.data, &earlier) == 0;
    if (draft->target.size && !replaces && errno != ENOENT)
        return kf_fail_system(error, "write", path);
    int descriptor = draft->target.size
                         ? create(draft, replaces ? 0600 : 0666)
                         : (int)TEMP_FAILURE_RETRY(open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
    draft->file = (kf_file){descriptor, descriptor >= 0, path};
    return (descriptor >= 0 && (!replaces || copy_permissions(draft, &earlier))) ||
           kf_fail_system(error, "write", path);
}

bool kf_draft_write(kf_draft *draft, kf_text bytes, kf_error *error) {
    if (!kf_file_write(&draft->file, bytes.data, bytes.size, error))
        return false;
    draft->size += bytes.size;
    /* The disk works while we do, which leaves little for the final sync. */
    if (draft->target.size && draft->size - draft->written_back >= WRITE_BACK_STEP) {
        (void)sync_file_range(draft->file.descriptor, (off_t)draft->written_back,
                              (off_t)(draft->size - draft->written_back), SYNC_FILE_RANGE_WRITE);
        draft->written_back = draft->size;
    }
    return true;
}

static bool put_in_place(kf_draft *draft) {
    if (!draft->temporary.size) {
        if (link_unnamed(draft, draft->target.data) == 0)
            return true;
        /* Only rename can replace a file, and only a file with a name can be renamed. */
        if (errno != EEXIST || take_hidden_name(draft, 0) < 0)
            return false;
    }
    if (TEMP_FAILURE_RETRY(rename(draft->temporary.data, draft->target.data)) != 0)
        return false;
    draft->temporary.size = 0;
    return true;
}

/* Its failure is no error: the file is already in place and whole, and a crash could only bring the old one back. */
static void sync_folder_of(const char *path) {
    int descriptor = open(folder_of(path).path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        (void)close(descriptor);
    }
}

bool kf_draft_publish(kf_draft *draft, kf_error *error) {
    if (!draft->target.size)
        return true;
    if (TEMP_FAILURE_RETRY(fsync(draft->file.descriptor)) != 0 && errno != EINVAL)
        return kf_fail_system(error, "write", draft->file.name);
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    bool ok = put_in_place(draft) || kf_fail_system(error, "write", draft->file.name);
    (void)pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (ok)
        sync_folder_of(draft->target.data);
    return ok;
}

void kf_draft_release(kf_draft *draft) {
    kf_file_close(&draft->file);
    if (draft->temporary.size)
        kf_path_remove(draft->temporary.data);
    kf_buffer_release(&draft->target);
    kf_buffer_release(&draft->temporary);
    *draft = (kf_draft){};
}

bool kf_folder_make(const char *path, kf_error *error) {
    if (TEMP_FAILURE_RETRY(mkdir(path, 0777)) != 0)
        return kf_fail_system(error, "make the folder", path);
    sync_folder_of(path);
    return true;
}

void kf_path_remove(const char *path) {
    (void)remove(path);
}
