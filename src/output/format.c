#include "output/format.h"

#include "base/path.h"
#include "base/text.h"

#include <stdio.h>

static const struct {
    const char *name;
    kf_format format;
    const char *extensions[2];
} FORMATS[] = {
    {"csv", KF_CSV, {"csv"}},    {"tsv", KF_TSV, {"tsv", "tab"}},
    {"json", KF_JSON, {"json"}}, {"jsonl", KF_JSONL, {"jsonl", "ndjson"}},
    {"table", KF_TABLE, {}},     {"markdown", KF_MARKDOWN, {"md", "markdown"}},
};

static const char *const COMPRESSED[] = {[KF_UNCOMPRESSED] = "", [KF_TO_GZIP] = ".gz", [KF_TO_ZSTD] = ".zst"};

/* Text under one of these names would only mislead the program that opens it. */
static const char *const NOT_WRITTEN[] = {"bz2", "xz", "zip", "parquet", "xlsx", "xls", "png", "svg", "pdf"};

bool kf_has_extension(kf_text name, const char *extension) {
    size_t size = strlen(extension);
    return name.size > size && name.data[name.size - size - 1] == '.' &&
           kf_text_is((kf_text){name.data + name.size - size, size}, extension);
}

static kf_text name_of(const kf_output *output) {
    return kf_path_trim(output->path ? output->path : "");
}

bool kf_output_is_standard(const kf_output *output) {
    return !output->path || strcmp(output->path, "-") == 0;
}

kf_compression kf_output_compression(const kf_output *output) {
    for (kf_compression compression = KF_TO_GZIP; compression <= KF_TO_ZSTD; compression++)
        if (kf_has_extension(name_of(output), COMPRESSED[compression] + 1))
            return compression;
    return KF_UNCOMPRESSED;
}

static kf_format format_called(const char *name) {
    for (size_t i = 0; i < KF_COUNT(FORMATS); i++)
        if (kf_text_is(kf_text_of(name), FORMATS[i].name))
            return FORMATS[i].format;
    return KF_NO_FORMAT;
}

static kf_format format_of_file(kf_text name) {
    for (size_t i = 0; i < KF_COUNT(FORMATS); i++)
        for (size_t j = 0; j < 2 && FORMATS[i].extensions[j]; j++)
            if (kf_has_extension(name, FORMATS[i].extensions[j]))
                return FORMATS[i].format;
    return KF_NO_FORMAT;
}

bool kf_output_choose(const kf_output *output, kf_format_choice *choice, kf_error *error) {
    kf_text name = name_of(output);
    choice->compression = kf_output_compression(output);
    name.size -= strlen(COMPRESSED[choice->compression]);
    choice->format = output->format ? format_called(output->format) : format_of_file(name);
    if (output->format && choice->format == KF_NO_FORMAT)
        return kf_wrong_call(error, "--format: there is no format '%s'", KF_SHOW_STRING(output->format)) ||
               kf_hint(error, "the formats are csv, tsv, json, jsonl, table and markdown");
    for (size_t i = 0; i < KF_COUNT(NOT_WRITTEN); i++)
        if (kf_has_extension(name, NOT_WRITTEN[i]))
            return kf_wrong_call(error, "cannot write results as a .%s file", NOT_WRITTEN[i]) ||
                   kf_hint(error, "use .csv, .tsv, .json, .jsonl or .md, then .gz or .zst to compress; --plot draws");
    return true;
}

kf_part_name kf_output_part_name(const kf_output *output, size_t part) {
    kf_part_name name;
    (void)snprintf(name.string, sizeof name.string, "part-r-%05zu%s", part, COMPRESSED[kf_output_compression(output)]);
    return name;
}
