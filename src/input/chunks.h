/* Cuts the sources into chunks of whole rows, for several workers at once.
 *
 * A worker claims the next stretch of a file and reads it into its own buffer. It then waits for the unfinished last
 * row of the stretch before, puts that in front, and hands on its own. Only that hand-over is in turn, and it settles
 * the state of quotes and the line number before any row is looked at. A stream is read by one worker at a time, so
 * the others parse, or open the next file. If one of them is idle, it is given the stretch, so that the decoder stays
 * in one core's cache. */
#ifndef KF_INPUT_CHUNKS_H
#define KF_INPUT_CHUNKS_H

#include "base/threads.h"
#include "input/source.h"
#include "simd/kernels.h"

/* One task's share of the input. A source that is not plain is read whole, from its stream. */
typedef struct {
    size_t source;
    uint64_t start, end; /* each at the start of a row, or the end of the file */
    kf_file file;
    bool is_piped; /* `file` gives just those bytes, in order */
} kf_span;

#define KF_SPLIT_IN_QUOTES "a quoted field holds a line break, at which the file was split"

typedef struct {
    const kf_source *sources;
    size_t source_count;
    size_t chunk_size;
    kf_stream_options streams;
    const kf_kernels *kernels;

    /* The rest is private. */
    const kf_span *span;
    kf_lock lock;
    struct kf_feed *feeds;
    size_t feed_count;
    struct kf_stretch *idle; /* of a worker that waits for something to read */
    size_t next_source, stop_source;
    uint64_t *bases;
    uint64_t bytes_read;
} kf_chunks;

/* A worker's current chunk. Start from {}. */
typedef struct {
    kf_text text; /* whole rows, each with its line end; surrounded by KF_SLACK */
    bool has_quotes;
    uint64_t line, lines; /* the first one's number, and how many */
    uint64_t position;    /* of the first byte: positions rise through the input, and identify a row */
    size_t source;        /* these two give input order, also after a failure */
    uint64_t number;

    bool spares_cache; /* set by the worker: what it reads is to leave the system's cache */

    kf_pages buffer;
    kf_error fault; /* in what follows this chunk's rows */
} kf_chunk;

bool kf_chunks_init(kf_chunks *chunks, size_t workers, kf_error *error);
void kf_chunks_release(kf_chunks *chunks);
/* Reads nothing but this, which must outlive the chunks. Past a file's first row, bytes are counted in place of lines.
 */
void kf_chunks_restrict(kf_chunks *chunks, const kf_span *span);

/* False at the end, which leaves the error's status KF_OK, or on failure. */
bool kf_chunks_next(kf_chunks *chunks, kf_chunk *chunk, kf_error *error);
/* Hands out no more chunks of this source or later ones. */
void kf_chunks_stop(kf_chunks *chunks, size_t source);
/* Of the files as they are stored. */
uint64_t kf_chunks_bytes_read(kf_chunks *chunks);

#endif
