#include "main/progress.h"

#include "base/file.h"
#include "base/machine.h"
#include "base/terminal.h"
#include "output/format.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

static const double FIRST_DRAW = 1, BETWEEN_DRAWS = 0.1;
static const char *const PHASE_NAMES[KF_PHASES] = {"looking", "reading", "writing", "saving"};

/* Rows that go to a pipe may well come out on the same screen. */
static bool may_reach_screen(const kf_output *output) {
    kf_file standard = kf_file_borrow(STDOUT_FILENO, "standard output");
    kf_file_info info;
    kf_error ignored;
    return (output->plot && strcmp(output->plot, "-") == 0) ||
           (kf_output_is_standard(output) &&
            !(kf_file_get_info(&standard, &info, &ignored) && info.kind == KF_REGULAR));
}

kf_progress_bar kf_progress_bar_for(const kf_output *output, bool quiet) {
    if (quiet || !kf_terminal_is_capable(STDERR_FILENO))
        return (kf_progress_bar){KF_PHASE_PLAN};
    double now = kf_machine_seconds();
    return (kf_progress_bar){may_reach_screen(output) ? KF_PHASE_REDUCE : KF_PHASES, KF_PHASE_PLAN, now,
                             now + FIRST_DRAW};
}

static void add_bytes(kf_buffer *line, double bytes, const char *suffix) {
    const char *unit = "kMGT";
    for (bytes /= 1000; bytes >= 1000 && unit[1]; unit++)
        bytes /= 1000;
    kf_buffer_printf(line, "  %.*f %cB%s", bytes < 10, bytes, *unit, suffix);
}

static void add_share(kf_buffer *line, double share) {
    kf_buffer_printf(line, " [");
    for (int i = 0; i < BAR_WIDTH; i++)
        kf_buffer_add_byte(line, i < (int)(share * BAR_WIDTH) ? '#' : '-');
    kf_buffer_printf(line, "] %3d%%", (int)(share * 100));
}

static void describe(kf_buffer *line, kf_progress progress, double seconds) {
    double done = (double)progress.done, total = (double)progress.total;
    kf_buffer_printf(line, "%s", PHASE_NAMES[progress.phase]);
    if (progress.total)
        add_share(line, KF_MIN(done / total, 1));
    else if (progress.done)
        add_bytes(line, done, "");
    if (!progress.done || seconds < BETWEEN_DRAWS)
        return;
    add_bytes(line, done / seconds, "/s");
    if (total > done) {
        long left = (long)KF_MIN(seconds * (total - done) / done + 1, 1e7);
        kf_buffer_printf(line, "  %ld:%02ld left", left / 60, left % 60);
    }
}

static bool is_in_background() {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

void kf_progress_bar_update(kf_progress_bar *bar, kf_progress progress) {
    if (progress.phase >= bar->ends_at) {
        kf_progress_bar_clear(bar);
        return;
    }
    double now = kf_machine_seconds();
    if (progress.phase != bar->phase) {
        bar->phase = progress.phase;
        bar->phase_start = now;
    }
    if (now < bar->next_draw || is_in_background())
        return;
    bar->next_draw = now + BETWEEN_DRAWS;
    kf_buffer line = {};
    describe(&line, progress, now - bar->phase_start);
    /* A line that wrapped could not be drawn over. */
    size_t room = kf_terminal_width(STDERR_FILENO) - 1;
    (void)fprintf(stderr, "\r%.*s\033[K", (int)KF_MIN(line.size, room), kf_buffer_text(&line).data);
    bar->is_drawn = true;
    kf_buffer_release(&line);
}

void kf_progress_bar_clear(kf_progress_bar *bar) {
    if (bar->is_drawn)
        (void)fputs("\r\033[K", stderr);
    bar->is_drawn = false;
}
