/* Finding and starting another program, and running one as a filter. */
#ifndef KF_BASE_SUBPROCESS_H
#define KF_BASE_SUBPROCESS_H

#include "base/file.h"

#include <sys/types.h>

bool kf_subprocess_is_on_path(const char *name);
/* Starts argv[0] from PATH with these three standard streams, or with ours if null. Returns an errno. */
int kf_subprocess_start(char *const *argv, const kf_file *streams, pid_t *child);
/* Runs argv[0] from PATH, without a shell, and appends what it prints to `output`. If it fails, the hint is the end
 * of its standard error. */
bool kf_subprocess_filter(char *const *argv, kf_text input, kf_buffer *output, kf_error *error);

#endif
