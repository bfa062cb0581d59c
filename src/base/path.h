/* The names of files and folders. */
#ifndef KF_BASE_PATH_H
#define KF_BASE_PATH_H

#include "base/memory.h"

/* Without the slashes at its end, but for that of the root. */
kf_text kf_path_trim(const char *path);
/* `chosen`, or $TMPDIR if that is null, or else /tmp. */
const char *kf_path_for_temporaries(const char *chosen);

/* These live in the arena, and are null on failure. */
const char *kf_path_join(const char *folder, const char *name, kf_arena *arena, kf_error *error);
/* Absolute, without links. The path must exist. */
const char *kf_path_resolve(const char *path, kf_arena *arena, kf_error *error);

#endif
