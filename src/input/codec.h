/* The compression formats, each behind the same three calls. An archive is a run of members. */
#ifndef KF_INPUT_CODEC_H
#define KF_INPUT_CODEC_H

#include "base/text.h"

/* A step moves both forward. Neither holds more than UINT32_MAX bytes. */
typedef struct {
    char *in, *in_end;
    char *out, *out_end;
} kf_flow;

typedef enum {
    KF_CODEC_MORE,
    KF_CODEC_MEMBER_END, /* and its checksum was right */
    KF_CODEC_DAMAGED,
    KF_CODEC_TOO_LARGE,
    KF_CODEC_NO_MEMORY,
} kf_codec_result;

typedef struct {
    const char *name;
    size_t state_size; /* the caller provides the state, zeroed */
    bool pads_members; /* zero bytes may stand between members, and not only after the last */
    /* Before each member. */
    kf_codec_result (*begin)(void *state, size_t memory_limit);
    /* Sets `memory` to what the decoder now needs. */
    kf_codec_result (*step)(void *state, kf_flow *flow, size_t *memory);
    void (*release)(void *state);
} kf_codec;

/* By a file's first bytes; null if it is not compressed. */
const kf_codec *kf_codec_find(kf_text start);

#endif
