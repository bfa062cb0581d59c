#include "base/text.h"

#include <stdio.h>
#include <utf8proc.h>

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool kf_text_is(kf_text text, const char *word) {
    for (size_t i = 0; i < text.size; i++)
        if (!word[i] || lower(text.data[i]) != lower(word[i]))
            return false;
    return !word[text.size];
}

/* The length of the character at `at`, or a negative number if the bytes there are not UTF-8. */
static utf8proc_ssize_t next_character(kf_text text, size_t at, utf8proc_int32_t *character) {
    return utf8proc_iterate((const utf8proc_uint8_t *)text.data + at, (utf8proc_ssize_t)(text.size - at), character);
}

bool kf_text_is_utf8(kf_text text) {
    size_t at = 0;
    while (at + 8 <= text.size && !(kf_load64(text.data + at) & 0x8080808080808080))
        at += 8;
    while (at < text.size) {
        utf8proc_int32_t character;
        utf8proc_ssize_t length = text.data[at] & 0x80 ? next_character(text, at, &character) : 1;
        if (length < 0)
            return false;
        at += (size_t)length;
    }
    return true;
}

bool kf_text_to_count(kf_text text, uint64_t most, uint64_t *count) {
    kf_uint128 number = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!kf_is_digit(text.data[i]))
            return false;
        number = number * 10 + (unsigned)(text.data[i] - '0');
        if (number > most)
            return false;
    }
    *count = (uint64_t)number;
    return text.size > 0;
}

bool kf_text_split(kf_text *rest, char separator, kf_text *piece) {
    if (!rest->data)
        return false;
    const char *found = memchr(rest->data, separator, rest->size);
    *piece = found ? kf_text_between(rest->data, found) : *rest;
    *rest = found ? kf_text_between(found + 1, rest->data + rest->size) : (kf_text){};
    return true;
}

uint64_t kf_count_bytes(kf_text text, char byte) {
    uint64_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == byte;
    return count;
}

size_t kf_text_distance(kf_text a, kf_text b) {
    size_t row[128];
    if (b.size >= KF_COUNT(row) || a.size >= KF_COUNT(row))
        return KF_MAX(a.size, b.size);
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t replaced = diagonal + (lower(a.data[i]) != lower(b.data[j]));
            diagonal = row[j + 1];
            row[j + 1] = KF_MIN(replaced, KF_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b.size];
}

kf_shown kf_show(kf_text text) {
    kf_shown shown = {{}};
    char *out = shown.string;
    for (size_t at = 0; at < text.size;) {
        if (out > shown.string + sizeof shown.string - 12) {
            memset(out, '.', 3);
            break;
        }
        utf8proc_int32_t character;
        utf8proc_ssize_t length = next_character(text, at, &character);
        if (length < 0 || utf8proc_category(character) == UTF8PROC_CATEGORY_CC) {
            unsigned byte = (unsigned char)text.data[at++];
            out += byte == '\t' ? snprintf(out, 5, "\\t") : snprintf(out, 5, "\\x%02x", byte);
        } else {
            out = mempcpy(out, text.data + at, (size_t)length);
            at += (size_t)length;
        }
    }
    return shown;
}
