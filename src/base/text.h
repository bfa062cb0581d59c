/* Small operations on kf_text. */
#ifndef KF_BASE_TEXT_H
#define KF_BASE_TEXT_H

#include <keyfold/values.h>

#include <string.h>

#define KF_COUNT(array) (sizeof(array) / sizeof *(array))
#define KF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define KF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define KF_INLINE [[gnu::always_inline]] static inline

/* For a function that runs for every row: it is also compiled for newer processors, and the loader picks one. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define KF_HOT [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define KF_HOT
#endif

__extension__ typedef unsigned __int128 kf_uint128;

static inline kf_text kf_text_of(const char *string) {
    return (kf_text){string, strlen(string)};
}

static inline kf_text kf_text_between(const void *start, const void *end) {
    return (kf_text){start, (size_t)((const char *)end - (const char *)start)};
}

static inline bool kf_text_equal(kf_text a, kf_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool kf_is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static inline bool kf_is_letter(char c) {
    return (unsigned char)((c | ' ') - 'a') < 26;
}

static inline bool kf_is_padding(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static inline kf_text kf_text_trim(kf_text text) {
    while (text.size && kf_is_padding(text.data[text.size - 1]))
        text.size--;
    while (text.size && kf_is_padding(text.data[0]))
        text.data++, text.size--;
    return text;
}

static inline uint64_t kf_load64(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void kf_store64(void *bytes, uint64_t word) {
    memcpy(bytes, &word, sizeof word);
}

/* A quick copy of a few bytes. Both sides need KF_SLACK. Returns the end of the copy. */
KF_INLINE void *kf_copy_short(void *out, const void *in, size_t size) {
    memcpy(out, in, 32);
    if (size > 64)
        memcpy(out, in, size);
    else if (size > 32)
        memcpy((char *)out + size - 32, (const char *)in + size - 32, 32);
    return (char *)out + size;
}

/* One that writes nothing past its end. */
KF_INLINE void kf_copy_exact(char *out, const char *in, size_t size) {
    if (KF_UNLIKELY(size < 16 || size > 64)) {
        memcpy(out, in, size);
        return;
    }
    size_t last = size - 16, second = KF_MIN(last, 16);
    memcpy(out, in, 16);
    memcpy(out + second, in + second, 16);
    memcpy(out + last - second, in + last - second, 16);
    memcpy(out + last, in + last, 16);
}

/* Like kf_copy_short, where 16 bytes are seldom passed, as in punctuation. */
KF_INLINE char *kf_put_brief(char *out, kf_text text) {
    memcpy(out, text.data, 16);
    return KF_LIKELY(text.size <= 16) ? out + text.size : kf_copy_short(out, text.data, text.size);
}

/* Equal but for the case of ASCII letters, in any locale. */
bool kf_text_is(kf_text text, const char *word);
bool kf_text_is_utf8(kf_text text);
/* Digits only, and no more than `most`. */
bool kf_text_to_count(kf_text text, uint64_t most, uint64_t *count);
/* Takes the text before the first `separator` off `rest`; false when the last piece has been taken. */
bool kf_text_split(kf_text *rest, char separator, kf_text *piece);
uint64_t kf_count_bytes(kf_text text, char byte);
/* The number of edits between two short texts, ignoring case: for suggestions. */
size_t kf_text_distance(kf_text a, kf_text b);

/* A user's text made safe for a message: cut short, with control characters and invalid bytes escaped. */
typedef struct {
    char string[256];
} kf_shown;

kf_shown kf_show(kf_text text);
#define KF_SHOW(text) (kf_show(text).string)
#define KF_SHOW_STRING(string) KF_SHOW(kf_text_of(string))

#endif
