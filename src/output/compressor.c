#include "output/compressor.h"

#include "base/limits.h"
#include "base/memory.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

enum { STEP = 128 << 10 };

typedef struct {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
} deflater;

struct kf_compressor {
    deflater *gzip;
    ZSTD_CCtx *zstd;
};

size_t kf_compressor_memory(kf_compression compression) {
    return compression == KF_TO_ZSTD ? 5 * KF_MIB : compression == KF_TO_GZIP ? 2 * KF_MIB : 0;
}

static void start_gzip(deflater *gzip) {
    isal_deflate_init(&gzip->stream);
    gzip->stream.gzip_flag = IGZIP_GZIP;
    gzip->stream.level = 2;
    gzip->stream.level_buf = gzip->tables;
    gzip->stream.level_buf_size = sizeof gzip->tables;
}

kf_compressor *kf_compressor_new(kf_compression compression, kf_error *error) {
    kf_compressor *compressor = KF_NEW(kf_compressor, 1, error);
    if (!compressor)
        return nullptr;
    if (compression == KF_TO_GZIP)
        compressor->gzip = KF_NEW(deflater, 1, error);
    else
        compressor->zstd = ZSTD_createCCtx();
    if (compressor->gzip) {
        start_gzip(compressor->gzip);
    } else if (!compressor->zstd || ZSTD_isError(ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1))) {
        kf_compressor_free(compressor);
        return kf_out_of_memory(error), nullptr;
    }
    return compressor;
}

static bool add_gzip(deflater *gzip, kf_text block, bool is_last, kf_buffer *out, kf_error *error) {
    struct isal_zstream *stream = &gzip->stream;
    stream->next_in = (uint8_t *)block.data;
    stream->avail_in = (uint32_t)block.size;
    stream->end_of_stream = is_last;
    while (is_last ? stream->internal_state.state != ZSTATE_END : stream->avail_in > 0) {
        stream->next_out = (uint8_t *)kf_buffer_room(out, STEP);
        stream->avail_out = STEP;
        if (!stream->next_out)
            return kf_out_of_memory(error);
        if (isal_deflate(stream) != COMP_OK)
            return kf_fail(error, "cannot compress the output");
        kf_buffer_end_at(out, stream->next_out);
    }
    if (is_last)
        start_gzip(gzip);
    return true;
}

static bool add_zstd(ZSTD_CCtx *zstd, kf_text block, bool is_last, kf_buffer *out, kf_error *error) {
    ZSTD_inBuffer input = {block.data, block.size, 0};
    for (size_t left = 1; is_last ? left > 0 : input.pos < input.size;) {
        ZSTD_outBuffer output = {kf_buffer_room(out, STEP), STEP, 0};
        if (!output.dst)
            return kf_out_of_memory(error);
        left = ZSTD_compressStream2(zstd, &output, &input, is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left))
            return kf_fail(error, "cannot compress the output: %s", ZSTD_getErrorName(left));
        out->size += output.pos;
    }
    return true;
}

bool kf_compressor_add(kf_compressor *compressor, kf_text block, bool is_last, kf_buffer *out, kf_error *error) {
    return compressor->gzip ? add_gzip(compressor->gzip, block, is_last, out, error)
                            : add_zstd(compressor->zstd, block, is_last, out, error);
}

void kf_compressor_free(kf_compressor *compressor) {
    if (compressor) {
        kf_free(compressor->gzip);
        ZSTD_freeCCtx(compressor->zstd);
    }
    kf_free(compressor);
}
