/* Files and folders that appear whole or not at all. */
#ifndef KF_BASE_PUBLISH_H
#define KF_BASE_PUBLISH_H

#include "base/file.h"

/* A file being written. It has no name until it is published, so nothing is left if the process dies first; where
 * the file system cannot do that, it has a hidden name. A device or a pipe is simply written to. Start from {}. */
typedef struct {
    kf_file file;
    kf_buffer target;    /* the path with its links followed; empty for a device or a pipe */
    kf_buffer temporary; /* its hidden name, while it has one */
    uint64_t size, written_back;
} kf_draft;

/* Whether a draft or a folder could be made at this path. Changes nothing. */
bool kf_path_check_writable(const char *path, kf_error *error);
/* Whether a draft at one path would replace that at the other, however they are spelled. They need not exist. */
bool kf_paths_collide(const char *first, const char *second, bool *collide, kf_error *error);

/* `path` must outlive the draft. */
bool kf_draft_open(kf_draft *draft, const char *path, kf_error *error);
bool kf_draft_write(kf_draft *draft, kf_text bytes, kf_error *error);
/* Syncs it, then puts it in the place of any earlier file, whose permissions it has. */
bool kf_draft_publish(kf_draft *draft, kf_error *error);
/* Discards it unless it was published. */
void kf_draft_release(kf_draft *draft);

/* Fails if anything has that name. */
bool kf_folder_make(const char *path, kf_error *error);
/* Removes a file or an empty folder, if it can. */
void kf_path_remove(const char *path);

#endif
