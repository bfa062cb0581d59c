/* cmake/Tests.cmake finds the calls to wrap by the WRAP lines of this file. */
#include "inject.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <iconv.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { MOST_DESCRIPTORS = 1024, SHORT_TRANSFER = 37 };

static fault armed;
static atomic_long calls, interruptions, blocks, mapped_bytes, descriptors, unsynced, exposed;
static atomic_bool is_dirty[MOST_DESCRIPTORS], is_temporary[MOST_DESCRIPTORS];
static atomic_int named_draft; /* the descriptor of the last file that was created with a name */
static thread_local bool is_inspecting;

void inject_begin(fault plan) {
    calls = blocks = mapped_bytes = descriptors = unsynced = exposed = 0;
    armed = plan;
}

aftermath inject_end() {
    aftermath left = {armed.kind && calls >= armed.number, blocks, mapped_bytes, descriptors, unsynced, exposed};
    armed = (fault){};
    return left;
}

int inject_errno(call_kind kind) {
    static const int NUMBERS[CALL_KINDS] = {[ALLOCATE] = ENOMEM, [OPEN] = EMFILE,        [LOOK] = EIO,
                                            [READ] = EIO,        [WRITE] = ENOSPC,       [SYNC] = EIO,
                                            [NAME] = EDQUOT,     [START_THREAD] = EAGAIN};
    return NUMBERS[kind];
}

static bool fails(call_kind kind) {
    if (armed.inspect && !is_inspecting && (kind == WRITE || kind == SYNC || kind == NAME)) {
        is_inspecting = true;
        armed.inspect(armed.context);
        is_inspecting = false;
    }
    if (kind != armed.kind)
        return false;
    long number = ++calls;
    if (number != armed.number && !(armed.lasts && number > armed.number))
        return false;
    errno = inject_errno(kind);
    return true;
}

static bool fails_or_is_interrupted(call_kind kind) {
    if (!armed.stutters || interruptions++ % 2)
        return fails(kind);
    errno = EINTR;
    return true;
}

static size_t shorten(size_t size) {
    return armed.stutters && size > SHORT_TRANSFER ? SHORT_TRANSFER : size;
}

static int note_descriptor(int descriptor, bool temporary) {
    struct stat status;
    if (descriptor < 0)
        return descriptor;
    descriptors++;
    is_dirty[descriptor % MOST_DESCRIPTORS] = false;
    is_temporary[descriptor % MOST_DESCRIPTORS] = temporary;
    exposed += temporary && fstatat(descriptor, "", &status, AT_EMPTY_PATH) == 0 && (status.st_mode & 077);
    return descriptor;
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier, performance-no-int-to-ptr)
#define WRAP(type, name, ...)                                                                                          \
    type __real_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, calloc, size_t count, size_t size) {
    void *memory = fails(ALLOCATE) ? nullptr : __real_calloc(count, size);
    blocks += memory != nullptr;
    return memory;
}

WRAP(void *, realloc, void *old, size_t size) {
    bool is_new = !old;
    void *memory = fails(ALLOCATE) ? nullptr : __real_realloc(old, size);
    blocks += memory && is_new;
    return memory;
}

WRAP(void, free, void *memory) {
    blocks -= memory != nullptr;
    __real_free(memory);
}

WRAP(void *, mmap, void *at, size_t size, int protection, int flags, int descriptor, off_t offset) {
    void *pages = fails(ALLOCATE) ? MAP_FAILED : __real_mmap(at, size, protection, flags, descriptor, offset);
    mapped_bytes += pages == MAP_FAILED ? 0 : (long)size;
    return pages;
}

WRAP(void *, mremap, void *old, size_t old_size, size_t size, int flags, ...) {
    void *pages = fails(ALLOCATE) ? MAP_FAILED : __real_mremap(old, old_size, size, flags);
    mapped_bytes += pages == MAP_FAILED ? 0 : (long)size - (long)old_size;
    return pages;
}

WRAP(int, munmap, void *pages, size_t size) {
    mapped_bytes -= (long)size;
    return __real_munmap(pages, size);
}

WRAP(ZSTD_CCtx *, ZSTD_createCCtx, void) {
    return fails(ALLOCATE) ? nullptr : __real_ZSTD_createCCtx();
}

WRAP(ZSTD_DCtx *, ZSTD_createDCtx, void) {
    return fails(ALLOCATE) ? nullptr : __real_ZSTD_createDCtx();
}

WRAP(int, open, const char *path, int flags, ...) {
    bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = is_unnamed || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (is_unnamed && armed.no_unnamed_files)
        return errno = EOPNOTSUPP, -1;
    if (fails_or_is_interrupted(OPEN))
        return -1;
    int descriptor = note_descriptor(__real_open(path, flags, mode), is_unnamed && (flags & O_RDWR));
    if (descriptor >= 0 && (flags & O_CREAT))
        named_draft = descriptor;
    return descriptor;
}

WRAP(int, mkostemp, char *pattern, int flags) {
    return fails(OPEN) ? -1 : note_descriptor(__real_mkostemp(pattern, flags), true);
}

WRAP(int, memfd_create, const char *name, unsigned flags) {
    return fails(OPEN) ? -1 : note_descriptor(__real_memfd_create(name, flags), false);
}

WRAP(int, close, int descriptor) {
    descriptors--;
    return __real_close(descriptor);
}

WRAP(DIR *, opendir, const char *path) {
    return fails(OPEN) ? nullptr : __real_opendir(path);
}

WRAP(int, glob, const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    return fails(OPEN) ? GLOB_ABORTED : __real_glob(pattern, flags, on_error, found);
}

WRAP(iconv_t, iconv_open, const char *to, const char *from) {
    return fails(OPEN) ? (iconv_t)-1 : __real_iconv_open(to, from);
}

WRAP(int, stat, const char *path, struct stat *status) {
    return fails(LOOK) ? -1 : __real_stat(path, status);
}

WRAP(int, fstat, int descriptor, struct stat *status) {
    return fails(LOOK) ? -1 : __real_fstat(descriptor, status);
}

WRAP(ssize_t, readlink, const char *path, char *out, size_t size) {
    return fails(LOOK) ? -1 : __real_readlink(path, out, size);
}

WRAP(struct dirent *, readdir, DIR *listing) {
    return fails(READ) ? nullptr : __real_readdir(listing);
}

WRAP(ssize_t, read, int descriptor, void *out, size_t size) {
    return fails_or_is_interrupted(READ) ? -1 : __real_read(descriptor, out, shorten(size));
}

WRAP(ssize_t, pread, int descriptor, void *out, size_t size, off_t offset) {
    ssize_t count = fails_or_is_interrupted(READ) ? -1 : __real_pread(descriptor, out, shorten(size), offset);
    if (count > 0 && is_temporary[descriptor % MOST_DESCRIPTORS] && fails(DAMAGE))
        ((char *)out)[armed.number * 7 % count] ^= (char)(1 << armed.number % 8);
    return count;
}

WRAP(ssize_t, write, int descriptor, const void *bytes, size_t size) {
    is_dirty[descriptor % MOST_DESCRIPTORS] = true;
    return fails_or_is_interrupted(WRITE) ? -1 : __real_write(descriptor, bytes, shorten(size));
}

/* Only the order of calls matters here, so the disk is spared. */
WRAP(int, fsync, int descriptor) {
    if (fails_or_is_interrupted(SYNC))
        return -1;
    is_dirty[descriptor % MOST_DESCRIPTORS] = false;
    return 0;
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags) {
    unsynced += is_dirty[strtol(from + sizeof "/proc/self/fd", nullptr, 10) % MOST_DESCRIPTORS];
    return fails_or_is_interrupted(NAME) ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

WRAP(int, rename, const char *from, const char *to) {
    unsynced += armed.no_unnamed_files && is_dirty[named_draft % MOST_DESCRIPTORS];
    return fails_or_is_interrupted(NAME) ? -1 : __real_rename(from, to);
}

WRAP(int, mkdir, const char *path, mode_t mode) {
    return fails_or_is_interrupted(NAME) ? -1 : __real_mkdir(path, mode);
}

WRAP(int, fchmod, int descriptor, mode_t mode) {
    return fails(NAME) ? -1 : __real_fchmod(descriptor, mode);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    return fails(START_THREAD) ? errno : __real_pthread_create(thread, attributes, run, argument);
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier, performance-no-int-to-ptr)
