/* Three layers, each reading from the one before: the file's bytes, decompressed, converted. A spool can replay the
 * result. */
#include "input/stream.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/spool.h"
#include "input/codec.h"

#include <errno.h>
#include <iconv.h>

enum { FIRST_READ = 4 << 10, LATER_READ = 128 << 10, LARGEST_STEP = 1 << 30, REMEMBERED_IN_MEMORY = 1280 << 10 };

/* Bytes that one layer has produced and the next has not yet taken. */
typedef struct {
    kf_buffer buffer;
    size_t taken;
    bool is_last;
} backlog;

struct kf_stream {
    kf_file file;
    const char *name;
    kf_stream_options options;
    uint64_t progress;
    backlog raw;

    const kf_codec *codec;
    void *decoder;
    size_t decoder_memory;
    bool in_member, has_padding;

    bool converts;
    iconv_t converter;
    backlog foreign, converted;
    uint64_t lines_converted;

    kf_spool memory;
    uint64_t replayed;
    bool remembers;
};

typedef bool reader(kf_stream *stream, char *out, size_t size, size_t *got, kf_error *error);

static size_t waiting(const backlog *bytes) {
    return bytes->buffer.size - bytes->taken;
}

static size_t take(backlog *bytes, char *out, size_t size) {
    size = KF_MIN(size, waiting(bytes));
    if (size)
        memcpy(out, bytes->buffer.data + bytes->taken, size);
    bytes->taken += size;
    return size;
}

static bool refill(kf_stream *stream, backlog *bytes, reader *read, size_t size, kf_error *error) {
    size_t left = waiting(bytes), got = 0;
    if (left)
        memmove(bytes->buffer.data, bytes->buffer.data + bytes->taken, left);
    bytes->buffer.size = left, bytes->taken = 0;
    char *room = kf_buffer_room(&bytes->buffer, size);
    if (!(room ? read(stream, room, size, &got, error) : kf_out_of_memory(error)))
        return false;
    bytes->buffer.size += got;
    bytes->is_last = got < size;
    return true;
}

static bool read_file(kf_stream *stream, char *out, size_t size, size_t *got, kf_error *error) {
    *got = 0;
    if (!stream->raw.is_last && !kf_file_read(&stream->file, out, size, got, error))
        return false;
    stream->progress += *got;
    if (*got < size) {
        stream->raw.is_last = true;
        kf_file_close(&stream->file);
    }
    return true;
}

static bool check_codec(const kf_stream *stream, kf_codec_result result, kf_error *error) {
    if (result == KF_CODEC_NO_MEMORY)
        return kf_out_of_memory(error);
    if (result == KF_CODEC_DAMAGED)
        return kf_fail(error, "the %s data is damaged", stream->codec->name) || kf_locate(error, stream->name, 0);
    if (result == KF_CODEC_TOO_LARGE)
        return kf_fail(error, "its %s decoder needs more than the %zu MiB that can be spared", stream->codec->name,
                       stream->options.decoder_memory / KF_MIB) ||
               kf_hint(error, "raise --memory, or decompress the file into a pipe") ||
               kf_locate(error, stream->name, 0);
    return true;
}

/* Leaves `in_member` false if only padding is waiting. */
static bool begin_member(kf_stream *stream, kf_error *error) {
    backlog *raw = &stream->raw;
    for (; waiting(raw) && !raw->buffer.data[raw->taken]; raw->taken++)
        stream->has_padding = true;
    if (!waiting(raw))
        return true;
    if (stream->has_padding && !stream->codec->pads_members)
        return check_codec(stream, KF_CODEC_DAMAGED, error);
    stream->in_member = true;
    return check_codec(stream, stream->codec->begin(stream->decoder, stream->options.decoder_memory), error);
}

static bool decode_some(kf_stream *stream, char *out, size_t size, size_t *got, kf_error *error) {
    backlog *raw = &stream->raw;
    char *in = raw->buffer.data + raw->taken;
    kf_flow flow = {in, in + waiting(raw), out, out + KF_MIN(size, LARGEST_STEP)};
    size_t memory = 0;
    kf_codec_result result = stream->codec->step(stream->decoder, &flow, &memory);
    stream->decoder_memory = KF_MAX(stream->decoder_memory, memory);
    stream->in_member = result != KF_CODEC_MEMBER_END;
    raw->taken += (size_t)(flow.in - in);
    *got += (size_t)(flow.out - out);
    if (result == KF_CODEC_MORE && flow.in == in && flow.out == out && raw->is_last && !waiting(raw))
        return kf_fail(error, "the %s data is cut short", stream->codec->name) ||
               kf_hint(error, "the file is truncated: download or copy it again") || kf_locate(error, stream->name, 0);
    return check_codec(stream, result, error);
}

static bool read_decoded(kf_stream *stream, char *out, size_t size, size_t *got, kf_error *error) {
    backlog *raw = &stream->raw;
    if (!stream->codec) {
        size_t early = take(raw, out, size);
        bool ok = read_file(stream, out + early, size - early, got, error);
        *got += early;
        return ok;
    }
    bool ok = true;
    for (*got = 0; ok && *got < size;) {
        if (!waiting(raw) && !raw->is_last)
            ok = refill(stream, raw, read_file, LATER_READ, error);
        else if (stream->in_member)
            ok = decode_some(stream, out + *got, size - *got, got, error);
        else if (waiting(raw))
            ok = begin_member(stream, error);
        else
            break;
    }
    return ok;
}

static bool convert_some(kf_stream *stream, kf_error *error) {
    backlog *foreign = &stream->foreign, *converted = &stream->converted;
    size_t step = stream->lines_converted ? LATER_READ : FIRST_READ;
    if (!foreign->is_last && waiting(foreign) < step && !refill(stream, foreign, read_decoded, step, error))
        return false;
    converted->buffer.size = converted->taken = 0;
    size_t in_left = waiting(foreign), out_left = 2 * step;
    char *in = foreign->buffer.data + foreign->taken, *out = kf_buffer_room(&converted->buffer, out_left);
    if (!out)
        return kf_out_of_memory(error);
    /* Without input, iconv gives up a letter that it held back in case an accent followed. */
    converted->is_last = !in_left;
    int problem =
        iconv(stream->converter, in_left ? &in : nullptr, &in_left, &out, &out_left) == (size_t)-1 ? errno : 0;
    foreign->taken = foreign->buffer.size - in_left;
    kf_buffer_end_at(&converted->buffer, out);
    stream->lines_converted += kf_count_bytes(kf_buffer_text(&converted->buffer), '\n');
    if (problem == EILSEQ || (problem == EINVAL && foreign->is_last))
        return kf_fail(error, "the text is not valid %s", KF_SHOW_STRING(stream->options.encoding)) ||
               kf_hint(error, "check --encoding") || kf_locate(error, stream->name, stream->lines_converted + 1);
    return true;
}

static bool read_converted(kf_stream *stream, char *out, size_t size, size_t *got, kf_error *error) {
    if (!stream->converts)
        return read_decoded(stream, out, size, got, error);
    for (*got = 0;;) {
        *got += take(&stream->converted, out + *got, size - *got);
        if (*got == size || stream->converted.is_last)
            return true;
        if (!convert_some(stream, error))
            return false;
    }
}

bool kf_stream_read(kf_stream *stream, void *out, size_t size, size_t *got, kf_error *error) {
    size_t old = (size_t)KF_MIN(size, kf_spool_size(&stream->memory) - stream->replayed), fresh = 0;
    char *rest = (char *)out + old;
    *got = 0;
    if ((old && !kf_spool_read(&stream->memory, stream->replayed, out, old, error)) ||
        !read_converted(stream, rest, size - old, &fresh, error) ||
        (stream->remembers && !kf_spool_add(&stream->memory, rest, fresh, error)))
        return false;
    *got = old + fresh;
    stream->replayed += stream->remembers ? *got : old;
    if (!stream->remembers && old && stream->replayed == kf_spool_size(&stream->memory)) {
        kf_spool_release(&stream->memory);
        stream->replayed = 0;
    }
    return true;
}

static bool open_converter(kf_stream *stream, kf_error *error) {
    const char *encoding = stream->options.encoding;
    if (!encoding)
        return true;
    /* An empty name would mean the locale's, and a slash would bring in options that drop bytes. */
    errno = EINVAL;
    if (*encoding && !strchr(encoding, '/')) {
        stream->converter = iconv_open("UTF-8", encoding);
        stream->converts = (intptr_t)stream->converter != -1;
    }
    if (stream->converts || errno != EINVAL)
        return stream->converts || kf_fail_system(error, "convert from", encoding);
    return kf_wrong_call(error, "--encoding: '%s' is not a known encoding", KF_SHOW_STRING(encoding)) ||
           kf_hint(error, "common ones are latin1, windows-1252, utf-16 and gbk; `iconv -l` lists them all");
}

static bool open_decoder(kf_stream *stream, kf_error *error) {
    if (!refill(stream, &stream->raw, read_file, FIRST_READ, error))
        return false;
    kf_text start = kf_buffer_text(&stream->raw.buffer);
    if (start.size >= 4 && memcmp(start.data, "PK\3\4", 4) == 0)
        return kf_fail(error, "this is a zip archive or an Excel workbook, not text") ||
               kf_hint(error, "pipe it in with `unzip -p ARCHIVE MEMBER | keyfold ... -`, or save the sheet as CSV") ||
               kf_locate(error, stream->name, 0);
    stream->codec = kf_codec_find(start);
    if (stream->codec)
        stream->decoder = kf_allocate(1, stream->codec->state_size, error);
    return !stream->codec || stream->decoder;
}

kf_stream *kf_stream_new(kf_file file, const kf_stream_options *options, kf_error *error) {
    kf_stream *stream = KF_NEW(kf_stream, 1, error);
    if (!stream) {
        kf_file_close(&file);
        return nullptr;
    }
    stream->file = file;
    stream->name = file.name;
    stream->options = *options;
    stream->memory = (kf_spool){.limit = REMEMBERED_IN_MEMORY, .temp_dir = options->temp_dir};
    if (open_converter(stream, error) && open_decoder(stream, error))
        return stream;
    kf_stream_free(stream);
    return nullptr;
}

void kf_stream_free(kf_stream *stream) {
    if (!stream)
        return;
    if (stream->decoder)
        stream->codec->release(stream->decoder);
    if (stream->converts)
        (void)iconv_close(stream->converter);
    kf_free(stream->decoder);
    kf_buffer_release(&stream->raw.buffer);
    kf_buffer_release(&stream->foreign.buffer);
    kf_buffer_release(&stream->converted.buffer);
    kf_spool_release(&stream->memory);
    kf_file_close(&stream->file);
    kf_free(stream);
}

void kf_stream_remember(kf_stream *stream) {
    stream->remembers = true;
}

void kf_stream_rewind(kf_stream *stream, bool keep_remembering) {
    stream->replayed = 0;
    stream->remembers = keep_remembering;
}

const char *kf_stream_compression(const kf_stream *stream) {
    return stream->codec ? stream->codec->name : nullptr;
}

size_t kf_stream_memory(const kf_stream *stream) {
    return (stream->codec ? stream->decoder_memory + LATER_READ : 0) + (stream->converts ? (size_t)4 * LATER_READ : 0);
}

uint64_t kf_stream_progress(const kf_stream *stream) {
    return stream->progress;
}
