/* A batch takes passes. The first look in one place for each row and have no branches, so the processor overlaps
 * their cache misses; the last probes for the rows that were not found there. */
#include "engine/table.h"

#include "base/flags.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    RECENT_SIZE = 1 << 16,
    NUMBERED_SIZE = 1 << 17,
    REST = 64,
    MOST_PROBES = 32,
    FIRST_TRIAL = 1 << 15,
    SPARSE_UP_TO = 1 << 17
};

constexpr uint64_t GOLDEN = 0x9e3779b97f4a7c15;
constexpr uint64_t MIXER = 0xd1b54a32d192ed03;

/* A text too long for a kf_short_text stands in for one. */
typedef union {
    kf_short_text text;
    struct {
        uint32_t hash, size, kept_at;
    } longer;
} text_entry;

void kf_table_release(kf_table *table) {
    kf_free(table->index);
    kf_pages_release(&table->entries);
    kf_buffer_release(&table->long_texts);
    kf_buffer_release(&table->pending);
    kf_buffer_release(&table->hashes);
    kf_buffer_release(&table->row_hashes);
    kf_buffer_release(&table->places);
    kf_free(table->recent);
    kf_free(table->numbered);
    *table = (kf_table){};
}

void kf_table_clear(kf_table *table) {
    if (table->count)
        memset(table->index, 0, sizeof *table->index << table->index_bits);
    if (table->count && table->recent)
        memset(table->recent, 0, RECENT_SIZE * sizeof *table->recent);
    kf_free(table->numbered);
    table->numbered = nullptr;
    table->trial = table->count = table->long_texts.size = table->hashes.size = 0;
}

size_t kf_table_memory(const kf_table *table) {
    return (sizeof *table->index << table->index_bits) + table->count * table->entry_size + table->long_texts.size +
           table->hashes.size;
}

/* If the older half of the entries takes a share s of the rows, there are about count / 2s keys in all. Growing
 * pays if that is not many times the table, or is few beside the rows. Rows in time order never hit the older half. */
bool kf_table_is_spent(kf_table *table, const uint32_t *ids, size_t count) {
    if (table->count < KF_MAX(table->trial, FIRST_TRIAL))
        return false;
    size_t old_hits = 0;
    for (size_t row = 0; row < count; row++)
        old_hits += ids[row] <= table->count / 2;
    if (old_hits * 64 < count && (old_hits < 2 || old_hits * table->rows_seen < 16 * table->count * count))
        return true;
    table->trial = 2 * table->count;
    return false;
}

void *kf_array_cover(kf_buffer *array, size_t count, size_t element_size, kf_error *error) {
    size_t size = KF_MAX((count + 1) * element_size, array->size);
    char *added = kf_buffer_room(array, size - array->size);
    if (!added) {
        kf_out_of_memory(error);
        return nullptr;
    }
    memset(added, 0, size - array->size);
    array->size = size;
    return array->data;
}

/* Consecutive numbers, such as periods, spread perfectly under the golden ratio. */
KF_INLINE uint64_t hash_pair(kf_table_pair pair) {
    return (uint64_t)pair.number * GOLDEN + pair.parent * MIXER;
}

typedef bool (*key_test)(const kf_table *table, uint32_t id, const void *key);

/* The slot that holds the key, or else the one to put it in. `*id` is 0 in that case. */
KF_INLINE uint32_t *probe(const kf_table *table, uint64_t hash, key_test is_key, const void *key, uint32_t *id) {
    size_t slot = hash >> (64 - table->index_bits), mask = ((size_t)1 << table->index_bits) - 1;
    for (size_t probes = 0; probes < MOST_PROBES; probes++, slot = (slot + probes) & mask)
        if (*id = table->index[slot], !*id || (is_key && is_key(table, *id, key)))
            return &table->index[slot];
    *id = 0;
    return &table->index[slot];
}

/* Makes room for `rows` new keys. A small table is kept very sparse, since it stays in the cache anyway. */
static bool prepare(kf_table *table, size_t rows, bool has_texts, kf_error *error) {
    size_t most = table->count + rows;
    table->entry_size = has_texts ? sizeof(text_entry) : sizeof(kf_table_pair);
    table->rows_seen += rows;
    if (!kf_pages_reserve(&table->entries, (most + 2) * table->entry_size, error))
        return false;
    if (!kf_buffer_room(&table->pending, rows * (sizeof(uint16_t) + 1)))
        return kf_out_of_memory(error);
    memset(table->entries.data, 0xff, table->entry_size); /* id 0, of empty slots, matches nothing */
    size_t slots = KF_MAX(3 * most, KF_MIN((table->is_roomy ? 64 : 16) * table->count, SPARSE_UP_TO));
    if (table->index && slots <= (size_t)1 << table->index_bits)
        return true;
    kf_free(table->index);
    table->index_bits = 64 - (unsigned)__builtin_clzll(slots | 1);
    if (!(table->index = KF_NEW(uint32_t, (size_t)1 << table->index_bits, error)))
        return false;
    for (uint32_t id = 1, unused; id <= table->count; id++) {
        uint64_t hash = has_texts ? (uint64_t)((const uint32_t *)table->hashes.data)[id] << 32
                                  : hash_pair(kf_table_pair_of(table, id));
        *probe(table, hash, nullptr, nullptr, &unused) = id;
    }
    return true;
}

KF_INLINE bool is_pair(const kf_table *table, uint32_t id, const void *key) {
    kf_table_pair entry = kf_table_pair_of(table, id), pair = *(const kf_table_pair *)key;
    return !((uint64_t)(entry.number ^ pair.number) | (entry.parent ^ pair.parent));
}

KF_INLINE kf_table_pair pair_in(const uint32_t *parents, const int64_t *numbers, size_t row) {
    return (kf_table_pair){numbers[row], parents ? parents[row] : 0};
}

/* Which rows the first passes did not find. */
KF_INLINE uint8_t *misses_of(const kf_table *table, size_t count) {
    return (uint8_t *)table->pending.data + count * sizeof(uint16_t);
}

/* Rows in time order repeat their key's last period, and periods without a key are close together. */
KF_INLINE uint32_t *recent_id(const kf_table *table, const uint32_t *parents, const int64_t *numbers, size_t row) {
    return &table->recent[(parents ? parents[row] : (uint64_t)numbers[row]) % RECENT_SIZE];
}

KF_INLINE size_t guess_pairs(const kf_table *table, const uint32_t *parents, const int64_t *numbers, size_t count,
                             uint32_t *restrict ids, bool by_recent) {
    uint8_t *restrict misses = misses_of(table, count);
    uint16_t *pending = (uint16_t *)table->pending.data;
    if (by_recent && !parents && !table->is_scattered) {
        size_t missed = 0;
#pragma GCC unroll 8
        for (size_t row = 0; row < count; row++)
            if (KF_UNLIKELY(!(ids[row] = *recent_id(table, nullptr, numbers, row))))
                pending[missed++] = (uint16_t)row;
        return missed;
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        ids[row] = by_recent ? *recent_id(table, parents, numbers, row)
                             : table->index[hash_pair(pair_in(parents, numbers, row)) >> (64 - table->index_bits)];
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        kf_table_pair pair = pair_in(parents, numbers, row);
        misses[row] = !is_pair(table, ids[row], &pair);
    }
    return kf_list_rows(misses, count, true, pending);
}

/* Whether two numbers of this table could share a place in `recent`.  */
static void check_closeness(kf_table *table, const int64_t *numbers, size_t count) {
    uint64_t distances = 0,
             base = (uint64_t)(table->count ? kf_table_pair_of(table, 1).number : numbers[0]) - RECENT_SIZE / 2;
    for (size_t row = 0; row < count; row++)
        distances |= (uint64_t)numbers[row] - base;
    table->is_scattered = (table->count && table->is_scattered) || distances >= RECENT_SIZE;
}

KF_INLINE void add_pairs(kf_table *table, const uint32_t *parents, const int64_t *numbers, size_t count,
                         uint32_t *restrict ids) {
    kf_table local = *table;
    uint16_t *pending = (uint16_t *)table->pending.data;
    bool by_recent = local.recent && !local.rest;
    size_t pending_count = by_recent ? guess_pairs(&local, parents, numbers, count, ids, true)
                                     : guess_pairs(&local, parents, numbers, count, ids, false);
    local.newcomers = pending;
    local.newcomer_count = 0;
    size_t repeats = 0;
    for (size_t i = 0; by_recent && local.count > FIRST_TRIAL / 2 && i < pending_count; i++)
        __builtin_prefetch(&local.index[hash_pair(pair_in(parents, numbers, pending[i])) >> (64 - local.index_bits)]);
    for (size_t i = 0; i < pending_count; i++) {
        uint16_t row = pending[i];
        kf_table_pair pair = pair_in(parents, numbers, row);
        if (by_recent && is_pair(&local, ids[row] = *recent_id(&local, parents, numbers, row), &pair)) {
            repeats++;
            continue;
        }
        uint32_t *slot = probe(&local, hash_pair(pair), is_pair, &pair, &ids[row]);
        if (!ids[row]) {
            ids[row] = *slot = (uint32_t)++local.count;
            ((kf_table_pair *)local.entries.data)[local.count] = pair;
            pending[local.newcomer_count++] = row;
        }
        if (by_recent)
            *recent_id(&local, parents, numbers, row) = ids[row];
    }
    local.rest -= local.rest > 0;
    if (by_recent && pending_count - local.newcomer_count - repeats > count / 3)
        local.rest = REST;
    *table = local;
}

KF_HOT static void find_pairs(kf_table *table, const uint32_t *parents, const int64_t *numbers, size_t count,
                              uint32_t *ids) {
    if (!parents && count)
        check_closeness(table, numbers, count);
    if (parents)
        add_pairs(table, parents, numbers, count, ids);
    else
        add_pairs(table, nullptr, numbers, count, ids);
}

bool kf_table_add_pairs(kf_table *table, const uint32_t *parents, const int64_t *numbers, size_t count, uint32_t *ids,
                        kf_error *error) {
    if (!prepare(table, count, false, error) ||
        (!table->recent && table->rows_seen > count && !(table->recent = KF_NEW(uint32_t, RECENT_SIZE, error))))
        return false;
    find_pairs(table, parents, numbers, count, ids);
    return true;
}

KF_INLINE bool is_short_text(const kf_table *table, uint32_t id, const void *text) {
    return memcmp((const kf_short_text *)table->entries.data + id, text, sizeof(kf_short_text)) == 0;
}

typedef struct {
    kf_text text;
    uint32_t hash;
} long_text;

KF_INLINE bool is_long_text(const kf_table *table, uint32_t id, const void *key) {
    const text_entry *entry = (const text_entry *)table->entries.data + id;
    const long_text *wanted = key;
    return entry->text.padding == UINT8_MAX && entry->longer.hash == wanted->hash &&
           kf_text_equal((kf_text){table->long_texts.data + entry->longer.kept_at, entry->longer.size}, wanted->text);
}

/* These write the text's entry after the last, where it is in place if the text is new. */
KF_INLINE uint32_t *probe_short(kf_table *table, kf_text text, uint32_t hash, uint32_t *id) {
    static const uint64_t masks[8] = {~(uint64_t)0, ~(uint64_t)0, ~(uint64_t)0, ~(uint64_t)0};
    uint64_t words[4], padding = (KF_PADDING + text.size) * UINT64_C(0x0101010101010101);
    for (size_t i = 0; i < 4; i++)
        words[i] =
            ((kf_load64(text.data + 8 * i) ^ padding) & kf_load64((const char *)(masks + 4 + i) - text.size)) ^ padding;
    memcpy((text_entry *)table->entries.data + table->count + 1, words, sizeof words);
    return probe(table, (uint64_t)hash << 32, is_short_text, words, id);
}

KF_INLINE uint32_t *probe_long(kf_table *table, long_text key, uint32_t *id) {
    text_entry *entry = (text_entry *)table->entries.data + table->count + 1;
    entry->longer.hash = key.hash;
    entry->longer.size = (uint32_t)key.text.size;
    entry->longer.kept_at = (uint32_t)table->long_texts.size;
    entry->text.padding = UINT8_MAX;
    uint32_t *slot = probe(table, (uint64_t)key.hash << 32, is_long_text, &key, id);
    if (!*id)
        kf_buffer_add_text(&table->long_texts, key.text);
    return slot;
}

KF_INLINE kf_text text_in(const kf_cells *cells, size_t row) {
    return kf_text_between(cells->text + cells->spans[row].start, cells->text + cells->spans[row].end);
}

KF_INLINE const uint32_t *first_place(const kf_table *table, size_t row) {
    return &table->index[((const uint32_t *)table->row_hashes.data)[row] >> (32 - table->index_bits)];
}

/* A long text is three reads away, each of which needs the one before. */
KF_INLINE void prefetch_ahead(const kf_table *table, const uint16_t *rows, size_t at, size_t count) {
    const text_entry *entries = (const text_entry *)table->entries.data;
    __builtin_prefetch(first_place(table, rows[KF_MIN(at + 24, count - 1)]));
    if (!table->long_texts.size)
        return;
    __builtin_prefetch(&entries[*first_place(table, rows[KF_MIN(at + 16, count - 1)])]);
    const text_entry *entry = &entries[*first_place(table, rows[KF_MIN(at + 8, count - 1)])];
    const char *text = table->long_texts.data + KF_MIN(entry->longer.kept_at, table->long_texts.size);
    __builtin_prefetch(text);
    __builtin_prefetch(text + 64);
}

KF_HOT static void add_texts(kf_table *table, const kf_cells *cells, size_t pending_count, uint32_t *ids) {
    uint32_t *row_hashes = (uint32_t *)table->row_hashes.data;
    uint16_t *pending = (uint16_t *)table->pending.data;
    table->newcomers = pending;
    table->newcomer_count = 0;
    for (size_t i = 0; i < pending_count; i++) {
        kf_text text = text_in(cells, pending[i]);
        if (text.size > KF_SHORT_TEXT)
            row_hashes[pending[i]] = (uint32_t)XXH3_64bits(text.data, text.size);
    }
    for (size_t i = 0; i < pending_count && !table->long_texts.failed; i++) {
        prefetch_ahead(table, pending, i, pending_count);
        uint16_t row = pending[i];
        kf_text text = text_in(cells, row);
        bool is_long = text.size > KF_SHORT_TEXT;
        uint32_t hash = row_hashes[row];
        uint32_t *slot =
            is_long ? probe_long(table, (long_text){text, hash}, &ids[row]) : probe_short(table, text, hash, &ids[row]);
        if (ids[row])
            continue;
        ids[row] = *slot = (uint32_t)++table->count;
        ((uint32_t *)table->hashes.data)[table->count] = hash;
        pending[table->newcomer_count++] = row;
    }
}

static bool hash_texts(kf_table *table, const kf_kernels *kernels, const kf_cells *cells, uint32_t *ids,
                       kf_error *error) {
    uint32_t *row_hashes = kf_array_cover(&table->row_hashes, cells->count + KF_LANES, sizeof *row_hashes, error);
    if (!row_hashes || !kf_array_cover(&table->hashes, table->count + cells->count, sizeof *row_hashes, error) ||
        !prepare(table, cells->count, true, error))
        return false;
    kf_text_index index = {table->index, 32 - table->index_bits, (const kf_short_text *)table->entries.data};
    add_texts(table, cells, kernels->find_texts(cells, &index, row_hashes, ids, (uint16_t *)table->pending.data), ids);
    return kf_buffer_check(&table->long_texts, error);
}

/* Whether all of the numbers have a place in `numbered`, which they are turned into. */
KF_INLINE bool find_places(const kf_table *table, uint32_t *numbers, size_t count) {
    uint32_t least = table->least_number, distances = 0;
    for (size_t row = 0; row < count; row++)
        distances |= numbers[row] -= least;
    return distances < NUMBERED_SIZE;
}

KF_INLINE bool recall(const uint32_t *numbered, const uint32_t *places, size_t count, uint32_t *restrict ids) {
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++)
        if (KF_UNLIKELY(!(ids[row] = numbered[places[row]])))
            return false;
    return true;
}

/* Roads and sensors are often numbered, and a batch of known numbers needs no hashing. */
KF_HOT bool kf_table_add_texts(kf_table *table, const kf_kernels *kernels, const kf_cells *cells, uint32_t *ids,
                               kf_error *error) {
    size_t count = cells->count;
    bool is_resting = table->rest;
    table->rest -= is_resting;
    if (!table->count || !table->is_roomy || is_resting)
        return hash_texts(table, kernels, cells, ids, error);
    uint32_t *places = kf_array_cover(&table->places, count, sizeof *places, error);
    if (!places)
        return false;
    bool are_numbers = kernels->number_texts(cells, places);
    if (are_numbers && !table->numbered) {
        table->least_number = places[0] < NUMBERED_SIZE ? 0 : places[0] - NUMBERED_SIZE / 2;
        if (!(table->numbered = KF_NEW(uint32_t, NUMBERED_SIZE, error)))
            return false;
    }
    if (!are_numbers || !find_places(table, places, count)) {
        table->rest = REST;
        return hash_texts(table, kernels, cells, ids, error);
    }
    if (recall(table->numbered, places, count, ids)) {
        table->rows_seen += count;
        table->newcomer_count = 0;
        return true;
    }
    if (!hash_texts(table, kernels, cells, ids, error))
        return false;
    for (size_t row = 0; row < count; row++)
        table->numbered[places[row]] = ids[row];
    return true;
}
