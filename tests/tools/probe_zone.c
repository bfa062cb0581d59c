/* probe_zone ZONE FROM TO [FROM TO]...
 *
 * Prints what the zone says around each of its transitions in those stretches of seconds, and every 100 days. A line
 * has a number; its offset as an instant; whether it exists as a wall time; and when the clock first reaches it. */
#include "types/zone.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void probe(const kf_zone *zone, int64_t seconds) {
    int64_t instant;
    bool exists = kf_zone_to_instant(zone, seconds, &instant);
    printf("%" PRId64 " %d %d %" PRId64 "\n", seconds, kf_zone_find(zone, seconds).offset, exists,
           exists ? instant : kf_zone_reach(zone, seconds));
}

static void probe_stretch(const kf_zone *zone, int64_t from, int64_t to) {
    for (int64_t at = from; at < to; at += 100L * KF_DAY)
        probe(zone, at);
    for (kf_zone_span span = kf_zone_find(zone, from); span.end < to; span = kf_zone_find(zone, span.end)) {
        const int offsets[] = {0, span.offset, kf_zone_find(zone, span.end).offset};
        for (size_t i = 0; i < KF_COUNT(offsets); i++) {
            probe(zone, span.end + offsets[i] - 1);
            probe(zone, span.end + offsets[i]);
        }
    }
}

int main(int argc, char **argv) {
    kf_arena arena = {};
    kf_error error;
    const kf_zone *zone = kf_zone_load(argc > 1 ? argv[1] : "", &arena, &error);
    if (!zone)
        (void)fprintf(stderr, "%s\n", error.message);
    for (int i = 2; zone && i + 1 < argc; i += 2)
        probe_stretch(zone, strtoll(argv[i], nullptr, 10), strtoll(argv[i + 1], nullptr, 10));
    kf_arena_release(&arena);
    return !zone;
}
