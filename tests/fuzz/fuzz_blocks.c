/* Bytes that keyfold wrote and reads back: spilled runs, spools, a cluster's frames and its plan. Unharmed, they give
 * what went in. Damaged, they give that or an error.
 *
 * The first four bytes pick the format, a size, and the place and bits of the damage. The rest is the content. */
#include "../unit/invoke.h"
#include "base/spool.h"
#include "cluster/frame.h"
#include "cluster/shipping.h"
#include "engine/sorter.h"
#include "require.h"

enum { HEAD = 4, MOST_RECORDS = 2048, LONG_VALUE = 300 };

typedef struct {
    uint8_t size, place, bits;
    kf_text content;
} sample;

/* No bits is no damage, and all bits is a cut. */
static bool damage(const kf_file *file, const sample *in) {
    kf_file_info info;
    kf_error error;
    if (!in->bits || !file->owned || !kf_file_get_info(file, &info, &error) || !info.size)
        return false;
    off_t at = (off_t)((info.size * in->place / 256 + in->size) % info.size);
    uint8_t byte;
    require(pread(file->descriptor, &byte, 1, at) == 1);
    byte ^= in->bits;
    require(in->bits == UINT8_MAX ? ftruncate(file->descriptor, at) == 0 : pwrite(file->descriptor, &byte, 1, at) == 1);
    return true;
}

static int compare_lines(const void *a, const void *b) {
    const kf_text *left = a, *right = b;
    return memcmp(left->data, right->data, KF_MIN(left->size, right->size));
}

static size_t value_size(kf_text key) {
    return key.data[0] == 'L' ? LONG_VALUE : (uint8_t)key.data[0] % 8;
}

/* Each line is a key. With its line end, none is the start of another. */
static size_t add_lines(kf_sorter *sorter, kf_text rest, kf_text *keys) {
    size_t count = 0;
    kf_error error;
    for (kf_text key; count < MOST_RECORDS && kf_text_split(&rest, '\n', &key) && rest.data;) {
        key.size++;
        keys[count++] = key;
        uint8_t *value = kf_sorter_begin(sorter, key.size + value_size(key), &error);
        require(value);
        value = mempcpy(value, key.data, key.size);
        memset(value, key.data[0], value_size(key));
        require(kf_sorter_end(sorter, value, value + value_size(key), &error));
    }
    return count;
}

static void check_runs(const sample *in) {
    static kf_text keys[MOST_RECORDS];
    const kf_order by_bytes = {.parts = 1};
    kf_sorter sorter;
    kf_merger merger;
    kf_error error;
    kf_sorter_init(&sorter, &by_bytes, (kf_space){.memory = 8 << 20, .stress = 16 + in->size});
    size_t count = add_lines(&sorter, in->content, keys), seen = 0;
    qsort(keys, count, sizeof *keys, compare_lines);
    bool is_damaged = damage(&sorter.spill, in), ok = kf_sorter_read(&sorter, &merger, &error);
    for (; ok && merger.has_record; ok = kf_merger_advance(&merger, &error)) {
        require(seen < count && kf_text_equal(merger.key, keys[seen++]));
        require(merger.value.size == value_size(merger.key));
        for (size_t i = 0; i < merger.value.size; i++)
            require(merger.value.data[i] == merger.key.data[0]);
    }
    require(ok ? seen == count : is_damaged);
    kf_merger_release(&merger);
    kf_sorter_release(&sorter);
}

static void check_spool(const sample *in) {
    kf_spool spool = {.limit = 1 + in->size};
    kf_error error;
    kf_text all = in->content;
    for (size_t at = 0, step; at < all.size; at += step) {
        step = KF_MIN(all.size - at, 1U + (uint8_t)all.data[at]);
        require(kf_spool_add(&spool, all.data + at, step, &error));
    }
    require(kf_spool_size(&spool) == all.size);
    bool is_damaged = damage(&spool.file, in);
    char piece[UINT8_MAX + 1];
    for (size_t at = 0, step; at < all.size; at += step) {
        step = KF_MIN(all.size - at, 1U + (uint8_t)~all.data[at]);
        require(kf_spool_read(&spool, at, piece, step, &error) ? memcmp(piece, all.data + at, step) == 0 : is_damaged);
    }
    kf_spool_release(&spool);
}

static void check_sealed_frame(const sample *in) {
    memory_file wire;
    kf_buffer buffer = {};
    kf_error error;
    kf_frame sent = {KF_FRAME_BLOCK, in->size, in->content}, got;
    require(memory_file_init(&wire, (kf_text){}) && kf_frame_write(&wire.file, sent, &error));
    bool is_damaged = damage(&wire.file, in);
    require(lseek(wire.file.descriptor, 0, SEEK_SET) == 0);
    require(kf_frame_expect(&wire.file, KF_FRAME_BLOCK, &buffer, &got, &error)
                ? got.number == sent.number && kf_text_equal(got.bytes, sent.bytes)
                : is_damaged);
    kf_buffer_release(&buffer);
    kf_file_close(&wire.file);
}

static void check_any_frames(const sample *in) {
    memory_file wire;
    kf_buffer buffer = {};
    kf_error error;
    require(memory_file_init(&wire, in->content));
    for (kf_frame got; kf_frame_read(&wire.file, &buffer, &got, &error) && got.kind != KF_FRAME_END;) {
        require(got.bytes.size < in->content.size && got.bytes.data[got.bytes.size] == '\0');
        (void)kf_frame_take_number(&got.bytes);
        kf_failure_read(got.bytes, &error);
        require(error.status == KF_FAILED || error.status == KF_WRONG_CALL);
    }
    kf_buffer_release(&buffer);
    kf_file_close(&wire.file);
}

static void check_same_plan(const kf_plan *sent, const kf_plan *got) {
    require(got->field_count == sent->field_count && got->source_count == 1 && got->time == sent->time);
    require(kf_text_equal(got->layouts[0]->header, sent->layouts[0]->header));
    for (size_t i = 0; i < got->field_count; i++) {
        require(got->fields[i].name != sent->fields[i].name && strcmp(got->fields[i].name, sent->fields[i].name) == 0);
        require(!got->layouts[0]->columns ||
                got->layouts[0]->places[i].columns[0] == sent->layouts[0]->places[i].columns[0]);
    }
}

/* The content is a file to plan for. */
static void check_plan(const sample *in) {
    memory_file input, wire;
    require(memory_file_init(&input, in->content));
    const char *path = input.path;
    const kf_settings settings = {.input.paths = {&path, 1}};
    const kf_request request = {
        .key = KF_IF_PRESENT, .time = KF_IF_PRESENT, .value = KF_IF_PRESENT, .whole_rows = in->size & 1};
    kf_plan sent = {}, got = {};
    kf_buffer bytes = {};
    kf_error error = {};
    if (kf_plan_init(&sent, &request, &settings, 1, 32 << 20, &error)) {
        require(kf_plan_pack(&sent, &bytes, &error) && memory_file_init(&wire, kf_buffer_text(&bytes)));
        bool is_damaged = damage(&wire.file, in);
        bytes.size = 0;
        require(memory_file_take(&wire, &bytes));
        require(kf_plan_unpack(&got, kf_buffer_text(&bytes), &settings.input, &error) == !is_damaged);
        if (!is_damaged)
            check_same_plan(&sent, &got);
    }
    kf_plan_release(&sent);
    kf_plan_release(&got);
    kf_buffer_release(&bytes);
    kf_file_close(&input.file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const CHECKS[])(const sample *) = {check_runs, check_spool, check_sealed_frame, check_any_frames,
                                                     check_plan};
    if (size >= HEAD)
        CHECKS[data[0] % KF_COUNT(CHECKS)](
            &(sample){data[1], data[2], data[3], {(const char *)data + HEAD, size - HEAD}});
    return 0;
}
