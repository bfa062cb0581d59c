#include "base/machine.h"

#include "base/file.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Reads `N`, or `N M` as N / M. Anything else, such as `max` or -1, is no limit. */
static double read_limit(const char *root, kf_text group, const char *name) {
    kf_buffer path = {}, text = {};
    kf_error ignored;
    double limit = (double)INT64_MAX;
    kf_buffer_printf(&path, "/sys/fs/cgroup%s%.*s/%s", root, (int)group.size, group.data, name);
    if (!path.failed && kf_file_load(path.data, &text, &ignored) && kf_is_digit(text.data[0])) {
        char *rest;
        limit = (double)strtoull(text.data, &rest, 10);
        if (*rest == ' ')
            limit /= (double)strtoull(rest, nullptr, 10);
    }
    kf_buffer_release(&path);
    kf_buffer_release(&text);
    return limit;
}

static double memory_limit(bool version2, kf_text group) {
    return version2 ? read_limit("", group, "memory.max") : read_limit("/memory", group, "memory.limit_in_bytes");
}

static double processor_limit(bool version2, kf_text group) {
    if (version2)
        return read_limit("", group, "cpu.max");
    double quota = read_limit("/cpu", group, "cpu.cfs_quota_us");
    return quota < (double)INT64_MAX ? quota / read_limit("/cpu", group, "cpu.cfs_period_us") : quota;
}

/* The tightest limit on this process's cgroup or any above it. Lines are `ID:CONTROLLERS:PATH`. */
static double tightest(double least, const char *controller, double (*limit_of)(bool version2, kf_text group)) {
    kf_buffer list = {};
    kf_error ignored;
    kf_text lines = kf_file_load("/proc/self/cgroup", &list, &ignored) ? kf_buffer_text(&list) : (kf_text){};
    for (kf_text group, id, names, name; kf_text_split(&lines, '\n', &group);) {
        if (!kf_text_split(&group, ':', &id) || !kf_text_split(&group, ':', &names) || !group.data)
            continue;
        bool version2 = names.size == 0, applies = version2;
        while (kf_text_split(&names, ',', &name))
            applies |= kf_text_is(name, controller);
        for (const char *end = group.data + (group.size > 1 ? group.size : 0); applies && end;) {
            double limit = limit_of(version2, kf_text_between(group.data, end));
            least = KF_MIN(least, limit);
            end = memrchr(group.data, '/', (size_t)(end - group.data));
        }
    }
    kf_buffer_release(&list);
    return least;
}

static size_t resource_limit(__rlimit_resource_t resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

size_t kf_machine_processors() {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&allowed);
    double share = tightest((double)count, "cpu", processor_limit);
    return share > 1 ? (size_t)(share + 0.999) : 1;
}

size_t kf_machine_memory() {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    size_t memory = (size_t)tightest(installed, "memory", memory_limit);
    /* These count address space, of which a run reserves more than it touches. */
    size_t space = KF_MIN(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)) / 2;
    return KF_MIN(memory, space);
}

size_t kf_machine_open_files() {
    return resource_limit(RLIMIT_NOFILE);
}

static double read_clock(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double kf_machine_seconds() {
    return read_clock(CLOCK_MONOTONIC);
}

double kf_machine_busy_seconds() {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
