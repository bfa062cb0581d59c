/* The map role reads one range of one file, and sends its sorted records on in blocks, each of a single part. */
#include "cluster/steps.h"

#include "base/limits.h"
#include "base/path.h"

#include <inttypes.h>
#include <stdio.h>

enum { BLOCK_SIZE = 1 << 20 };

/* Moves an offset on to where a row starts. The driver has done so for a file that it reads. */
static bool align(const kf_source *source, const kf_file *file, uint64_t *offset, kf_error *error) {
    char bytes[4096];
    uint64_t file_size = source->path.info.size;
    const char *line_end = nullptr;
    while (!line_end && *offset > source->rows_offset && *offset < file_size) {
        size_t size = (size_t)KF_MIN(sizeof bytes, file_size - *offset);
        if (!kf_file_read_at(file, *offset - 1, bytes, size, error))
            return false;
        line_end = memchr(bytes, source->dialect.line_end, size);
        *offset += line_end ? (size_t)(line_end - bytes) : size;
    }
    return true;
}

static bool open_shared(kf_step *step, const kf_source *source, kf_span *span, kf_error *error) {
    const char *path = source->path.name;
    if (*path != '/')
        path = kf_path_join(step->cluster->origin, path, &step->arena, error);
    if (!path)
        return false;
    if (!kf_file_open(&span->file, path, error))
        return kf_hint(error, "every node must see it at that path; otherwise put it in HDFS, and name it hdfs://...");
    return !source->is_plain ||
           (align(source, &span->file, &span->start, error) && align(source, &span->file, &span->end, error));
}

static bool open_span(kf_step *step, kf_execution *execution, kf_span *span, kf_error *error) {
    kf_frame range;
    if (!kf_frame_expect(&step->in, KF_FRAME_RANGE, &step->frame, &range, error))
        return false;
    if (range.number >= execution->plan.source_count)
        return kf_frame_refuse(error);
    kf_source *source = &execution->plan.sources[range.number];
    *span = (kf_span){.source = range.number, .file = step->in, .is_piped = kf_is_url(source->path.name)};
    span->start = kf_frame_take_number(&range.bytes);
    span->end = kf_frame_take_number(&range.bytes);
    if (!span->is_piped && !open_shared(step, source, span, error))
        return false;
    if (!source->is_plain)
        source->stream = kf_stream_new(kf_file_borrow(span->file.descriptor, source->path.name),
                                       &execution->engine.chunks.streams, error);
    return source->is_plain || source->stream;
}

/* A split that ends inside a quoted field fails, and the first row of the next one probably does. */
static bool explain_split(const kf_step *step, const kf_span *span, kf_error *error) {
    char first_row[48];
    (void)snprintf(first_row, sizeof first_row, ": byte %" PRIu64 ": ", span->start);
    if (strstr(error->message, first_row) || strstr(error->message, KF_SPLIT_IN_QUOTES))
        kf_error_hint(error,
                      "a file with line breaks inside quotes must be read by one task: --engine-set "
                      "%smapreduce.input.fileinputformat.split.minsize=%" PRId64,
                      strcmp(step->cluster->engine, "spark") == 0 ? "spark.hadoop." : "", INT64_MAX);
    return false;
}

/* The engine has counted every file and all their titles, which are for each file's first range to count. */
static void correct_counters(const kf_plan *plan, const kf_span *span, kf_counters *counters) {
    for (size_t i = 0; i < plan->source_count; i++)
        if (i != span->source || span->start > plan->sources[i].rows_offset) {
            counters->files--;
            counters->lines -= plan->sources[i].lines_above;
            counters->not_rows -= plan->sources[i].lines_above;
        }
}

/* Text that is cut short at the end of a row would otherwise pass for the whole. */
static bool check_whole(const kf_source *source, const kf_span *span, kf_error *error) {
    return source->is_plain || !span->is_piped || kf_stream_progress(source->stream) == span->end ||
           kf_fail(error, "%s did not arrive whole", KF_SHOW_STRING(source->path.name));
}

static bool send_block(const kf_step *step, kf_merger *merger, kf_buffer *block, kf_error *error) {
    uint32_t part = (uint32_t)merger->part;
    block->size = 0;
    while (merger->has_record && block->size < BLOCK_SIZE) {
        kf_pair pair = kf_merger_pair(merger);
        size_t size = (size_t)pair.key_size + pair.value_size;
        char *record = kf_buffer_room(block, KF_LONG_HEADER + size);
        if (!record)
            return kf_out_of_memory(error);
        record = kf_put_record_header(record, pair.key_size, pair.value_size);
        kf_buffer_end_at(block, kf_copy_short(record, pair.key, size));
        if (!kf_merger_advance(merger, error))
            return false;
    }
    return kf_frame_write(&step->out, (kf_frame){KF_FRAME_BLOCK, part, kf_buffer_text(block)}, error);
}

/* A reducer is what runs the job's combiner. */
static bool send_records(kf_step *step, const kf_engine *engine, kf_error *error) {
    kf_buffer runs = {};
    kf_merger merger = {};
    void *reducer = nullptr;
    kf_space space = kf_space_share(engine->share, 1, 4);
    bool ok = kf_engine_list_runs(engine, &runs, error);
    if (ok && runs.size)
        ok = kf_reducer_new(engine->job, space, &reducer, error) &&
             kf_merger_init(&merger, &engine->job->order, reducer, (const kf_sorted_run *)runs.data,
                            runs.size / sizeof(kf_sorted_run), space.memory, error) &&
             kf_merger_open(&merger, (kf_text){}, (kf_text){}, error);
    while (ok && runs.size && (merger.has_record || kf_merger_resume(&merger)))
        ok = send_block(step, &merger, &step->frame, error);
    kf_merger_release(&merger);
    kf_reducer_free(engine->job, reducer);
    kf_buffer_release(&runs);
    return ok;
}

/* Streaming throws away the output of a reduce that had no input, and a reduce learns its part from its input. */
static bool greet_parts(const kf_step *step, size_t parts, kf_error *error) {
    bool ok = true;
    for (uint32_t part = 1; ok && part < parts; part++)
        ok = kf_frame_write(&step->out, (kf_frame){KF_FRAME_SUMMARY, part, {"", 0}}, error);
    return ok;
}

bool kf_step_map(kf_step *step, kf_execution *execution, kf_error *error) {
    kf_engine *engine = &execution->engine;
    kf_span span = {};
    bool ok = open_span(step, execution, &span, error);
    if (ok) {
        kf_chunks_restrict(&engine->chunks, &span);
        ok = (kf_engine_map(engine, error) || explain_split(step, &span, error)) &&
             check_whole(&execution->plan.sources[span.source], &span, error);
        correct_counters(&execution->plan, &span, engine->counters);
    }
    kf_file_close(&span.file);
    bool is_first = span.source == 0 && engine->counters->files;
    return ok && send_records(step, engine, error) && (!is_first || greet_parts(step, engine->job->order.parts, error));
}
