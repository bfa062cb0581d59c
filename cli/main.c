#include "commands.h"

int main(int argc, char **argv) {
    static const kf_command *const commands[] = {&kf_top_command, &kf_stats_command, &kf_sort_command,
                                                 &kf_inspect_command, nullptr};
    static const kf_program program = {
        .name = "keyfold",
        .summary = "group, rank and summarise timestamped readings in text files",
        .details = "A reading has a key, a time and a value. A group is a key and a period. Each command puts readings "
                   "into groups, orders each group, and folds it into rows. A FILE is a file, a folder, a quoted glob, "
                   "or - for standard input, which is the default. It may be compressed with gzip, zstd, bzip2 or xz.",
        .commands = commands,
    };
    return kf_main_commands(&program, argc, argv);
}
