/* Records, and the order that a job puts them in. The engine knows nothing else about a job's data.
 *
 * A record is its key's size, its value's size, the key and the value. The sizes are a byte each, or else FF and two
 * 32-bit numbers. No key may be a prefix of another. With several parts, a key starts with its part's number in two
 * bytes, which the engine adds and takes off again. */
#ifndef KF_ENGINE_RECORD_H
#define KF_ENGINE_RECORD_H

#include "base/buffer.h"

enum { KF_SHORT_HEADER = 2, KF_LONG_HEADER = 9, KF_LONG_RECORD = 0xff, KF_PART_SIZE = 2 };

/* The value follows the key directly. */
typedef struct {
    const char *key;
    uint32_t key_size, value_size;
} kf_pair;

KF_INLINE kf_pair kf_pair_at(const char *record) {
    kf_pair pair = {record + KF_SHORT_HEADER, (uint8_t)record[0], (uint8_t)record[1]};
    if (KF_UNLIKELY(pair.key_size == KF_LONG_RECORD)) {
        uint64_t sizes = kf_load64(record + 1);
        pair = (kf_pair){record + KF_LONG_HEADER, (uint32_t)sizes, (uint32_t)(sizes >> 32)};
    }
    return pair;
}

KF_INLINE kf_text kf_pair_key(kf_pair pair) {
    return (kf_text){pair.key, pair.key_size};
}

KF_INLINE const char *kf_pair_end(kf_pair pair) {
    return pair.key + pair.key_size + pair.value_size;
}

/* It may be null. */
KF_INLINE void kf_prefetch_record(const char *record) {
    __builtin_prefetch(record);
    __builtin_prefetch((const char *)((uintptr_t)record + 48)); // NOLINT(performance-no-int-to-ptr)
}

/* Returns where the key goes. */
KF_INLINE char *kf_put_record_header(char *out, size_t key_size, size_t value_size) {
    if (KF_LIKELY((key_size < KF_LONG_RECORD) & (value_size <= UINT8_MAX))) {
        out[0] = (char)key_size, out[1] = (char)value_size;
        return out + KF_SHORT_HEADER;
    }
    out[0] = (char)KF_LONG_RECORD;
    kf_store64(out + 1, key_size | value_size << 32);
    return out + KF_LONG_HEADER;
}

/* 16 bytes as a number that orders like them, of which all but the first `size` are cleared. */
KF_INLINE kf_uint128 kf_short_prefix(const char *key, size_t size) {
    static const uint64_t masks[4] = {~(uint64_t)0, ~(uint64_t)0, 0, 0};
    const char *mask = (const char *)masks + 16 - size;
    return (kf_uint128)__builtin_bswap64(kf_load64(key) & kf_load64(mask)) << 64 |
           __builtin_bswap64(kf_load64(key + 8) & kf_load64(mask + 8));
}

/* The same for eight bytes, and any size. */
KF_INLINE uint64_t kf_key_word(const char *key, size_t size) {
    uint64_t word = __builtin_bswap64(kf_load64(key));
    return size >= 8 ? word : word & ~(UINT64_MAX >> 8 * size);
}

/* Up to 16 bytes of a key from `depth` on, which is within it. Sizes vary from key to key, so this has no branch. */
KF_INLINE kf_uint128 kf_key_prefix(kf_pair pair, size_t depth) {
    size_t size = pair.key_size - depth;
    return kf_short_prefix(pair.key + depth, size - ((size - 16) & (0 - (size_t)(size > 16))));
}

/* Both need KF_SLACK. Keys are prefix-free, so a key that is too short differs before its end. */
KF_INLINE bool kf_key_starts_with(kf_text key, kf_text prefix) {
    if (KF_UNLIKELY(prefix.size > 16))
        return key.size >= prefix.size && memcmp(key.data, prefix.data, prefix.size) == 0;
    return kf_short_prefix(key.data, prefix.size) == kf_short_prefix(prefix.data, prefix.size);
}

/* Both need KF_SLACK. */
KF_INLINE bool kf_key_is_below(kf_text a, kf_text b) {
    size_t size = KF_MIN(a.size, b.size), at = 0;
    while (at + 8 < size && kf_load64(a.data + at) == kf_load64(b.data + at))
        at += 8;
    return kf_key_word(a.data + at, size - at) < kf_key_word(b.data + at, size - at);
}

/* Makes `copy` hold just these bytes, which need KF_SLACK. */
KF_INLINE bool kf_key_remember(kf_buffer *copy, kf_text key, kf_error *error) {
    copy->size = 0;
    if (!kf_buffer_room(copy, key.size))
        return kf_out_of_memory(error);
    kf_buffer_end_at(copy, kf_copy_short(copy->data, key.data, key.size));
    return true;
}

typedef struct {
    size_t parts;
    void *context;
    /* With several parts. */
    int64_t (*partition)(void *context, kf_text key, size_t parts);
    /* Optional; ties go by bytes. Each key then ends in a tail that `compare` ignores, from a zero to its size. */
    int (*compare)(void *context, kf_text a, kf_text b);
    /* Whether two records must reach one reducer. Optional: by default, none must. */
    bool (*together)(void *context, kf_text a, kf_text b);
    /* Optional. The result lasts until the worker's next call. */
    bool (*combine)(void *worker, kf_text key, kf_text a, kf_text b, kf_text *result, kf_error *error);
    bool may_be_inconsistent; /* as a caller's own callbacks may, which must not crash the engine */
} kf_order;

static inline size_t kf_part_size(const kf_order *order) {
    return order->parts > 1 ? KF_PART_SIZE : 0;
}

static inline size_t kf_key_part(const kf_order *order, const char *key) {
    return order->parts > 1 ? (size_t)((uint8_t)key[0] << 8 | (uint8_t)key[1]) : 0;
}

static inline kf_text kf_key_within_part(const kf_order *order, kf_text key) {
    return (kf_text){key.data + kf_part_size(order), key.size - kf_part_size(order)};
}

static inline kf_text kf_key_without_tail(kf_text key) {
    return (kf_text){key.data, key.size - (uint8_t)key.data[key.size - 1]};
}

static inline int kf_order_compare(const kf_order *order, kf_text a, kf_text b) {
    if (order->compare && kf_key_part(order, a.data) == kf_key_part(order, b.data) &&
        !kf_text_equal(kf_key_without_tail(a), kf_key_without_tail(b))) {
        int sign = order->compare(order->context, kf_key_within_part(order, a), kf_key_within_part(order, b));
        if (sign)
            return sign;
    }
    return memcmp(a.data, b.data, KF_MIN(a.size, b.size));
}

static inline bool kf_order_together(const kf_order *order, kf_text a, kf_text b) {
    return order->together && kf_key_part(order, a.data) == kf_key_part(order, b.data) &&
           order->together(order->context, kf_key_within_part(order, a), kf_key_within_part(order, b));
}

/* Records that must be together with a bound count as equal to it. */
static inline bool kf_order_is_before(const kf_order *order, kf_text key, kf_text bound) {
    return kf_order_compare(order, key, bound) < 0 && !kf_order_together(order, key, bound);
}

/* The memory and disk that one component may use. */
typedef struct {
    size_t memory;
    const char *temp_dir;
    size_t stress; /* for tests: if not 0, buffers hold about this many bytes whatever the memory */
    /* A job that spills more than the system can cache drops its bytes from that cache as it goes. Pages are then
     * reused, where they would push out all else. */
    bool spares_cache;
} kf_space;

static inline kf_space kf_space_share(kf_space space, size_t numerator, size_t denominator) {
    space.memory = space.memory / denominator * numerator;
    return space;
}

#endif
