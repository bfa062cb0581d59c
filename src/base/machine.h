/* What this process may really use, given its affinity, its cgroup and its resource limits; and its clocks. */
#ifndef KF_BASE_MACHINE_H
#define KF_BASE_MACHINE_H

#include <stddef.h>

size_t kf_machine_processors();
size_t kf_machine_memory();
size_t kf_machine_open_files();

/* What a job asked for, or its share of the machine if that is 0. */
static inline size_t kf_threads_or_default(size_t asked) {
    return asked ? asked : kf_machine_processors();
}

static inline size_t kf_memory_or_default(size_t asked) {
    return asked ? asked : kf_machine_memory() / 2;
}

double kf_machine_seconds();
/* Processor time that all threads of the process have used. */
double kf_machine_busy_seconds();

#endif
