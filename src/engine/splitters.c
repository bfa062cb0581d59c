/* The eight bytes that follow each splitter's stem stand in a search tree, with the children of node n at 2n and
 * 2n + 1. No two splitters have the same eight, so a key needs at most one comparison of whole keys. */
#include "engine/splitters.h"

#include "base/memory.h"

enum { AT_ONCE = 8 };

void kf_splitters_release(kf_splitters *splitters) {
    kf_buffer_release(&splitters->keys);
    kf_free(splitters->key_ends);
    kf_free(splitters->tree);
}

static size_t shared_size(kf_text a, kf_text b) {
    size_t size = 0;
    while (size < KF_MIN(a.size, b.size) && a.data[size] == b.data[size])
        size++;
    return size;
}

KF_INLINE uint64_t word_after(kf_text stem, kf_text key) {
    if (KF_UNLIKELY(stem.size) && !kf_key_starts_with(key, stem))
        return kf_key_is_below(key, stem) ? 0 : UINT64_MAX;
    return kf_key_word(key.data + stem.size, key.size - stem.size);
}

static void plant_tree(kf_splitters *splitters) {
    for (unsigned level = 0; level < splitters->levels; level++)
        for (size_t i = 0; i < (size_t)1 << level; i++) {
            size_t index = ((2 * i + 1) << (splitters->levels - 1 - level)) - 1;
            splitters->tree[((size_t)1 << level) + i] =
                index < splitters->count ? word_after(splitters->stem, kf_splitter(splitters, index)) : UINT64_MAX;
        }
}

bool kf_splitters_choose(kf_splitters *splitters, const char *records, const kf_sort_entry *entries, size_t count,
                         size_t buckets, kf_error *error) {
    if (!(splitters->key_ends = KF_NEW(uint32_t, buckets, error)) ||
        !(splitters->tree = KF_NEW(uint64_t, 2 * buckets, error)))
        return false;
    kf_text stem = kf_entry_key(records, entries[count / buckets]);
    stem.size = shared_size(stem, kf_entry_key(records, entries[(buckets - 1) * count / buckets]));
    size_t found = 0;
    uint64_t last = 0;
    for (size_t i = 1; i < buckets; i++) {
        const kf_sort_entry *entry = entries + i * count / buckets;
        if (word_after(stem, kf_entry_key(records, *entry)) == last)
            continue;
        last = word_after(stem, kf_entry_key(records, *entry));
        while (entry > entries && word_after(stem, kf_entry_key(records, entry[-1])) == last)
            entry--; /* so that ties mostly go one way */
        kf_buffer_add_text(&splitters->keys, kf_entry_key(records, *entry));
        splitters->key_ends[++found] = (uint32_t)splitters->keys.size;
    }
    if (!kf_buffer_check(&splitters->keys, error))
        return false;
    splitters->count = found;
    splitters->stem = (kf_text){splitters->keys.data, stem.size};
    while (found >> splitters->levels)
        splitters->levels++;
    plant_tree(splitters);
    return true;
}

size_t kf_bucket_depth(const kf_splitters *splitters, size_t bucket) {
    bool is_inner = bucket && bucket < splitters->count;
    return is_inner ? shared_size(kf_splitter(splitters, bucket - 1), kf_splitter(splitters, bucket)) : 0;
}

KF_INLINE size_t settle_tie(const kf_splitters *splitters, kf_text key, size_t bucket) {
    bucket = KF_MIN(bucket, splitters->count);
    return bucket - (bucket && kf_key_is_below(key, kf_splitter(splitters, bucket - 1)));
}

/* Several searches go down the tree together, so that their steps overlap. Returns the next record. */
KF_INLINE const char *classify_some(const kf_splitters *splitters, const char *record, size_t count, uint16_t *buckets,
                                    kf_bucket_size *sizes) {
    const uint64_t *tree = splitters->tree;
    const char *starts[AT_ONCE + 1] = {record};
    uint64_t words[AT_ONCE];
    size_t nodes[AT_ONCE];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        kf_pair pair = kf_pair_at(starts[i]);
        starts[i + 1] = kf_pair_end(pair);
        __builtin_prefetch(pair.key + 2048);
        words[i] = word_after(splitters->stem, kf_pair_key(pair));
        nodes[i] = 1;
    }
    for (unsigned level = splitters->levels; level; level--) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            nodes[i] = 2 * nodes[i] + 1 - (words[i] < tree[nodes[i]]);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        size_t bucket = nodes[i] - ((size_t)1 << splitters->levels);
        size_t last_passed = nodes[i] >> 1 >> __builtin_ctzll(nodes[i]);
        if (KF_UNLIKELY(tree[last_passed] == words[i]))
            bucket = settle_tie(splitters, kf_pair_key(kf_pair_at(starts[i])), bucket);
        buckets[i] = (uint16_t)bucket;
        sizes[bucket].bytes += (uint32_t)(starts[i + 1] - starts[i]);
        sizes[bucket].records++;
    }
    return starts[count];
}

KF_HOT void kf_splitters_classify(const kf_splitters *splitters, const char *records, size_t count, uint16_t *buckets,
                                  kf_bucket_size *sizes) {
    size_t done = 0;
    for (; done + AT_ONCE <= count; done += AT_ONCE)
        records = classify_some(splitters, records, AT_ONCE, buckets + done, sizes);
    for (; done < count; done++)
        records = classify_some(splitters, records, 1, buckets + done, sizes);
}
