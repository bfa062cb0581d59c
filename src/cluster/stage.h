/* The folder in which the launcher, the engine's driver and the plan role leave files for each other. */
#ifndef KF_CLUSTER_STAGE_H
#define KF_CLUSTER_STAGE_H

#include "base/memory.h"

/* A new folder that only this user can enter, in `temp_dir` unless that is null or exists only on the nodes. Its path
 * lives in the arena, and is null on failure. */
const char *kf_stage_make(const char *temp_dir, kf_arena *arena, kf_error *error);
void kf_stage_remove(const char *folder);

bool kf_stage_save(const char *folder, const char *name, kf_text bytes, kf_error *error);
bool kf_stage_make_pipe(const char *path, kf_error *error);

#endif
