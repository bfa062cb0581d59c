/* Runs a command line in this process, and holds files in memory. */
#ifndef KF_TESTS_INVOKE_H
#define KF_TESTS_INVOKE_H

#include "base/file.h"
#include "main/arguments.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_WORDS = 64 };

/* It points into itself, so it must not move. */
typedef struct {
    char line[1024];
    char *words[MOST_WORDS + 1];
    kf_call call;
    kf_arena arena;
} invocation;

/* Words stand between spaces. The first is the command, of which the first two letters count. */
static inline bool invocation_init(invocation *run, kf_text line, kf_error *error) {
    *run = (invocation){};
    (void)snprintf(run->line, sizeof run->line, "%.*s", (int)line.size, line.data);
    int count = 0;
    for (char *rest = run->line; rest && count < MOST_WORDS;)
        run->words[count++] = strsep(&rest, " ");
    return kf_arguments_parse(&run->call, KF_ALL_OPTIONS, count, run->words, &run->arena, error);
}

static inline void invocation_release(invocation *run) {
    kf_arena_release(&run->arena);
}

static inline kf_status invoke(const invocation *run, kf_report *report) {
    kf_command_options options = run->call.options;
    options.top.grouping = options.stats.grouping = options.sort.grouping = options.grouping;
    if (strncmp(run->line, "top", 2) == 0)
        return kf_top(&options.top, &run->call.settings, report);
    if (strncmp(run->line, "sort", 2) == 0)
        return kf_sort(&options.sort, &run->call.settings, report);
    if (strncmp(run->line, "inspect", 2) == 0)
        return kf_inspect(&run->call.settings, report);
    return kf_stats(&options.stats, &run->call.settings, report);
}

/* A file without a place on any disk. As an output it is appended to. */
typedef struct {
    kf_file file;
    char path[32];
} memory_file;

static inline bool memory_file_init(memory_file *memory, kf_text content) {
    kf_error error;
    memory->file = (kf_file){memfd_create("test", MFD_CLOEXEC), true, "memory"};
    (void)snprintf(memory->path, sizeof memory->path, "/proc/self/fd/%d", memory->file.descriptor);
    return kf_file_write(&memory->file, content.data, content.size, &error) &&
           lseek(memory->file.descriptor, 0, SEEK_SET) == 0;
}

/* Appends its content to `out`, and closes it. */
static inline bool memory_file_take(memory_file *memory, kf_buffer *out) {
    kf_error error;
    bool ok = kf_file_load(memory->path, out, &error);
    kf_file_close(&memory->file);
    return ok;
}

#endif
