#include "base/file.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static kf_file_info describe(const struct stat *status) {
    kf_file_info info = {KF_SPECIAL, (uint64_t)status->st_size, status->st_dev, status->st_ino,
                         status->st_mode & 07777};
    if (S_ISREG(status->st_mode))
        info.kind = KF_REGULAR;
    else if (S_ISDIR(status->st_mode))
        info.kind = KF_FOLDER;
    return info;
}

bool kf_path_info(const char *path, kf_file_info *info, kf_error *error) {
    struct stat status;
    bool found = stat(path, &status) == 0;
    *info = found ? describe(&status) : (kf_file_info){.kind = KF_ABSENT};
    return found || errno == ENOENT || errno == ENOTDIR || kf_fail_system(error, "look at", path);
}

bool kf_file_get_info(const kf_file *file, kf_file_info *info, kf_error *error) {
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return kf_fail_system(error, "look at", file->name);
    *info = describe(&status);
    return true;
}

bool kf_file_open(kf_file *file, const char *path, kf_error *error) {
    int descriptor = (int)TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC));
    *file = (kf_file){descriptor, descriptor >= 0, path};
    return file->owned || kf_fail_system(error, "open", path);
}

kf_file kf_file_borrow(int descriptor, const char *name) {
    return (kf_file){descriptor, false, name};
}

/* For file systems without O_TMPFILE. */
static int open_and_unlink(const char *folder) {
    kf_buffer path = {};
    kf_buffer_printf(&path, "%s/keyfold-XXXXXX", folder);
    int descriptor = path.failed ? -1 : mkostemp(path.data, O_CLOEXEC);
    if (descriptor >= 0)
        (void)unlink(path.data);
    kf_buffer_release(&path);
    return descriptor;
}

bool kf_file_open_temporary(kf_file *file, const char *folder, kf_error *error) {
    folder = kf_path_for_temporaries(folder);
    int descriptor = (int)TEMP_FAILURE_RETRY(open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
    if (descriptor < 0 && (errno == EOPNOTSUPP || errno == EISDIR))
        descriptor = open_and_unlink(folder);
    *file = (kf_file){descriptor, descriptor >= 0, "a temporary file"};
    return file->owned || kf_fail_system(error, "make a temporary file in", folder) ||
           kf_hint(error, "--temp-dir chooses another folder");
}

bool kf_refuse_damaged_temporary(kf_error *error) {
    return kf_fail(error, "a temporary file has been damaged: its checksum is wrong") ||
           kf_hint(error, "check the disk; --temp-dir chooses another folder");
}

void kf_file_close(kf_file *file) {
    if (file->owned)
        (void)close(file->descriptor);
    *file = (kf_file){};
}

/* A descriptor that we were handed may be non-blocking. */
static bool should_retry(const kf_file *file, short event) {
    if (errno == EAGAIN)
        return poll(&(struct pollfd){file->descriptor, event, 0}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

bool kf_file_read(const kf_file *file, void *out, size_t size, size_t *got, kf_error *error) {
    for (*got = 0; *got < size;) {
        ssize_t count = read(file->descriptor, (char *)out + *got, size - *got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (!should_retry(file, POLLIN))
            return kf_fail_system(error, "read", file->name);
    }
    return true;
}

bool kf_file_read_at(const kf_file *file, uint64_t offset, void *out, size_t size, kf_error *error) {
    for (size_t got = 0; got < size;) {
        ssize_t count = pread(file->descriptor, (char *)out + got, size - got, (off_t)(offset + got));
        if (count == 0)
            return kf_fail(error, "%s became shorter while it was being read", KF_SHOW_STRING(file->name));
        if (count > 0)
            got += (size_t)count;
        else if (errno != EINTR)
            return kf_fail_system(error, "read", file->name);
    }
    return true;
}

bool kf_file_load(const char *path, kf_buffer *out, kf_error *error) {
    enum { STEP = 8192 };
    kf_file file;
    bool ok = kf_file_open(&file, path, error);
    for (size_t got = STEP; ok && got == STEP;) {
        char *room = kf_buffer_room(out, STEP);
        ok = room ? kf_file_read(&file, room, STEP, &got, error) : kf_out_of_memory(error);
        if (ok) {
            out->size += got;
            room[got] = '\0';
        }
    }
    kf_file_close(&file);
    return ok;
}

bool kf_file_write(const kf_file *file, const void *bytes, size_t size, kf_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file->descriptor, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (!should_retry(file, POLLOUT))
            return kf_fail_system(error, "write", file->name);
    }
    return true;
}

void kf_file_discard(const kf_file *file, uint64_t offset, uint64_t size) {
    (void)fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
}

void kf_file_uncache(const kf_file *file, uint64_t offset, uint64_t size) {
    (void)posix_fadvise(file->descriptor, (off_t)offset, (off_t)size, POSIX_FADV_DONTNEED);
}
