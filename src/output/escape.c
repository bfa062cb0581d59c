#include "output/escape.h"

#include <utf8proc.h>

enum { IN_CSV = 1, IN_TSV = 2, IN_BOTH = 3, STARTS_FORMULA = 4 };

static const unsigned char SPECIAL[256] = {
    [','] = IN_CSV,         ['\t'] = IN_TSV,        ['"'] = IN_BOTH,        ['\n'] = IN_BOTH,       ['\r'] = IN_BOTH,
    ['='] = STARTS_FORMULA, ['+'] = STARTS_FORMULA, ['-'] = STARTS_FORMULA, ['@'] = STARTS_FORMULA,
};

static bool holds(kf_text text, char byte) {
    return memchr(text.data, byte, text.size) != nullptr;
}

/* `-5` and `@home` are left alone: without a call, a link or another sheet's cell they can do no harm. */
static bool is_formula(kf_text text) {
    if (!text.size || SPECIAL[(unsigned char)text.data[0]] != STARTS_FORMULA)
        return false;
    return text.data[0] == '=' ? text.size > 1 : holds(text, '(') || holds(text, '|') || holds(text, '!');
}

static void add_guarded(kf_buffer *out, kf_text text, bool quoted) {
    if (quoted)
        kf_buffer_add_byte(out, '"');
    if (is_formula(text))
        kf_buffer_add_byte(out, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            kf_buffer_add_byte(out, '"');
        kf_buffer_add_byte(out, text.data[i]);
    }
    if (quoted)
        kf_buffer_add_byte(out, '"');
}

/* Copies while it looks, since nearly every text needs nothing more. */
KF_INLINE void add_delimited(kf_buffer *out, kf_text text, unsigned needs_quotes) {
    char *copy = kf_buffer_room(out, text.size);
    if (!copy || !text.size)
        return;
    unsigned seen = 0;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        copy[i] = byte;
        seen |= SPECIAL[(unsigned char)byte];
    }
    if (KF_UNLIKELY((seen & needs_quotes) || ((seen & STARTS_FORMULA) && is_formula(text))))
        add_guarded(out, text, seen & needs_quotes);
    else
        out->size += text.size;
}

void kf_escape_csv(kf_buffer *out, kf_text text) {
    add_delimited(out, text, IN_CSV);
}

void kf_escape_tsv(kf_buffer *out, kf_text text) {
    add_delimited(out, text, IN_TSV);
}

static void add_lone(kf_buffer *out, kf_text text, void (*escape)(kf_buffer *, kf_text)) {
    if (kf_text_trim(text).size)
        escape(out, text);
    else
        add_guarded(out, text, true);
}

void kf_escape_lone_csv(kf_buffer *out, kf_text text) {
    add_lone(out, text, kf_escape_csv);
}

void kf_escape_lone_tsv(kf_buffer *out, kf_text text) {
    add_lone(out, text, kf_escape_tsv);
}

/* The letter of \t, \n or \r, or 0. */
static char control_letter(int character) {
    return (char)(character == '\t' ? 't' : character == '\n' ? 'n' : character == '\r' ? 'r' : 0);
}

void kf_escape_json(kf_buffer *out, kf_text text) {
    size_t copied = 0;
    kf_buffer_add_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (KF_LIKELY(byte >= ' ' && byte != '"' && byte != '\\'))
            continue;
        kf_buffer_add(out, text.data + copied, i - copied);
        copied = i + 1;
        if (byte >= ' ' || control_letter(byte))
            kf_buffer_printf(out, "\\%c", byte >= ' ' ? byte : control_letter(byte));
        else
            kf_buffer_printf(out, "\\u%04x", byte);
    }
    if (copied < text.size)
        kf_buffer_add(out, text.data + copied, text.size - copied);
    kf_buffer_add_byte(out, '"');
}

/* Takes a character off the front; for a byte that starts none, takes the byte and returns -1. */
static utf8proc_int32_t take_character(kf_text *text) {
    utf8proc_int32_t character = (unsigned char)text->data[0];
    utf8proc_ssize_t size = 1;
    if (character >= 0x80)
        size = utf8proc_iterate((const utf8proc_uint8_t *)text->data, (utf8proc_ssize_t)text->size, &character);
    *text = kf_text_between(text->data + KF_MAX(size, 1), text->data + text->size);
    return size > 0 ? character : -1;
}

/* Controls, line and paragraph separators, the marks that reverse the direction of what follows, and the two
 * characters that SVG forbids. */
static bool steers(utf8proc_int32_t c) {
    return (c >= 0x80 && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe ||
           c == 0xffff;
}

static void add_visible_character(kf_buffer *out, kf_text *text) {
    const char *start = text->data;
    utf8proc_int32_t character = take_character(text);
    if (control_letter(character))
        kf_buffer_printf(out, "\\%c", control_letter(character));
    else if (character < ' ' || character == 0x7f)
        kf_buffer_printf(out, "\\x%02x", (unsigned char)*start);
    else if (steers(character))
        kf_buffer_printf(out, "\\u%04x", (unsigned)character);
    else
        kf_buffer_add_text(out, kf_text_between(start, text->data));
}

void kf_escape_visible(kf_buffer *out, kf_text text) {
    while (text.size)
        add_visible_character(out, &text);
}

void kf_escape_markdown(kf_buffer *out, kf_text text) {
    while (text.size) {
        if (text.data[0] && strchr("\\|`*_[]<>&~$", text.data[0]))
            kf_buffer_add_byte(out, '\\');
        add_visible_character(out, &text);
    }
}

size_t kf_visible_width(kf_text visible) {
    size_t width = 0;
    while (visible.size) {
        utf8proc_int32_t character = take_character(&visible);
        width += character < 0x80 ? 1 : (size_t)utf8proc_charwidth(character);
    }
    return width;
}
