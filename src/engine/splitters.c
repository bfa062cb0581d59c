/* A key is placed by its *word*: the eight bytes that follow the splitters' stem. A guide to the words' leading bits
 * says where to start a short binary search. No two splitters have the same word, so a key needs at most one comparison
 * of whole keys. */
#include "engine/splitters.h"

#include "base/memory.h"

enum { AT_ONCE = 8, GUIDE_SIZE = 1 << KF_GUIDE_BITS };

void kf_splitters_release(kf_splitters *splitters) {
    kf_buffer_release(&splitters->keys);
    kf_free(splitters->key_ends);
    kf_free(splitters->words);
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

KF_INLINE size_t place_in_guide(uint64_t word, uint64_t lowest, unsigned shift) {
    return KF_MIN((KF_MAX(word, lowest) - lowest) >> shift, GUIDE_SIZE - 1);
}

static void make_guide(kf_splitters *splitters) {
    uint64_t *words = splitters->words;
    size_t count = splitters->count, crowd = 0;
    while ((words[count] - words[1]) >> splitters->shift >= GUIDE_SIZE)
        splitters->shift++;
    for (size_t place = 0, bucket = 0; place < GUIDE_SIZE; place++) {
        splitters->guide[place] = (uint16_t)bucket;
        while (bucket < count && place_in_guide(words[bucket + 1], words[1], splitters->shift) == place)
            bucket++;
        crowd = KF_MAX(crowd, bucket - splitters->guide[place]);
    }
    for (splitters->first_step = 1; 2 * splitters->first_step <= crowd;)
        splitters->first_step *= 2;
    memset(words + count + 1, 0xff, 2 * splitters->first_step * sizeof *words);
}

bool kf_splitters_choose(kf_splitters *splitters, const char *records, const kf_sort_entry *entries, size_t count,
                         size_t buckets, kf_error *error) {
    if (!(splitters->key_ends = KF_NEW(uint32_t, buckets, error)) ||
        !(splitters->words = KF_NEW(uint64_t, 3 * buckets, error)))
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
        splitters->words[found] = last;
    }
    if (!kf_buffer_check(&splitters->keys, error))
        return false;
    splitters->count = found;
    splitters->stem = (kf_text){splitters->keys.data, stem.size};
    make_guide(splitters);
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

/* Several searches go on together, so that their steps overlap. Returns the next record. */
KF_INLINE const char *classify_some(const kf_splitters *splitters, const char *record, size_t count, uint16_t *buckets,
                                    kf_bucket_size *sizes) {
    const char *starts[AT_ONCE + 1] = {record};
    const uint64_t *all = splitters->words, *passed[AT_ONCE];
    uint64_t words[AT_ONCE];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        kf_pair pair = kf_pair_at(starts[i]);
        starts[i + 1] = kf_pair_end(pair);
        __builtin_prefetch(pair.key + 2048);
        words[i] = word_after(splitters->stem, kf_pair_key(pair));
        passed[i] = all + splitters->guide[place_in_guide(words[i], all[1], splitters->shift)];
    }
    for (size_t step = splitters->first_step; step; step /= 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            passed[i] += step & (0 - (size_t)(passed[i][step] <= words[i]));
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        size_t bucket = (size_t)(passed[i] - all);
        if (KF_UNLIKELY(*passed[i] == words[i]))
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
