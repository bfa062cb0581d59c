/* From the mapper's partial totals to records. */
#include "jobs/stats_map.h"

enum { VALUES_PER_RECORD = 700 * KF_TIMED_READING /* so that no reading is split */, INTEGER_MOST = 9 };

/* A page, and a piece of it or KF_WHOLE_PAGE. */
typedef struct {
    kf_group_name page;
    int64_t piece;
} address;

KF_INLINE address address_of(const kf_stats_job *job, kf_group_name piece) {
    return (address){{piece.key, piece.period >> job->page_bits}, piece.period & ((1 << job->page_bits) - 1)};
}

/* Returns where the key ends. */
KF_INLINE uint8_t *begin_record(kf_stats_mapper *mapper, address to, size_t most, kf_error *error) {
    uint8_t *out = kf_groups_begin(&mapper->groups, to.page, mapper->mapping.sorter, INTEGER_MOST + most, error);
    return out && kf_has_piece_keys(mapper->job) ? kf_put_integer(out, to.piece) : out;
}

KF_INLINE uint8_t *begin_values(kf_stats_mapper *mapper, address to, uint8_t kind, size_t column, unsigned places,
                                size_t count, uint8_t **key_end, kf_error *error) {
    uint8_t *out = *key_end = begin_record(mapper, to, (2 * count + 4) * INTEGER_MOST, error);
    if (!out)
        return nullptr;
    *out = kind;
    return kf_put_integer(kf_put_integer(out + 1, (int64_t)column), places);
}

bool kf_stats_emit_wide_value(kf_stats_mapper *mapper, size_t slot, size_t column, kf_int128 units, kf_error *error) {
    uint8_t *key_end, *out = begin_values(mapper, address_of(mapper->job, kf_groups_name(&mapper->groups, slot)),
                                          KF_VALUES, column, KF_SUM_PLACES + 1, 1, &key_end, error);
    return out && kf_sorter_end(mapper->mapping.sorter, key_end, mempcpy(out, &units, sizeof units), error);
}

/* In as many bytes each as the largest needs, which is given first. */
KF_INLINE uint8_t *put_packed(uint8_t *out, const int64_t *numbers, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= (uint64_t)(numbers[i] ^ numbers[i] >> 63);
    size_t width = *out++ = (uint8_t)((64 - __builtin_clzll(bits | KF_PAGE)) / 8 + 1);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, out += width)
        kf_store64(out, (uint64_t)numbers[i]);
    return out;
}

KF_INLINE uint8_t *put_counted(uint8_t *out, const int64_t *values, const uint32_t *counts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out = kf_put_integer(out, values[i] * 2 + (counts != nullptr));
        out = counts ? kf_put_integer(out, counts[i]) : out;
    }
    return out;
}

/* `counts` is null if each value occurs once. */
KF_HOT static bool emit_values(kf_stats_mapper *mapper, size_t slot, size_t column, const int64_t *values,
                               const uint32_t *counts, size_t count, kf_error *error) {
    const bool is_page = mapper->groups.shift;
    const kf_group_name name = mapper->pages.width ? kf_lattice_name(&mapper->pages, &mapper->groups, slot)
                                                   : kf_groups_name(&mapper->groups, slot);
    const address to = is_page ? (address){name, KF_WHOLE_PAGE} : address_of(mapper->job, name);
    for (size_t done = 0, size; done < count; done += size) {
        size = KF_MIN(count - done, VALUES_PER_RECORD);
        uint8_t *key_end, *out = begin_values(mapper, to, is_page ? KF_READINGS : KF_VALUES, column,
                                              mapper->columns[column].places, size, &key_end, error);
        if (!out)
            return false;
        out = is_page ? put_packed(out, values + done, size)
                      : put_counted(out, values + done, counts ? counts + done : nullptr, size);
        if (!kf_sorter_end(mapper->mapping.sorter, key_end, out, error))
            return false;
    }
    return true;
}

/* Many values in a small range go out as a histogram. */
KF_INLINE bool emit_slot_values(kf_stats_mapper *mapper, size_t slot, size_t column, int64_t *values, size_t count,
                                kf_error *error) {
    int64_t least = *values, most = least;
    for (size_t i = 1; i < count; i++)
        least = KF_MIN(least, values[i]), most = KF_MAX(most, values[i]);
    size_t range = (size_t)(most - least), distinct = 0;
    if (range + 1 >= count)
        return emit_values(mapper, slot, column, values, nullptr, count, error);
    mapper->counts.size = 0;
    uint32_t *counts = kf_array_cover(&mapper->counts, range, sizeof *counts, error);
    if (!counts)
        return false;
    for (size_t i = 0; i < count; i++)
        counts[values[i] - least]++;
    for (size_t i = 0; i <= range; i++) {
        values[distinct] = least + (int64_t)i;
        counts[distinct] = counts[i];
        distinct += counts[i] != 0;
    }
    return emit_values(mapper, slot, column, values, counts, distinct, error);
}

/* A small value is one of which a batch fits a 32-bit sum. */
static_assert(KF_BATCH_ROWS / KF_PAGE >= 1, "a small value times KF_PAGE, plus its piece, fits 32 bits too");

/* Keeps the first `size` bytes of each reading, and leaves each slot's start where its end is. */
KF_INLINE void order_values(char *ordered, uint32_t *starts, const uint32_t *slots, const int64_t *values, size_t count,
                            size_t size) {
    const size_t width = (size + sizeof *values - 1) / sizeof *values;
    for (size_t i = 0; i < count; i++) {
        size_t ahead = starts[slots[KF_MIN(i + 40, count - 1)]], place = starts[slots[i]]++;
        __builtin_prefetch(ordered + ahead * size, 1);
        memcpy(ordered + place * size, values + i * width, size);
    }
}

/* Brings each slot's values together by a counting sort, in half the room if they are small. */
KF_HOT static bool emit_listed(kf_stats_mapper *mapper, size_t column, kf_error *error) {
    const kf_partials state = mapper->columns[column];
    const uint32_t *slots = (const uint32_t *)state.listed_slots.data;
    const size_t width = kf_listed_width(mapper);
    const bool is_small = state.tallies.is_small && width == 1;
    int64_t *values = (int64_t *)state.listed_values.data;
    size_t count = state.listed_slots.size / sizeof *slots, slot_count = mapper->groups.count + 1;
    mapper->ends.size = 0;
    void *ordered = kf_array_cover(&mapper->ordered, count, is_small ? sizeof(int32_t) : width * sizeof *values, error);
    uint32_t *ends = ordered ? kf_array_cover(&mapper->ends, slot_count, sizeof *ends, error) : nullptr;
    if (!ends)
        return false;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        ends[slots[i] + 1]++;
    for (size_t slot = 0; slot < slot_count; slot++)
        ends[slot + 1] += ends[slot];
    if (is_small)
        order_values(ordered, ends, slots, values, count, sizeof(int32_t));
    else if (width == 1)
        order_values(ordered, ends, slots, values, count, sizeof *values);
    else
        order_values(ordered, ends, slots, values, count, KF_TIMED_READING * sizeof *values);
    for (size_t slot = 1; slot < slot_count; slot++) {
        size_t start = ends[slot - 1] * width, size = ends[slot] * width - start;
        for (size_t i = 0; i < size; i++)
            values[i] = is_small ? ((const int32_t *)ordered)[start + i] : ((const int64_t *)ordered)[start + i];
        if (size && !(mapper->groups.shift ? emit_values(mapper, slot, column, values, nullptr, size, error)
                                           : emit_slot_values(mapper, slot, column, values, size, error)))
            return false;
    }
    return true;
}

/* One key's tallies in these rows of the lattice, which are of one page. */
KF_HOT static bool emit_page(kf_stats_mapper *mapper, size_t column, size_t key, const kf_lattice_row *rows,
                             size_t row_count, kf_error *error) {
    const kf_partials state = mapper->columns[column];
    const bool has_extremes = mapper->job->traits & KF_USES_EXTREMES;
    int64_t numbers[4][KF_PAGE];
    size_t count = 0;
    for (const kf_lattice_row *row = rows; row < rows + row_count; row++) {
        const kf_tally total = kf_tally_at(&state.tallies, row->start + key);
        __builtin_prefetch((const char *)kf_tally_address(&state.tallies, row->start + key) + 128, 0, 2);
        numbers[0][count] = total.count * KF_PAGE + (row->period & (KF_PAGE - 1));
        numbers[1][count] = total.sum;
        if (has_extremes)
            numbers[2][count] = total.min, numbers[3][count] = total.max;
        count += total.count != 0;
    }
    if (!count)
        return true;
    kf_group_name name = {kf_keys_encoded(&mapper->groups.keys, key), rows->period >> KF_PAGE_BITS};
    uint8_t *key_end, *out = begin_values(mapper, (address){name, KF_WHOLE_PAGE}, KF_TALLIES, column, state.places,
                                          2 * count + 1, &key_end, error);
    if (!out)
        return false;
    out = kf_put_integer(out, (int64_t)count);
    for (size_t i = 0; i < (has_extremes ? 4 : 2); i++)
        out = put_packed(out, numbers[i], count);
    return kf_sorter_end(mapper->mapping.sorter, key_end, out, error);
}

static bool emit_lattice(kf_stats_mapper *mapper, kf_error *error) {
    if (!kf_lattice_list_rows(&mapper->lattice, &mapper->ordered, error))
        return false;
    const kf_lattice_row *rows = (const kf_lattice_row *)mapper->ordered.data;
    size_t count = mapper->ordered.size / sizeof *rows, keys = KF_MIN(mapper->groups.keys.count, mapper->lattice.width);
    for (size_t first = 0, end = 0; first < count; first = end) {
        /* A period that the table numbered twice has two rows, so a page may have too many for one record. */
        while (end < KF_MIN(count, first + KF_PAGE) &&
               rows[end].period >> KF_PAGE_BITS == rows[first].period >> KF_PAGE_BITS)
            end++;
        for (size_t column = 0; column < mapper->job->columns; column++)
            for (size_t key = 1; key <= keys; key++)
                if (!emit_page(mapper, column, key, rows + first, end - first, error))
                    return false;
    }
    return true;
}

KF_INLINE uint8_t *put_column(const kf_stats_job *job, const kf_partials *state, size_t slot, uint8_t *out) {
    const kf_tally total =
        slot * state->tallies.size < state->tallies.slots.size ? kf_tally_at(&state->tallies, slot) : (kf_tally){};
    uint8_t *tag = out++;
    *tag = (uint8_t)(state->places << KF_PLACES_SHIFT);
    if (total.count == 1) {
        *tag |= KF_HAS_ONE;
        out = kf_put_integer(out, total.sum);
    } else if (total.count) {
        *tag |= KF_HAS_TALLY;
        out = kf_put_integer(kf_put_integer(out, total.count), total.sum);
        if (job->traits & KF_USES_EXTREMES)
            out = kf_put_integer(kf_put_integer(out, total.min), total.max);
    }
    if (KF_LIKELY(slot * job->column_size >= state->general.size))
        return out;
    const kf_basics *general = kf_totals_column(job, state->general.data, slot);
    bool has_only_values = job->column_size == sizeof *general && !general->missing;
    if (has_only_values && !general->count)
        return out;
    if (has_only_values && general->count == 1 && !total.count) {
        *tag = KF_ONE_WIDE_TAG;
        return mempcpy(out, &general->min, sizeof general->min);
    }
    *tag |= KF_HAS_GENERAL;
    return mempcpy(out, general, job->column_size);
}

KF_HOT static bool emit_totals(kf_stats_mapper *mapper, kf_error *error) {
    const kf_stats_job *job = mapper->job;
    kf_sorter *sorter = mapper->mapping.sorter;
    size_t most = 2 + 2 * (size_t)KF_ORDERED_MOST + job->columns * (1 + 4 * INTEGER_MOST + job->column_size);
    for (size_t slot = 1; slot <= mapper->groups.count; slot++) {
        const address place = address_of(job, kf_groups_name(&mapper->groups, slot));
        uint8_t *key_end = begin_record(mapper, (address){place.page, KF_WHOLE_PAGE}, most, error);
        if (!key_end)
            return false;
        uint8_t *out = key_end + 2;
        key_end[0] = KF_TOTALS;
        key_end[1] = (uint8_t)place.piece;
        if (mapper->groups.sessions.count) {
            kf_stretch stretch = kf_session_at(&mapper->groups.sessions, slot)->stretch;
            out = kf_put_ordered_time(kf_put_ordered_time(out, stretch.first), stretch.last);
        }
        for (size_t column = 0; column < job->columns; column++)
            out = put_column(job, &mapper->columns[column], slot, out);
        if (!kf_sorter_end(sorter, key_end, out, error))
            return false;
    }
    return true;
}

/* Listed readings and values stand for their tallies. */
static bool has_totals(const kf_stats_mapper *mapper) {
    bool has_any = !(mapper->job->traits & KF_USES_RANKS) || mapper->groups.sessions.count;
    for (size_t column = 0; column < mapper->job->columns; column++)
        has_any |= mapper->columns[column].general.size > 0;
    return has_any && !mapper->groups.shift;
}

bool kf_stats_flush(void *state, kf_error *error) {
    kf_stats_mapper *mapper = state;
    const kf_stats_job *job = mapper->job;
    if (mapper->lattice.width ? !emit_lattice(mapper, error) : has_totals(mapper) && !emit_totals(mapper, error))
        return false;
    for (size_t column = 0; column < job->columns; column++) {
        kf_partials *each = &mapper->columns[column];
        if (each->listed_slots.size && !emit_listed(mapper, column, error))
            return false;
        kf_tallies_clear(&each->tallies);
        each->general.size = each->listed_slots.size = each->listed_values.size = 0;
    }
    kf_groups_clear(&mapper->groups);
    kf_lattice_clear(&mapper->lattice, mapper->rows);
    kf_lattice_clear(&mapper->pages, mapper->rows);
    mapper->rows = mapper->groups.shift = 0;
    return true;
}
