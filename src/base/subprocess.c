#include "base/subprocess.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3 };

bool kf_subprocess_is_on_path(const char *name) {
    const char *folders = getenv("PATH");
    kf_text rest = kf_text_of(folders ? folders : "/bin:/usr/bin"), folder;
    while (kf_text_split(&rest, ':', &folder)) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%.*s%s%s", (int)folder.size, folder.data, folder.size ? "/" : "", name);
        if (access(path, X_OK) == 0)
            return true;
    }
    return false;
}

/* Files in memory, unlike pipes, cannot deadlock, and unlike files on disk cannot fill up unnoticed. */
static bool open_streams(kf_file *streams, const char *name, kf_text input, kf_error *error) {
    for (int i = 0; i < STREAMS; i++) {
        int descriptor = memfd_create(name, MFD_CLOEXEC);
        streams[i] = (kf_file){descriptor, descriptor >= 0, name};
        if (descriptor < 0)
            return kf_fail_system(error, "run", name);
    }
    return kf_file_write(&streams[STDIN_FILENO], input.data, input.size, error) &&
           (lseek(streams[STDIN_FILENO].descriptor, 0, SEEK_SET) == 0 || kf_fail_system(error, "run", name));
}

/* Signals that we ignore are restored, so that a write cut short ends the child. */
int kf_subprocess_start(char *const *argv, const kf_file *streams, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t restored;
    (void)sigemptyset(&restored);
    (void)sigaddset(&restored, SIGXFSZ);
    (void)sigaddset(&restored, SIGPIPE);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setsigdefault(&attributes, &restored);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawn_file_actions_init(&actions);
    for (int i = 0; streams && i < STREAMS && !failure; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor, i);
    if (!failure)
        failure = posix_spawnp(child, argv[0], &actions, &attributes, argv, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)posix_spawnattr_destroy(&attributes);
    return failure;
}

static bool read_end(const kf_file *file, size_t most, kf_buffer *out, kf_error *error) {
    kf_file_info info;
    if (!kf_file_get_info(file, &info, error))
        return false;
    size_t size = KF_MIN(info.size, most);
    char *room = kf_buffer_room(out, size);
    if (!room)
        return kf_out_of_memory(error);
    out->size += size;
    return kf_file_read_at(file, info.size - size, room, size, error);
}

static bool fail_with_messages(const kf_file *messages, kf_error *error) {
    kf_buffer said = {};
    if (read_end(messages, 160, &said, error)) {
        for (size_t i = 0; i < said.size; i++)
            if (said.data[i] == '\n')
                said.data[i] = ' ';
        kf_error_set(error, KF_FAILED, "%s failed", messages->name);
        if (said.size)
            kf_error_hint(error, "it said: %s", KF_SHOW(kf_text_trim(kf_buffer_text(&said))));
    }
    kf_buffer_release(&said);
    return false;
}

static bool run(char *const *argv, const kf_file *streams, kf_error *error) {
    pid_t child = 0;
    int status = 0;
    errno = kf_subprocess_start(argv, streams, &child);
    if (errno || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return kf_fail_system(error, "run", argv[0]);
    return status == 0 || fail_with_messages(&streams[STDERR_FILENO], error);
}

bool kf_subprocess_filter(char *const *argv, kf_text input, kf_buffer *output, kf_error *error) {
    kf_file streams[STREAMS] = {{}};
    bool ok = open_streams(streams, argv[0], input, error) && run(argv, streams, error) &&
              read_end(&streams[STDOUT_FILENO], SIZE_MAX, output, error);
    for (int i = 0; i < STREAMS; i++)
        kf_file_close(&streams[i]);
    return ok;
}
