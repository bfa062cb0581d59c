/* Reading and writing files. Interrupted and short transfers are carried on, so callers never see them. */
#ifndef KF_BASE_FILE_H
#define KF_BASE_FILE_H

#include "base/buffer.h"

/* {0} is a closed file. */
typedef struct {
    int descriptor;
    bool owned;       /* closing it is up to us */
    const char *name; /* for messages; not copied */
} kf_file;

typedef struct {
    enum { KF_ABSENT, KF_REGULAR, KF_FOLDER, KF_SPECIAL } kind;
    uint64_t size, device, inode;
    unsigned mode;
} kf_file_info;

/* Follows symbolic links. A path that does not exist is KF_ABSENT, not a failure. */
bool kf_path_info(const char *path, kf_file_info *info, kf_error *error);
bool kf_file_get_info(const kf_file *file, kf_file_info *info, kf_error *error);

bool kf_file_open(kf_file *file, const char *path, kf_error *error);
kf_file kf_file_borrow(int descriptor, const char *name);
/* A file that only this process can reach, and that ends with it. A null folder means $TMPDIR or /tmp. */
bool kf_file_open_temporary(kf_file *file, const char *folder, kf_error *error);
/* For one whose bytes fail their checksum. */
bool kf_refuse_damaged_temporary(kf_error *error);
void kf_file_close(kf_file *file);

/* `*got` is less than `size` only at the end of the file. */
bool kf_file_read(const kf_file *file, void *out, size_t size, size_t *got, kf_error *error);
/* Fails if the file ends first. */
bool kf_file_read_at(const kf_file *file, uint64_t offset, void *out, size_t size, kf_error *error);
/* Appends a whole small file, and leaves a NUL after it. */
bool kf_file_load(const char *path, kf_buffer *out, kf_error *error);
bool kf_file_write(const kf_file *file, const void *bytes, size_t size, kf_error *error);
/* Gives the disk space of a stretch back, where the file system can. */
void kf_file_discard(const kf_file *file, uint64_t offset, uint64_t size);
/* Drops a stretch from the system's cache, or starts to write what is not on the disk yet. Size 0 is all the rest. */
void kf_file_uncache(const kf_file *file, uint64_t offset, uint64_t size);

#endif
