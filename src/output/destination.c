#include "output/destination.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/terminal.h"

#include <unistd.h>

enum { UNCACHE_STEP = 32 << 20 };

static bool check_folder(const char *path, kf_error *error) {
    kf_buffer name = {};
    kf_buffer_printf(&name, "%.*s", (int)kf_path_trim(path).size, path);
    kf_file_info info;
    bool ok = kf_buffer_check(&name, error) && kf_path_info(name.data, &info, error);
    if (ok && info.kind != KF_ABSENT)
        ok = kf_fail(error, "%s already exists", KF_SHOW_STRING(path)) ||
             kf_hint(error, "parts go into a new folder: remove this one, or give -o another name");
    ok = ok && kf_path_check_writable(name.data, error);
    kf_buffer_release(&name);
    return ok;
}

bool kf_destination_check(const kf_output *output, kf_error *error) {
    if (output->parts > KF_MAX_PARTS)
        return kf_wrong_call(error, "--parts: the limit is %d", KF_MAX_PARTS);
    if (kf_output_is_standard(output))
        return !output->parts || kf_wrong_call(error, "--parts needs a folder to write to") ||
               kf_hint(error, "name a new one with -o DIR");
    if (!*output->path)
        return kf_wrong_call(error, "the name of the output is empty");
    return output->parts ? check_folder(output->path, error) : kf_path_check_writable(output->path, error);
}

bool kf_destination_init(kf_destination *destination, const kf_output *output, const kf_receiver *one_part,
                         kf_error *error) {
    *destination = (kf_destination){.output = output};
    kf_compression compression = kf_output_compression(output);
    if (compression != KF_UNCOMPRESSED) {
        destination->compressor = kf_compressor_new(compression, error);
        if (!destination->compressor)
            return false;
    }
    if (one_part)
        destination->receiver = *one_part;
    else if (kf_output_is_standard(output))
        destination->draft.file = kf_file_borrow(STDOUT_FILENO, "standard output");
    else if (output->parts)
        destination->is_folder = true;
    else
        return kf_draft_open(&destination->draft, output->path, error);
    return true;
}

bool kf_destination_is_terminal(const kf_destination *destination) {
    return !destination->is_folder && !destination->receiver.write &&
           kf_is_terminal(destination->draft.file.descriptor);
}

/* Of the part with this number; the one after the last is the mark of success. */
static const char *path_in_folder(kf_destination *destination, size_t part) {
    const kf_output *output = destination->output;
    kf_buffer *path = &destination->part_path;
    path->size = 0;
    kf_buffer_printf(path, "%s/%s", output->path,
                     part < output->parts ? kf_output_part_name(output, part).string : "_SUCCESS");
    return path->failed ? nullptr : path->data;
}

static bool open_part(kf_destination *destination, kf_error *error) {
    if (!destination->is_folder || destination->draft.file.owned)
        return true;
    const char *path = path_in_folder(destination, destination->part);
    if (!path)
        return kf_out_of_memory(error);
    if (!destination->made_folder)
        destination->made_folder = kf_folder_make(destination->output->path, error);
    return destination->made_folder && kf_draft_open(&destination->draft, path, error);
}

static bool write_through(kf_destination *destination, kf_text bytes, kf_error *error) {
    if (destination->receiver.write)
        return destination->receiver.write(destination->receiver.context, bytes, error);
    kf_draft *draft = &destination->draft;
    if (!open_part(destination, error) || !kf_draft_write(draft, bytes, error))
        return false;
    if (destination->spares_cache && draft->size % UNCACHE_STEP < bytes.size)
        kf_file_uncache(&draft->file, 0, 0);
    return true;
}

static bool write_block(kf_destination *destination, bool is_last, kf_error *error) {
    kf_text block = kf_buffer_text(&destination->block);
    destination->block.size = destination->compressed.size = 0;
    if (!destination->compressor)
        return write_through(destination, block, error);
    return kf_compressor_add(destination->compressor, block, is_last, &destination->compressed, error) &&
           write_through(destination, kf_buffer_text(&destination->compressed), error);
}

/* The compressor sees blocks of one size, so its output does not depend on how the bytes arrived. */
bool kf_destination_write(kf_destination *destination, kf_text bytes, kf_error *error) {
    kf_buffer *block = &destination->block;
    if (!destination->compressor && bytes.size >= KF_DESTINATION_BLOCK / 4)
        return write_block(destination, false, error) && write_through(destination, bytes, error);
    while (bytes.size) {
        size_t size = KF_MIN(bytes.size, KF_DESTINATION_BLOCK - block->size);
        kf_buffer_add(block, bytes.data, size);
        bytes = (kf_text){bytes.data + size, bytes.size - size};
        if (!kf_buffer_check(block, error) ||
            (block->size == KF_DESTINATION_BLOCK && !write_block(destination, false, error)))
            return false;
    }
    return true;
}

static bool publish(kf_destination *destination, kf_error *error) {
    if (!kf_draft_publish(&destination->draft, error))
        return false;
    kf_draft_release(&destination->draft);
    destination->part++;
    return true;
}

bool kf_destination_finish(kf_destination *destination, kf_error *error) {
    if (!write_block(destination, true, error) || (!destination->receiver.write && !publish(destination, error)))
        return false;
    if (!destination->is_folder || destination->part < destination->output->parts)
        return true;
    destination->is_committed = open_part(destination, error) && publish(destination, error);
    return destination->is_committed;
}

void kf_destination_release(kf_destination *destination) {
    kf_draft_release(&destination->draft);
    if (destination->made_folder && !destination->is_committed) {
        for (size_t part = 0; part < destination->part; part++) {
            const char *path = path_in_folder(destination, part);
            if (path)
                kf_path_remove(path);
        }
        kf_path_remove(destination->output->path);
    }
    kf_compressor_free(destination->compressor);
    kf_buffer_release(&destination->block);
    kf_buffer_release(&destination->compressed);
    kf_buffer_release(&destination->part_path);
}
