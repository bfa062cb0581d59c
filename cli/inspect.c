#include "commands.h"

static kf_status run(const kf_command_options *, const kf_settings *settings, kf_report *report) {
    return kf_inspect(settings, report);
}

const kf_command kf_inspect_command = {
    .name = "inspect",
    .summary = "how a file will be read, and a command to start from",
    .details = "It looks at the first rows only. Add options to see what they change.",
    .options = KF_OPTIONS_READING,
    .run = run,
};
