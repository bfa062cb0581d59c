#include "input/codec.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

static uint32_t input_left(const kf_flow *flow) {
    return (uint32_t)(flow->in_end - flow->in);
}

static uint32_t output_left(const kf_flow *flow) {
    return (uint32_t)(flow->out_end - flow->out);
}

static void advance(kf_flow *flow, size_t input_unused, size_t output_unused) {
    flow->in = flow->in_end - input_unused;
    flow->out = flow->out_end - output_unused;
}

/* The header is read apart, into a struct that lasts, because it may straddle two reads. */
typedef struct {
    struct inflate_state inflate;
    struct isal_gzip_header header;
    bool has_header;
} gzip_state;

static kf_codec_result gzip_begin(void *state, size_t) {
    gzip_state *gzip = state;
    isal_inflate_init(&gzip->inflate);
    gzip->inflate.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->header = (struct isal_gzip_header){};
    gzip->has_header = false;
    return KF_CODEC_MORE;
}

static kf_codec_result gzip_step(void *state, kf_flow *flow, size_t *memory) {
    gzip_state *gzip = state;
    struct inflate_state *inflate = &gzip->inflate;
    inflate->next_in = (uint8_t *)flow->in, inflate->avail_in = input_left(flow);
    inflate->next_out = (uint8_t *)flow->out, inflate->avail_out = output_left(flow);
    int result = gzip->has_header ? isal_inflate(inflate) : isal_read_gzip_header(inflate, &gzip->header);
    gzip->has_header |= result == ISAL_DECOMP_OK;
    advance(flow, inflate->avail_in, inflate->avail_out);
    *memory = sizeof *gzip;
    if (result < 0)
        return KF_CODEC_DAMAGED;
    return inflate->block_state == ISAL_BLOCK_FINISH ? KF_CODEC_MEMBER_END : KF_CODEC_MORE;
}

static void gzip_release(void *) {}

typedef struct {
    ZSTD_DCtx *context;
} zstd_state;

static kf_codec_result zstd_begin(void *state, size_t memory_limit) {
    zstd_state *zstd = state;
    if (zstd->context)
        return KF_CODEC_MORE;
    zstd->context = ZSTD_createDCtx();
    if (!zstd->context)
        return KF_CODEC_NO_MEMORY;
    ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    int window_log = bounds.lowerBound;
    while (window_log < bounds.upperBound && (size_t)2 << window_log <= memory_limit)
        window_log++;
    (void)ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, window_log);
    return KF_CODEC_MORE;
}

static kf_codec_result zstd_step(void *state, kf_flow *flow, size_t *memory) {
    zstd_state *zstd = state;
    ZSTD_inBuffer in = {flow->in, input_left(flow), 0};
    ZSTD_outBuffer out = {flow->out, output_left(flow), 0};
    size_t result = ZSTD_decompressStream(zstd->context, &out, &in);
    advance(flow, in.size - in.pos, out.size - out.pos);
    *memory = ZSTD_sizeof_DCtx(zstd->context);
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return result ? KF_CODEC_MORE : KF_CODEC_MEMBER_END;
    case ZSTD_error_frameParameter_windowTooLarge:
        return KF_CODEC_TOO_LARGE;
    case ZSTD_error_memory_allocation:
        return KF_CODEC_NO_MEMORY;
    default:
        return KF_CODEC_DAMAGED;
    }
}

static void zstd_release(void *state) {
    (void)ZSTD_freeDCtx(((zstd_state *)state)->context);
}

static void bzip2_release(void *state) {
    (void)BZ2_bzDecompressEnd(state);
}

static kf_codec_result bzip2_begin(void *state, size_t) {
    bzip2_release(state);
    return BZ2_bzDecompressInit(state, 0, 0) == BZ_OK ? KF_CODEC_MORE : KF_CODEC_NO_MEMORY;
}

static kf_codec_result bzip2_step(void *state, kf_flow *flow, size_t *memory) {
    enum { LARGEST_DECODER = 3'700'000 }; /* by its manual, for 900 kB blocks */
    bz_stream *bzip2 = state;
    bzip2->next_in = flow->in, bzip2->avail_in = input_left(flow);
    bzip2->next_out = flow->out, bzip2->avail_out = output_left(flow);
    int result = BZ2_bzDecompress(bzip2);
    advance(flow, bzip2->avail_in, bzip2->avail_out);
    *memory = LARGEST_DECODER;
    if (result == BZ_OK || result == BZ_STREAM_END)
        return result == BZ_OK ? KF_CODEC_MORE : KF_CODEC_MEMBER_END;
    return result == BZ_MEM_ERROR ? KF_CODEC_NO_MEMORY : KF_CODEC_DAMAGED;
}

static kf_codec_result xz_begin(void *state, size_t memory_limit) {
    lzma_ret result = lzma_stream_decoder(state, memory_limit, LZMA_TELL_UNSUPPORTED_CHECK);
    return result == LZMA_OK ? KF_CODEC_MORE : KF_CODEC_NO_MEMORY;
}

static kf_codec_result xz_step(void *state, kf_flow *flow, size_t *memory) {
    lzma_stream *xz = state;
    xz->next_in = (uint8_t *)flow->in, xz->avail_in = input_left(flow);
    xz->next_out = (uint8_t *)flow->out, xz->avail_out = output_left(flow);
    lzma_ret result = lzma_code(xz, LZMA_RUN);
    advance(flow, xz->avail_in, xz->avail_out);
    *memory = lzma_memusage(xz);
    switch (result) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return KF_CODEC_MORE;
    case LZMA_STREAM_END:
        return KF_CODEC_MEMBER_END;
    case LZMA_MEMLIMIT_ERROR:
        return KF_CODEC_TOO_LARGE;
    case LZMA_MEM_ERROR:
        return KF_CODEC_NO_MEMORY;
    default:
        return KF_CODEC_DAMAGED;
    }
}

static void xz_release(void *state) {
    lzma_end(state);
}

static bool has_at(kf_text text, size_t offset, const char *bytes) {
    size_t size = strlen(bytes);
    return text.size >= offset + size && memcmp(text.data + offset, bytes, size) == 0;
}

const kf_codec *kf_codec_find(kf_text start) {
    static const kf_codec gzip = {"gzip", sizeof(gzip_state), false, gzip_begin, gzip_step, gzip_release};
    static const kf_codec zstd = {"zstd", sizeof(zstd_state), false, zstd_begin, zstd_step, zstd_release};
    static const kf_codec bzip2 = {"bzip2", sizeof(bz_stream), false, bzip2_begin, bzip2_step, bzip2_release};
    static const kf_codec xz = {"xz", sizeof(lzma_stream), true, xz_begin, xz_step, xz_release};
    if (has_at(start, 0, "\x1f\x8b"))
        return &gzip;
    /* pzstd starts with a skippable frame. */
    if (has_at(start, 0, "\x28\xb5\x2f\xfd") || (has_at(start, 1, "\x2a\x4d\x18") && (start.data[0] & 0xf0) == 0x50))
        return &zstd;
    /* Text may start with BZh too, so the mark of a block, or of the end, must follow unless the file is cut there. */
    if (has_at(start, 0, "BZh") && (start.size < 6 || has_at(start, 4, "1A") || has_at(start, 4, "\x17\x72")))
        return &bzip2;
    return has_at(start, 0, "\3757zXZ") ? &xz : nullptr;
}
