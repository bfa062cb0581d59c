/* One walk over the plan serves both ways. It copies all that the plan points to into an arena: from memory, noting
 * each piece down, or from those notes. */
#include "cluster/shipping.h"

#include <xxhash.h>

typedef struct {
    kf_buffer *packed; /* Null when unpacking */
    kf_text rest;
    kf_arena arena;
    kf_error *error;
    bool failed;
} journey;

static bool take(journey *walk, size_t size, kf_text *piece) {
    if (size > walk->rest.size)
        return kf_fail(walk->error, "the job's plan is cut short");
    *piece = (kf_text){walk->rest.data, size};
    walk->rest = (kf_text){walk->rest.data + size, walk->rest.size - size};
    return true;
}

/* When unpacking, `original` is an address in another process, which only tells whether there is anything. */
static void *carry(journey *walk, const void *original, size_t size) {
    if (!original || walk->failed)
        return nullptr;
    kf_text piece = {original, size};
    if (walk->packed)
        kf_buffer_add_text(walk->packed, piece);
    char *copy = walk->packed || take(walk, size, &piece) ? kf_arena_copy(&walk->arena, piece, walk->error) : nullptr;
    walk->failed = !copy;
    return copy;
}

#define CARRY(walk, items, count) carry(walk, items, (count) * sizeof *(items))

static const char *carry_string(journey *walk, const char *original) {
    size_t length = original && walk->packed ? strlen(original) : 0;
    const size_t *carried = CARRY(walk, &length, 1);
    return carried ? carry(walk, original, *carried) : nullptr;
}

static const kf_text *carry_texts(journey *walk, const kf_text *original, size_t count) {
    kf_text *texts = CARRY(walk, original, count);
    for (size_t i = 0; texts && i < count; i++)
        texts[i].data = carry(walk, texts[i].data, texts[i].size);
    return texts;
}

static const kf_layout *carry_layout(journey *walk, const kf_layout *original, size_t field_count) {
    kf_layout *layout = CARRY(walk, original, 1);
    if (!layout)
        return nullptr;
    kf_place *places = CARRY(walk, layout->places, field_count);
    for (size_t i = 0; places && i < field_count; i++)
        places[i].time.format = carry_string(walk, places[i].time.format);
    layout->places = places;
    layout->header.data = carry(walk, layout->header.data, layout->header.size);
    return layout;
}

static void carry_sources(journey *walk, kf_plan *plan) {
    plan->sources = CARRY(walk, plan->sources, plan->source_count);
    plan->layouts = carry(walk, plan->layouts, plan->source_count * sizeof(const kf_layout *));
    const kf_layout *previous = nullptr, *previous_copy = nullptr;
    for (size_t i = 0; !walk->failed && i < plan->source_count; i++) {
        plan->sources[i].stream = nullptr;
        plan->sources[i].path.name = carry_string(walk, plan->sources[i].path.name);
        if (plan->layouts[i] != previous)
            previous_copy = carry_layout(walk, previous = plan->layouts[i], plan->field_count);
        plan->layouts[i] = previous_copy;
    }
}

static void carry_columns(journey *walk, kf_plan *plan) {
    size_t columns = 0;
    for (size_t i = 0; !walk->failed && !columns && i < plan->source_count; i++)
        columns = plan->layouts[i] ? plan->layouts[i]->columns : 0;
    plan->cuts = CARRY(walk, plan->cuts, columns);
    kf_heading *headings = CARRY(walk, plan->headings, columns);
    for (size_t i = 0; headings && i < columns; i++)
        headings[i].name = carry_string(walk, headings[i].name);
    plan->headings = headings;
}

static void carry_fields(journey *walk, kf_plan *plan) {
    kf_field *fields = CARRY(walk, plan->fields, plan->field_count);
    for (size_t i = 0; fields && i < plan->field_count; i++) {
        fields[i].name = carry_string(walk, fields[i].name);
        fields[i].unit = carry_string(walk, fields[i].unit);
    }
    plan->fields = fields;
    plan->keys.items = CARRY(walk, plan->keys.items, plan->keys.count);
    plan->values.items = CARRY(walk, plan->values.items, plan->values.count);
    for (size_t i = 0; i < KF_MAX_WANTED; i++)
        plan->wanted[i].items = CARRY(walk, plan->wanted[i].items, plan->wanted[i].count);
}

static void carry_filters(journey *walk, kf_plan *plan) {
    kf_filter *filters = CARRY(walk, plan->filters, plan->filter_count);
    for (size_t i = 0; filters && i < plan->filter_count; i++) {
        filters[i].texts = carry_texts(walk, filters[i].texts, filters[i].count);
        filters[i].numbers = CARRY(walk, filters[i].numbers, filters[i].count);
    }
    plan->filters = filters;
    plan->missing_words = carry_texts(walk, plan->missing_words, plan->missing_word_count);
    plan->missing_numbers = CARRY(walk, plan->missing_numbers, plan->missing_number_count);
}

static const kf_plan *carry_plan(journey *walk, const kf_plan *original) {
    kf_plan *plan = CARRY(walk, original, 1);
    if (!plan)
        return nullptr;
    carry_sources(walk, plan);
    carry_columns(walk, plan);
    carry_fields(walk, plan);
    carry_filters(walk, plan);
    return walk->failed ? nullptr : plan;
}

bool kf_plan_pack(const kf_plan *plan, kf_buffer *bytes, kf_error *error) {
    journey walk = {.packed = bytes, .error = error};
    bool ok = carry_plan(&walk, plan);
    kf_arena_release(&walk.arena);
    uint64_t checksum = XXH3_64bits(bytes->data, bytes->size);
    kf_buffer_add(bytes, &checksum, sizeof checksum);
    return ok && kf_buffer_check(bytes, error);
}

/* The counts and indexes in a plan are trusted from here on. */
static bool take_checksum(kf_text *bytes, kf_error *error) {
    bool has_room = bytes->size >= sizeof(uint64_t);
    bytes->size -= has_room ? sizeof(uint64_t) : 0;
    return (has_room && kf_load64(bytes->data + bytes->size) == XXH3_64bits(bytes->data, bytes->size)) ||
           kf_fail(error, "the job's plan is damaged");
}

static bool reload_zone(kf_plan *plan, const kf_zone **zone, const char *name, kf_error *error) {
    if (!*zone)
        return true;
    *zone = kf_zone_load(name ? name : "+00:00", &plan->arena, error);
    return *zone != nullptr;
}

bool kf_plan_unpack(kf_plan *plan, kf_text bytes, const kf_input *input, kf_error *error) {
    journey walk = {.rest = bytes, .error = error};
    const kf_plan *carried = take_checksum(&walk.rest, error) ? carry_plan(&walk, plan) : nullptr;
    *plan = carried ? *carried : (kf_plan){};
    plan->arena = walk.arena;
    plan->names = (kf_arena){};
    return carried && reload_zone(plan, &plan->clock.zone, input->tz ? input->tz : input->input_tz, error) &&
           reload_zone(plan, &plan->input_zone, input->input_tz, error);
}
