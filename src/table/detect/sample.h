/* A stretch of one file's text, which grows at its end and can be dropped from its start. */
#ifndef KF_TABLE_DETECT_SAMPLE_H
#define KF_TABLE_DETECT_SAMPLE_H

#include "table/plan.h"

/* How detection reaches files. */
typedef struct {
    kf_stream_options options;
    const kf_opener *opener;
} kf_access;

/* Start from {}. One sample serves file after file, and keeps its buffer. */
typedef struct {
    kf_source *source;
    kf_stream *stream;
    kf_buffer bytes;
    uint64_t offset, lines_above; /* of the first of them */
    bool is_complete;             /* they reach the end of the file */
} kf_sample;

/* Starts at the beginning, also of a pipe that has been sampled before. */
bool kf_sample_open(kf_sample *sample, kf_source *source, const kf_access *access, kf_error *error);
bool kf_sample_fill(kf_sample *sample, size_t size, kf_error *error);
/* Drops bytes that hold so many line ends. */
void kf_sample_drop(kf_sample *sample, size_t size, uint64_t lines);
/* Drops the BOM and `skip` lines, and sets the source's line end. Refuses what is plainly not text. */
bool kf_sample_start(kf_sample *sample, size_t skip, kf_error *error);
/* Notes in the source what its decoder needs. The bytes stay. */
void kf_sample_close(kf_sample *sample);
void kf_sample_release(kf_sample *sample);

#endif
