/* xxHash picks its vector code when it is compiled, so each set has a copy. They all give the same number. */
#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t checksum(kf_text text) {
    return XXH3_64bits(text.data, text.size);
}
