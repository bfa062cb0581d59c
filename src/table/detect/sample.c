#include "table/detect/sample.h"

#include "base/limits.h"

#include <unistd.h>

enum { FIRST_SIZE = 16 << 10, SKIP_SIZE = 256 << 10 };

static bool is_standard_input(const kf_source *source) {
    return strcmp(source->path.name, "-") == 0;
}

static kf_stream *open_stream(kf_source *source, const kf_access *access, kf_error *error) {
    const kf_path *path = &source->path;
    const kf_opener *opener = access->opener;
    bool is_borrowed = !opener && is_standard_input(source);
    kf_file file = kf_file_borrow(STDIN_FILENO, kf_source_name(source));
    if (opener ? !opener->open(opener->context, path, &file, error)
               : !is_borrowed && !kf_file_open(&file, path->name, error))
        return nullptr;
    kf_stream *stream = kf_stream_new(file, &access->options, error);
    if (!stream)
        return nullptr;
    bool is_regular = path->info.kind == KF_REGULAR && !is_borrowed;
    /* A file under /proc holds text although its size is 0. */
    source->is_plain = is_regular && path->info.size && !kf_stream_compression(stream) && !access->options.encoding;
    if (!is_regular && !opener) {
        kf_stream_remember(stream);
        source->stream = stream;
    }
    return stream;
}

bool kf_sample_open(kf_sample *sample, kf_source *source, const kf_access *access, kf_error *error) {
    sample->bytes.size = 0;
    *sample = (kf_sample){.source = source, .bytes = sample->bytes};
    sample->stream = source->stream ? source->stream : open_stream(source, access, error);
    return sample->stream != nullptr;
}

bool kf_sample_fill(kf_sample *sample, size_t size, kf_error *error) {
    if (sample->is_complete || size <= sample->bytes.size)
        return true;
    size_t wanted = size - sample->bytes.size, got = 0;
    char *room = kf_buffer_room(&sample->bytes, wanted);
    if (!(room ? kf_stream_read(sample->stream, room, wanted, &got, error) : kf_out_of_memory(error)))
        return false;
    sample->bytes.size += got;
    sample->is_complete = got < wanted;
    return true;
}

void kf_sample_drop(kf_sample *sample, size_t size, uint64_t lines) {
    sample->bytes.size -= size;
    memmove(sample->bytes.data, sample->bytes.data + size, sample->bytes.size);
    sample->offset += size;
    sample->lines_above += lines;
}

static bool has_at(kf_text text, size_t offset, const char *bytes, size_t size) {
    return text.size >= offset + size && memcmp(text.data + offset, bytes, size) == 0;
}

static bool check_is_text(kf_text text, kf_error *error) {
    enum { TAR_MAGIC_AT = 257, JUDGED = 64 };
    kf_text start = {text.data, KF_MIN(text.size, JUDGED)};
    uint64_t nuls = kf_count_bytes(start, '\0');
    if (has_at(text, TAR_MAGIC_AT - 1, "\0ustar", 6))
        return kf_fail(error, "this is a tar archive, not text") ||
               kf_hint(error, "unpack it, and name the folder that it gives");
    if (has_at(text, 0, "PAR1\x15", 5) || has_at(text, 0, "\xd0\xcf\x11\xe0", 4))
        return kf_fail(error, "this is a Parquet file or an Excel workbook, not text") ||
               kf_hint(error, "export it as CSV");
    if (has_at(text, 0, "\xff\xfe", 2) || has_at(text, 0, "\xfe\xff", 2) || (nuls > 1 && nuls * 3 > start.size))
        return kf_fail(error, "this is not UTF-8 text") ||
               kf_hint(error, "if it is UTF-16, as Windows saves \"Unicode text\", add --encoding utf-16");
    return true;
}

static bool is_lone_return(const char *at, const char *end) {
    return *at == '\r' && (at + 1 == end || (at[1] != '\r' && at[1] != '\n'));
}

/* Either may stand inside a quoted field, so those outside quotes decide. The delimiter is not known yet, but a quote
 * that follows a letter or digit opens nothing. */
static char find_line_end(kf_text text) {
    const char *end = text.data + text.size, *at = text.data;
    while ((at = memchr(at, '\r', (size_t)(end - at))) && !is_lone_return(at, end))
        at++;
    if (!at)
        return '\n';
    size_t returns = 0, feeds = 0;
    bool is_quoted = false;
    for (at = text.data; at < end; at++) {
        if (*at == '"')
            is_quoted = !is_quoted && (at == text.data || (!kf_is_digit(at[-1]) && !kf_is_letter(at[-1])));
        returns += !is_quoted && is_lone_return(at, end);
        feeds += !is_quoted && *at == '\n';
    }
    return returns > feeds || !memchr(text.data, '\n', text.size) ? '\r' : '\n';
}

static bool fill_a_line(kf_sample *sample, kf_error *error) {
    for (size_t size = FIRST_SIZE; kf_sample_fill(sample, size, error); size *= 4) {
        kf_text text = kf_buffer_text(&sample->bytes);
        if (sample->is_complete || size > KF_MAX_ROW || memchr(text.data, '\n', size) ||
            memchr(text.data, '\r', size - 2))
            return true;
    }
    return false;
}

static bool skip_lines(kf_sample *sample, uint64_t count, kf_error *error) {
    while (sample->lines_above < count && (sample->bytes.size || !sample->is_complete)) {
        size_t size = 0;
        uint64_t lines = 0;
        while (size < sample->bytes.size && sample->lines_above + lines < count)
            lines += sample->bytes.data[size++] == sample->source->dialect.line_end;
        /* A last line counts without its end. */
        lines += sample->is_complete && sample->bytes.data[size - 1] != sample->source->dialect.line_end;
        kf_sample_drop(sample, size, lines);
        if (sample->lines_above < count && !kf_sample_fill(sample, SKIP_SIZE, error))
            return false;
    }
    return true;
}

bool kf_sample_start(kf_sample *sample, size_t skip, kf_error *error) {
    if (!fill_a_line(sample, error))
        return false;
    kf_text text = kf_buffer_text(&sample->bytes);
    if (!check_is_text(text, error))
        return kf_locate(error, kf_source_name(sample->source), 0);
    sample->source->dialect.line_end = find_line_end(text);
    if (has_at(text, 0, "\xef\xbb\xbf", 3))
        kf_sample_drop(sample, 3, 0);
    return skip_lines(sample, skip, error);
}

void kf_sample_close(kf_sample *sample) {
    if (!sample->stream)
        return;
    sample->source->decoder_memory = KF_MAX(sample->source->decoder_memory, kf_stream_memory(sample->stream));
    if (sample->source->stream)
        kf_stream_rewind(sample->stream, true);
    else
        kf_stream_free(sample->stream);
    sample->stream = nullptr;
}

void kf_sample_release(kf_sample *sample) {
    kf_sample_close(sample);
    kf_buffer_release(&sample->bytes);
}
