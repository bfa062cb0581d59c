#include "jobs/jumble.h"

enum { MOST_LAYER = 4 << 20, READ_AT_ONCE = 2048, PILED_AT_ONCE = 256 };
static_assert(KF_NARROW_LIMIT < INT64_C(1) << 50, "a narrow value fits a kf_jumbled");

KF_HOT bool kf_jumble_order(kf_jumble *jumble, kf_error *error) {
    const kf_jumbled *values = (const kf_jumbled *)jumble->mixed.data;
    const size_t count = jumble->mixed.size / sizeof *values;
    kf_jumbled *ordered = (kf_jumbled *)kf_buffer_room(&jumble->ordered, jumble->mixed.size);
    if (!ordered)
        return kf_out_of_memory(error);
    /* A piece's start is kept one place too high, where it moves on to become that of the next. */
    uint32_t *next = (uint32_t *)memset(jumble->starts, 0, sizeof jumble->starts) + 1;
    for (size_t i = 0; i < count; i++)
        next[values[i].piece]++;
    for (uint32_t piece = 0, total = 0; piece < KF_PAGE; piece++) {
        total += next[piece];
        next[piece] = total - next[piece];
    }
    for (size_t i = 0; i < count; i++)
        ordered[next[values[i].piece]++] = values[i];
    jumble->mixed.size = 0;
    return true;
}

bool kf_jumble_add(kf_jumble *jumble, const kf_jumbled *values, size_t count, kf_error *error) {
    kf_buffer_add(&jumble->mixed, values, count * sizeof *values);
    return kf_buffer_check(&jumble->mixed, error) &&
           (jumble->mixed.size < KF_MIN(jumble->layers.limit, MOST_LAYER) ||
            (kf_jumble_order(jumble, error) &&
             kf_spool_add(&jumble->layers, jumble->starts, sizeof jumble->starts, error) &&
             kf_spool_add(&jumble->layers, jumble->ordered.data, jumble->starts[KF_PAGE] * sizeof *values, error)));
}

KF_INLINE bool pile_up(kf_spool *pile, const kf_jumbled *values, size_t count, kf_error *error) {
    kf_piled piled[PILED_AT_ONCE];
    for (size_t done = 0, size; done < count; done += size) {
        size = KF_MIN(count - done, PILED_AT_ONCE);
        for (size_t i = 0; i < size; i++)
            piled[i] = (kf_piled){kf_narrow_to_units(values[done + i].value, values[done + i].places), 1};
        if (!kf_spool_add(pile, piled, size * sizeof *piled, error))
            return false;
    }
    return true;
}

static bool take_from_layers(const kf_spool *layers, size_t piece, kf_spool *pile, kf_error *error) {
    uint32_t starts[KF_PAGE + 1];
    kf_jumbled values[READ_AT_ONCE];
    for (uint64_t layer = 0; layer < kf_spool_size(layers); layer += sizeof starts + starts[KF_PAGE] * sizeof *values) {
        if (!kf_spool_read(layers, layer, starts, sizeof starts, error))
            return false;
        for (size_t at = starts[piece], count; at < starts[piece + 1]; at += count) {
            count = KF_MIN(READ_AT_ONCE, starts[piece + 1] - at);
            if (!kf_spool_read(layers, layer + sizeof starts + at * sizeof *values, values, count * sizeof *values,
                               error) ||
                !pile_up(pile, values, count, error))
                return false;
        }
    }
    return true;
}

KF_HOT bool kf_jumble_take(const kf_jumble *jumble, size_t piece, kf_spool *pile, kf_error *error) {
    const uint32_t *start = &jumble->starts[piece];
    return (!kf_spool_size(&jumble->layers) || take_from_layers(&jumble->layers, piece, pile, error)) &&
           pile_up(pile, (const kf_jumbled *)jumble->ordered.data + start[0], start[1] - start[0], error);
}

void kf_jumble_clear(kf_jumble *jumble) {
    kf_spool_clear(&jumble->layers);
}

void kf_jumble_release(kf_jumble *jumble) {
    kf_spool_release(&jumble->layers);
    kf_buffer_release(&jumble->mixed);
    kf_buffer_release(&jumble->ordered);
}
