#include "cluster/child.h"

#include "base/subprocess.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

enum { WATCH_MILLISECONDS = 20 };

bool kf_child_run(const char *const *argv, const kf_settings *settings, bool *succeeded, kf_error *error) {
    pid_t child = 0;
    errno = kf_subprocess_start((char *const *)argv, nullptr, &child);
    if (errno)
        return kf_fail_system(error, "start", argv[0]);

    int status = 0;
    bool is_cancelled = false;
    for (pid_t ended = 0; ended != child; ended = waitpid(child, &status, WNOHANG)) {
        if (ended < 0 && errno != EINTR)
            return kf_fail_system(error, "wait for", argv[0]);
        if (!is_cancelled && settings->watch && !settings->watch(settings->observer, (kf_progress){})) {
            is_cancelled = true;
            (void)kill(child, SIGTERM);
        }
        (void)poll(nullptr, 0, WATCH_MILLISECONDS);
    }
    *succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    if (is_cancelled && !*succeeded)
        kf_error_set(error, KF_CANCELLED, "cancelled");
    return !is_cancelled || *succeeded;
}
