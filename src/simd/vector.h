/* Vector types of VECTOR_SIZE bytes, which a kernel set defines first. The compiler supplies their operators; a
 * comparison gives all ones or zero in each element. */
#include "simd/kernels.h"

typedef uint8_t bytes [[gnu::vector_size(VECTOR_SIZE)]];
typedef int8_t chars [[gnu::vector_size(VECTOR_SIZE)]];
typedef int32_t ints [[gnu::vector_size(VECTOR_SIZE)]];
typedef uint32_t naturals [[gnu::vector_size(VECTOR_SIZE)]];
typedef float floats [[gnu::vector_size(VECTOR_SIZE)]];
typedef uint64_t words [[gnu::vector_size(VECTOR_SIZE)]];
typedef int64_t longs [[gnu::vector_size(VECTOR_SIZE)]];

/* A lane of each of several places, and the lane that follows it there. */
typedef struct {
    bytes head, tail;
} lane_pairs;

/* The same bytes as they are quickest to load, with the two lanes of a place side by side. */
typedef struct {
    bytes low, high;
} wholes;

enum { INTS = VECTOR_SIZE / 4, WORDS = VECTOR_SIZE / 8 };

KF_INLINE words load(const void *from) {
    words vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

KF_INLINE void store(void *to, words vector) {
    memcpy(to, &vector, sizeof vector);
}
