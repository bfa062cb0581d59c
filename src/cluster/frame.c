#include "cluster/frame.h"

#include <endian.h>
#include <xxhash.h>

enum { KEY_SIZE = 5, VERSION = 1, MOST_BYTES = 1 << 30 };

typedef struct [[gnu::packed]] {
    uint32_t key_size;
    uint8_t kind;
    uint32_t number, size;
} header;

typedef struct {
    uint64_t version, checksum;
} seal;

static bool is_sealed(kf_frame_kind kind) {
    return kind == KF_FRAME_BLOCK || kind == KF_FRAME_SUMMARY;
}

/* The checksum covers the address too, so a block that reaches the wrong part is damaged. */
static seal seal_of(kf_frame frame) {
    uint64_t address = (uint64_t)frame.kind << 32 | frame.number;
    return (seal){htobe64(VERSION), htobe64(XXH3_64bits_withSeed(frame.bytes.data, frame.bytes.size, address))};
}

bool kf_frame_write(const kf_file *file, kf_frame frame, kf_error *error) {
    if (frame.bytes.size > MOST_BYTES)
        return kf_fail(error, "a record is larger than 1 GiB, the limit on a cluster");
    size_t seal_size = is_sealed(frame.kind) ? sizeof(seal) : 0;
    header head = {htobe32(KEY_SIZE), frame.kind, htobe32(frame.number), htobe32(seal_size + frame.bytes.size)};
    seal stamp = seal_size ? seal_of(frame) : (seal){};
    return kf_file_write(file, &head, sizeof head, error) && kf_file_write(file, &stamp, seal_size, error) &&
           kf_file_write(file, frame.bytes.data, frame.bytes.size, error);
}

bool kf_frame_refuse(kf_error *error) {
    return kf_fail(error, "data from the engine is damaged or cut short");
}

static bool unseal(kf_frame *frame, kf_error *error) {
    seal found;
    if (frame->bytes.size < sizeof found)
        return kf_frame_refuse(error);
    memcpy(&found, frame->bytes.data, sizeof found);
    frame->bytes = (kf_text){frame->bytes.data + sizeof found, frame->bytes.size - sizeof found};
    seal expected = seal_of(*frame);
    if (found.version != expected.version)
        return kf_fail(error, "a block in the shuffle comes from another version of keyfold");
    return found.checksum == expected.checksum || kf_fail(error, "a block in the shuffle fails its checksum");
}

bool kf_frame_read(const kf_file *file, kf_buffer *buffer, kf_frame *frame, kf_error *error) {
    header head;
    size_t got;
    *frame = (kf_frame){.kind = KF_FRAME_END};
    if (!kf_file_read(file, &head, sizeof head, &got, error))
        return false;
    if (!got)
        return true;
    if (got < sizeof head || be32toh(head.key_size) != KEY_SIZE || be32toh(head.size) > MOST_BYTES + sizeof(seal))
        return kf_frame_refuse(error);

    size_t size = be32toh(head.size);
    buffer->size = 0;
    char *bytes = kf_buffer_room(buffer, size);
    if (!bytes)
        return kf_out_of_memory(error);
    if (!kf_file_read(file, bytes, size, &got, error))
        return false;
    if (got < size)
        return kf_frame_refuse(error);
    bytes[size] = '\0';
    *frame = (kf_frame){head.kind, be32toh(head.number), {bytes, size}};
    return !is_sealed(frame->kind) || unseal(frame, error);
}

bool kf_frame_expect(const kf_file *file, kf_frame_kind kind, kf_buffer *buffer, kf_frame *frame, kf_error *error) {
    return kf_frame_read(file, buffer, frame, error) && (frame->kind == kind || kf_frame_refuse(error));
}

void kf_frame_add_number(kf_buffer *bytes, uint64_t number) {
    number = htobe64(number);
    kf_buffer_add(bytes, &number, sizeof number);
}

uint64_t kf_frame_take_number(kf_text *bytes) {
    if (bytes->size < sizeof(uint64_t))
        return 0;
    uint64_t number = be64toh(kf_load64(bytes->data));
    *bytes = (kf_text){bytes->data + sizeof number, bytes->size - sizeof number};
    return number;
}

void kf_failure_add(kf_buffer *bytes, const kf_error *error) {
    kf_buffer_printf(bytes, "%d\n", kf_exit_status(error));
    for (const char *at = error->message; *at; at++)
        kf_buffer_add(bytes, *at == '\n' ? " " : at, 1);
    kf_buffer_printf(bytes, "\n%s", error->hint);
}

void kf_failure_read(kf_text bytes, kf_error *error) {
    kf_text status = {"", 0}, message = {"", 0};
    bool has_hint = kf_text_split(&bytes, '\n', &status) && kf_text_split(&bytes, '\n', &message) && bytes.size;
    kf_error_set(error, kf_text_is(status, "2") ? KF_WRONG_CALL : KF_FAILED, "%.*s", (int)message.size, message.data);
    if (has_hint)
        kf_error_hint(error, "%.*s", (int)bytes.size, bytes.data);
}
