/* Runs a command and writes its wall seconds and peak resident bytes to a file:
 * measure REPORT COMMAND [ARGUMENT]...
 *
 * A child inherits its parent's peak memory, so Python cannot measure a small program itself;
 * and time(1) counts only hundredths of a second. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now() {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

static int fail(const char *subject, const char *problem) {
    (void)fprintf(stderr, "measure: %s: %s\n", subject, problem);
    return 127;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return fail("usage", "measure REPORT COMMAND [ARGUMENT]...");
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    double start = now();
    int error = posix_spawnp(&child, argv[2], nullptr, nullptr, argv + 2, environ);
    if (error)
        return fail(argv[2], strerror(error));
    if (wait4(child, &status, 0, &usage) < 0)
        return fail(argv[2], "cannot wait");
    double seconds = now() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report)
        return fail(argv[1], "cannot open");
    int written = fprintf(report, "%.6f %ld\n", seconds, usage.ru_maxrss * 1024);
    if (fclose(report) != 0 || written < 0)
        return fail(argv[1], "cannot write");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
