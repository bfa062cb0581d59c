/* A file as text: decompressed, and converted to UTF-8 if an encoding is named. One thread at a time.
 * Offsets elsewhere count the bytes of this text. */
#ifndef KF_INPUT_STREAM_H
#define KF_INPUT_STREAM_H

#include "base/file.h"

typedef struct kf_stream kf_stream;

typedef struct {
    const char *encoding;
    const char *temp_dir;
    size_t decoder_memory; /* an archive that needs more is refused */
} kf_stream_options;

/* Takes over `file`, also on failure. */
kf_stream *kf_stream_new(kf_file file, const kf_stream_options *options, kf_error *error);
void kf_stream_free(kf_stream *stream);

/* `*got` is less than `size` only at the end, once every checksum has been verified. */
bool kf_stream_read(kf_stream *stream, void *out, size_t size, size_t *got, kf_error *error);

/* For pipes, which cannot be opened twice: keep all that is read from the start, in a spool, until kf_stream_rewind
 * goes back there. A rewind may keep on remembering. */
void kf_stream_remember(kf_stream *stream);
void kf_stream_rewind(kf_stream *stream, bool keep_remembering);

/* "gzip", "zstd", "bzip2", "xz" or null. */
const char *kf_stream_compression(const kf_stream *stream);
/* What its decoder and converter need, judging by what has been read. */
size_t kf_stream_memory(const kf_stream *stream);
/* How many bytes of the file itself have been read. */
uint64_t kf_stream_progress(const kf_stream *stream);

#endif
