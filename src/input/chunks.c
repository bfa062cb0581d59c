#include "input/chunks.h"

#include "base/limits.h"

/* The most that fits a core's own cache, where the survey finds it just after the read. */
enum { SLICE = 256 << 10, HEADROOM = KF_HUGE_PAGE };
static_assert(HEADROOM >= KF_MAX_ROW + 4096, "the longest row fits before a chunk");

/* An open source. */
typedef struct kf_feed {
    size_t source;
    kf_file file;
    kf_stream *stream;
    size_t users;
    bool has_more, is_busy, is_broken;
    uint64_t claimed, handed_on; /* counts of chunks */
    uint64_t next_offset, progress;
    kf_buffer tail; /* the unfinished row */
    uint64_t tail_line;
} source_feed;

/* What a worker has read, before it is joined to the tail. */
typedef struct kf_stretch {
    kf_chunk *chunk;
    source_feed *feed; /* Null until it is claimed, and once it is given away */
    uint64_t offset;
    char *start;
    size_t size;
    bool is_last;
    kf_census survey;
} stretch;

/* A stream's size is not known, so each gets an equal share of the positions. */
bool kf_chunks_init(kf_chunks *chunks, size_t workers, kf_error *error) {
    chunks->lock = KF_LOCK_INIT;
    chunks->stop_source = chunks->source_count;
    chunks->feeds = KF_NEW(source_feed, workers, error);
    chunks->bases = KF_NEW(uint64_t, chunks->source_count + 1, error);
    if (!chunks->feeds || !chunks->bases)
        return false;
    chunks->feed_count = workers;
    for (size_t i = 0; i < chunks->source_count; i++) {
        const kf_source *source = &chunks->sources[i];
        uint64_t share = (UINT64_C(1) << 62) / chunks->source_count;
        chunks->bases[i + 1] = chunks->bases[i] + (source->is_plain ? source->path.info.size + 1 : share);
    }
    return true;
}

static void feed_close(const kf_chunks *chunks, source_feed *feed) {
    if (feed->stream && feed->stream != chunks->sources[feed->source].stream)
        kf_stream_free(feed->stream);
    feed->stream = nullptr;
    kf_file_close(&feed->file);
}

void kf_chunks_release(kf_chunks *chunks) {
    for (size_t i = 0; i < chunks->feed_count; i++) {
        feed_close(chunks, &chunks->feeds[i]);
        kf_buffer_release(&chunks->feeds[i].tail);
    }
    kf_free(chunks->feeds);
    kf_free(chunks->bases);
    chunks->feeds = nullptr, chunks->bases = nullptr, chunks->feed_count = 0;
}

void kf_chunks_restrict(kf_chunks *chunks, const kf_span *span) {
    chunks->span = span;
    chunks->next_source = span->source;
    chunks->stop_source = span->source + 1;
}

/* What is to be read of a source; the end holds only for a plain one. */
static kf_span span_of(const kf_chunks *chunks, size_t index) {
    const kf_source *source = &chunks->sources[index];
    return chunks->span && source->is_plain
               ? *chunks->span
               : (kf_span){.source = index, .start = source->rows_offset, .end = source->path.info.size};
}

void kf_chunks_stop(kf_chunks *chunks, size_t source) {
    kf_lock_take(&chunks->lock);
    chunks->stop_source = KF_MIN(chunks->stop_source, source);
    kf_lock_wake_all(&chunks->lock);
    kf_lock_drop(&chunks->lock);
}

uint64_t kf_chunks_bytes_read(kf_chunks *chunks) {
    kf_lock_take(&chunks->lock);
    uint64_t bytes = chunks->bytes_read;
    kf_lock_drop(&chunks->lock);
    return bytes;
}

/* The earliest feed that can be read now, or a new one. Waits if there is neither, and may then be given a
 * stretch in its place. Holds the lock. */
static source_feed *choose_feed(kf_chunks *chunks, stretch *part) {
    while (!part->feed) {
        source_feed *ready = nullptr, *idle = nullptr;
        bool more_to_come = false;
        for (source_feed *each = chunks->feeds; each < chunks->feeds + chunks->feed_count; each++) {
            bool is_wanted = each->has_more && each->source < chunks->stop_source;
            more_to_come |= is_wanted;
            if (is_wanted && !each->is_busy && (!ready || each->source < ready->source))
                ready = each;
            else if (!is_wanted && !each->users)
                idle = each;
        }
        if (ready)
            return ready;
        if (idle && chunks->next_source < chunks->stop_source) {
            const kf_source *source = &chunks->sources[chunks->next_source];
            uint64_t start = span_of(chunks, chunks->next_source).start;
            feed_close(chunks, idle);
            *idle = (source_feed){.source = chunks->next_source++,
                                  .has_more = true,
                                  .next_offset = start,
                                  .tail = idle->tail,
                                  .tail_line = source->lines_above + 1};
            idle->tail.size = 0;
            return idle;
        }
        if (!more_to_come)
            break;
        chunks->idle = part;
        kf_lock_wait(&chunks->lock);
        chunks->idle = chunks->idle == part ? nullptr : chunks->idle;
    }
    return nullptr;
}

static bool claim(kf_chunks *chunks, stretch *part) {
    kf_chunk *chunk = part->chunk;
    kf_lock_take(&chunks->lock);
    source_feed *feed = choose_feed(chunks, part);
    if (feed) {
        part->feed = feed;
        const kf_source *source = &chunks->sources[feed->source];
        kf_span span = span_of(chunks, feed->source);
        chunk->source = feed->source;
        chunk->number = feed->claimed++;
        feed->users++;
        feed->is_busy = !source->is_plain || span.is_piped || chunk->number == 0;
        part->offset = feed->next_offset;
        part->size = chunks->chunk_size;
        if (source->is_plain) {
            part->size = (size_t)KF_MIN(part->size, span.end - KF_MIN(part->offset, span.end));
            part->is_last = part->offset + part->size >= span.end;
            feed->has_more = !part->is_last;
            chunks->bytes_read += part->size + (part->offset > source->rows_offset ? 0 : part->offset);
        }
        feed->next_offset += part->size;
    }
    kf_lock_drop(&chunks->lock);
    return part->feed;
}

/* The workers swap buffers. */
static void give(stretch *part, stretch *idle) {
    kf_chunk *from = part->chunk, *to = idle->chunk;
    kf_pages empty = to->buffer;
    to->buffer = from->buffer, from->buffer = empty;
    to->source = from->source, to->number = from->number;
    *idle = *part;
    idle->chunk = to;
    part->feed = nullptr;
}

/* Lets the next worker at a feed. */
static void yield(kf_chunks *chunks, stretch *part, bool is_over) {
    source_feed *feed = part->feed;
    uint64_t progress = feed->stream ? kf_stream_progress(feed->stream) : 0;
    kf_lock_take(&chunks->lock);
    chunks->bytes_read += progress - feed->progress;
    feed->progress = progress;
    feed->is_busy = false;
    feed->has_more &= !is_over;
    if (!chunks->sources[feed->source].is_plain && !is_over && chunks->idle) {
        give(part, chunks->idle);
        chunks->idle = nullptr;
    }
    kf_lock_wake_all(&chunks->lock);
    kf_lock_drop(&chunks->lock);
}

/* The plan would not fit another file. Some file systems renumber theirs, so a new inode alone proves nothing. */
static bool open_again(const kf_path *path, kf_file *file, kf_error *error) {
    kf_file_info now;
    if (!kf_file_open(file, path->name, error))
        return false;
    if (kf_file_get_info(file, &now, error) &&
        (now.inode == path->info.inode || now.size == path->info.size ||
         kf_fail(error, "%s was replaced while it was being read", KF_SHOW_STRING(path->name))))
        return true;
    kf_file_close(file);
    return false;
}

static bool feed_open(const kf_chunks *chunks, source_feed *feed, char *scratch, kf_error *error) {
    const kf_source *source = &chunks->sources[feed->source];
    kf_file file;
    feed->stream = source->stream;
    if (chunks->span)
        feed->file = kf_file_borrow(chunks->span->file.descriptor, source->path.name);
    if (source->is_plain)
        return chunks->span || open_again(&source->path, &feed->file, error);
    if (!feed->stream && open_again(&source->path, &file, error))
        feed->stream = kf_stream_new(file, &chunks->streams, error);
    if (!feed->stream)
        return false;
    size_t got = 1;
    for (uint64_t left = source->rows_offset; left && got; left -= got)
        if (!kf_stream_read(feed->stream, scratch, (size_t)KF_MIN(left, chunks->chunk_size), &got, error))
            return false;
    return true;
}

static void add_survey(const kf_chunks *chunks, stretch *part, kf_text text) {
    kf_census survey = chunks->kernels->survey(text, chunks->sources[part->chunk->source].dialect.line_end);
    part->survey.line_ends += survey.line_ends;
    part->survey.has_quotes |= survey.has_quotes;
}

/* Rows added since planning are left out, which is right unless that tears one. */
static bool check_end(const kf_source *source, const stretch *part, kf_error *error) {
    kf_file_info now;
    if (!part->is_last || !part->size || part->start[part->size - 1] == source->dialect.line_end)
        return true;
    return kf_file_get_info(&part->feed->file, &now, error) &&
           (now.size == source->path.info.size ||
            kf_fail(error, "%s grew while it was being read", KF_SHOW_STRING(kf_source_name(source))));
}

static bool read_piped(kf_chunks *chunks, stretch *part, kf_error *error) {
    size_t got = 0;
    bool ok = kf_file_read(&part->feed->file, part->start, part->size, &got, error) &&
              (got == part->size || kf_fail(error, "%s did not arrive whole", KF_SHOW_STRING(part->feed->file.name)));
    yield(chunks, part, !ok);
    add_survey(chunks, part, (kf_text){part->start, got});
    return ok;
}

static bool survey_streamed(const kf_chunks *chunks, stretch *part, kf_error *error) {
    size_t source = part->chunk->source;
    add_survey(chunks, part, (kf_text){part->start, part->size});
    return part->offset + part->size < chunks->bases[source + 1] - chunks->bases[source] ||
           kf_fail(error, "%s is too large to be read with so many other archives",
                   KF_SHOW_STRING(kf_source_name(&chunks->sources[source])));
}

static bool read_stretch(kf_chunks *chunks, stretch *part, kf_error *error) {
    if (part->start) /* it was given */
        return survey_streamed(chunks, part, error);
    const kf_chunk *chunk = part->chunk;
    const kf_source *source = &chunks->sources[chunk->source];
    source_feed *feed = part->feed;
    part->start = chunk->buffer.data + HEADROOM;
    bool ok = chunk->number > 0 || feed_open(chunks, feed, part->start, error);
    if (!source->is_plain) {
        ok = ok && kf_stream_read(feed->stream, part->start, chunks->chunk_size, &part->size, error);
        part->is_last = part->size < chunks->chunk_size;
        yield(chunks, part, !ok || part->is_last);
        return ok && (!part->feed || survey_streamed(chunks, part, error));
    }
    if (span_of(chunks, chunk->source).is_piped)
        return read_piped(chunks, part, error);
    if (chunk->number == 0)
        yield(chunks, part, !ok);
    for (size_t done = 0; ok && done < part->size; done += SLICE) {
        kf_text slice = {part->start + done, KF_MIN(SLICE, part->size - done)};
        ok = kf_file_read_at(&feed->file, part->offset + done, part->start + done, slice.size, error);
        add_survey(chunks, part, slice);
    }
    if (ok && chunk->spares_cache && part->size)
        kf_file_uncache(&feed->file, part->offset, part->size);
    return ok && check_end(source, part, error);
}

/* The end of the last whole row, if `start` is the start of one. */
static const char *rows_end(const kf_chunks *chunks, const stretch *part, const char *start, const char *end) {
    kf_dialect dialect = chunks->sources[part->feed->source].dialect;
    if (part->survey.has_quotes)
        return start + chunks->kernels->whole_rows(kf_text_between(start, end), dialect);
    const char *last = memrchr(start, dialect.line_end, (size_t)(end - start));
    return last ? last + 1 : start;
}

static void refuse_row(const kf_source *source, kf_text row, uint64_t line, bool is_split, kf_error *fault) {
    bool has_line_end = memchr(row.data, source->dialect.line_end, KF_MIN(row.size, KF_MAX_ROW));
    if (is_split && row.size <= KF_MAX_ROW)
        kf_fail(fault, KF_SPLIT_IN_QUOTES);
    else
        (void)kf_refuse_endless_row(source->dialect.delimiter && has_line_end, fault);
    kf_locate(fault, kf_source_name(source), line);
}

/* It is this stretch's turn. `guess` is where its rows end if one starts at `second`, which is nearly always so. */
static bool join(const kf_chunks *chunks, kf_chunk *chunk, stretch *part, const char *second, const char *guess,
                 kf_error *error) {
    const kf_source *source = &chunks->sources[chunk->source];
    source_feed *feed = part->feed;
    char *start = part->start - feed->tail.size, *end = part->start + part->size;
    memcpy(start, kf_buffer_text(&feed->tail).data, feed->tail.size);
    add_survey(chunks, part, kf_text_between(start, part->start));
    const char *cut =
        second && rows_end(chunks, part, start, second) == second ? guess : rows_end(chunks, part, start, end);
    if (part->is_last && cut < end) {
        *end++ = source->dialect.line_end;
        part->survey.line_ends++;
        cut = rows_end(chunks, part, cut, end);
    }
    /* Stops at a row that is too long, by stepping through the chunk a limit at a time. */
    for (const char *row = start, *next; cut - row > KF_MAX_ROW; row = next)
        if ((next = rows_end(chunks, part, row, row + KF_MAX_ROW + 1)) == row)
            cut = row;

    kf_text tail = kf_text_between(cut, end);
    chunk->text = kf_text_between(start, cut);
    chunk->has_quotes = part->survey.has_quotes;
    chunk->position = chunks->bases[chunk->source] + part->offset - feed->tail.size;
    kf_span span = span_of(chunks, chunk->source);
    bool counts_bytes = span.start > source->rows_offset;
    chunk->line = counts_bytes ? KF_AT_BYTE + part->offset - feed->tail.size : feed->tail_line;
    chunk->lines = part->survey.line_ends - chunks->kernels->survey(tail, source->dialect.line_end).line_ends;
    feed->tail_line += chunk->lines;
    feed->tail.size = 0;
    if (tail.size > (part->is_last ? 0 : KF_MAX_ROW))
        refuse_row(source, tail, counts_bytes ? chunk->line + chunk->text.size : feed->tail_line,
                   span.end < source->path.info.size, &chunk->fault);
    else
        kf_buffer_add_text(&feed->tail, tail);
    return kf_buffer_check(&feed->tail, error);
}

/* False if an earlier chunk failed. */
static bool await_turn(kf_chunks *chunks, const source_feed *feed, uint64_t number) {
    kf_lock_take(&chunks->lock);
    while (feed->handed_on != number)
        kf_lock_wait(&chunks->lock);
    bool is_broken = feed->is_broken;
    kf_lock_drop(&chunks->lock);
    return !is_broken;
}

static void hand_on(kf_chunks *chunks, source_feed *feed, bool ok) {
    kf_lock_take(&chunks->lock);
    feed->handed_on++;
    feed->users--;
    feed->is_broken |= !ok;
    feed->has_more &= ok;
    kf_lock_wake_all(&chunks->lock);
    kf_lock_drop(&chunks->lock);
}

/* A kernel's idle lanes read at offsets left from earlier chunks, hence the same room after the text. */
static bool make_buffer(const kf_chunks *chunks, kf_chunk *chunk, kf_error *error) {
    if (!kf_pages_init(&chunk->buffer, 2 * (size_t)HEADROOM + chunks->chunk_size, error))
        return false;
    kf_pages_prefer_huge(&(kf_pages){chunk->buffer.data + HEADROOM, chunks->chunk_size});
    return true;
}

bool kf_chunks_next(kf_chunks *chunks, kf_chunk *chunk, kf_error *error) {
    if (chunk->fault.status) {
        *error = chunk->fault;
        return false;
    }
    if (!chunk->buffer.data && !make_buffer(chunks, chunk, error))
        return false;
    for (stretch part = {chunk}; claim(chunks, &part); part = (stretch){chunk}) {
        bool ok = read_stretch(chunks, &part, error);
        if (!part.feed)
            continue;
        const char *second =
            ok ? memchr(part.start, chunks->sources[chunk->source].dialect.line_end, part.size) : nullptr;
        const char *guess = second ? rows_end(chunks, &part, ++second, part.start + part.size) : nullptr;
        bool is_wanted = await_turn(chunks, part.feed, chunk->number);
        ok = ok && (!is_wanted || join(chunks, chunk, &part, second, guess, error));
        hand_on(chunks, part.feed, ok && is_wanted && !chunk->fault.status);
        if (!ok || is_wanted)
            return ok;
    }
    return false;
}
