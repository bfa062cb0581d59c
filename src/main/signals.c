#include "main/signals.h"

#include "base/text.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int caught;
static atomic_uint grace_seconds;

void kf_signals_ignore_write_faults() {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static void handle(int number, void (*handler)(int)) {
    (void)sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, nullptr);
}

/* The alarm ends a run that cannot notice, such as one that waits for a silent pipe. */
static void on_signal(int number) {
    if (caught) {
        kf_signals_obey();
    } else {
        caught = number;
        handle(SIGALRM, on_signal);
        (void)alarm(grace_seconds);
    }
}

void kf_signals_defer(unsigned seconds) {
    static const int ENDINGS[] = {SIGINT, SIGTERM, SIGHUP};
    grace_seconds = seconds;
    for (size_t i = 0; i < KF_COUNT(ENDINGS); i++) {
        struct sigaction inherited;
        if (sigaction(ENDINGS[i], nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            handle(ENDINGS[i], on_signal);
    }
}

bool kf_signals_pending() {
    return caught != 0;
}

void kf_signals_obey() {
    if (caught) {
        handle(caught, SIG_DFL);
        (void)raise(caught);
    }
}
