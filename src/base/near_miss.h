/* The word that a user most likely meant. Start from {.typed = ...}, and offer every candidate. */
#ifndef KF_BASE_NEAR_MISS_H
#define KF_BASE_NEAR_MISS_H

#include "base/text.h"

typedef struct {
    kf_text typed;
    const char *best; /* Null while none is near */
    size_t distance;
} kf_near_miss;

static inline void kf_near_miss_offer(kf_near_miss *nearest, const char *word) {
    kf_text typed = nearest->typed;
    bool abbreviates = typed.size > 1 && strncmp(word, typed.data, typed.size) == 0;
    size_t distance = abbreviates ? 1 : kf_text_distance(typed, kf_text_of(word));
    if (distance <= 2 + typed.size / 8 && distance < typed.size && (!nearest->best || distance < nearest->distance))
        *nearest = (kf_near_miss){typed, word, distance};
}

#endif
