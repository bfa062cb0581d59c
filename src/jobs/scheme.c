#include "jobs/scheme.h"

#include <inttypes.h>
#include <xxhash.h>

static bool parse_signed_length(const char *option, const char *text, kf_length *length, kf_error *error) {
    return !text || kf_length_parse(kf_text_of(text), length) ||
           kf_wrong_call(error, "%s: '%s' is not a length of time", option, KF_SHOW_STRING(text)) ||
           kf_hint(error,
                   "use year, quarter, month, week, day, hour, or a duration such as 90s, 15m, 6h, 3d, 6mo or 10y");
}

bool kf_parse_length_option(const char *option, const char *text, kf_length *length, kf_error *error) {
    return parse_signed_length(option, text, length, error) &&
           (!text || length->months > 0 || length->seconds > 0 ||
            kf_wrong_call(error, "%s: '%s' must be longer than zero", option, KF_SHOW_STRING(text)));
}

bool kf_parse_count_option(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *count,
                           kf_error *error) {
    return !text || (kf_text_to_count(kf_text_of(text), most, count) && *count >= least) ||
           kf_wrong_call(error, "%s: '%s' is not a whole number from %" PRIu64 " to the limit of %" PRIu64, option,
                         KF_SHOW_STRING(text), least, most);
}

void kf_request_length(kf_request *request, kf_length length) {
    if (kf_is_given(length))
        request->time = KF_NEEDED;
    request->needs_clock |= length.seconds > 0 && length.seconds < KF_DAY;
    request->needs_local_days |= length.months || length.seconds > KF_HOUR;
}

static bool check_combination(const kf_grouping *grouping, const kf_scheme *scheme, kf_error *error) {
    const char *needs_per = grouping->grid_offset && !scheme->has_other_grid ? "--grid-offset" : nullptr;
    if (grouping->align)
        needs_per = "--align";
    if (kf_is_given(scheme->every))
        needs_per = "--every";
    if (grouping->per && grouping->session)
        return kf_wrong_call(error, "--session takes the place of --per: give only one");
    if (needs_per && !grouping->per)
        return kf_wrong_call(error, "%s needs --per", needs_per);
    if (grouping->align && grouping->grid_offset)
        return kf_wrong_call(error, "--align and --grid-offset both place the grid: give only one");
    if (grouping->align && strcmp(grouping->align, "first") != 0)
        return kf_wrong_call(error, "--align takes 'first', not '%s'", KF_SHOW_STRING(grouping->align));
    if (grouping->dedupe && strcmp(grouping->dedupe, "first") != 0 && strcmp(grouping->dedupe, "last") != 0)
        return kf_wrong_call(error, "--dedupe takes 'first' or 'last', not '%s'", KF_SHOW_STRING(grouping->dedupe));
    return true;
}

bool kf_scheme_parse(kf_scheme *scheme, const kf_grouping *grouping, kf_request *request, kf_error *error) {
    if (!kf_parse_length_option("--per", grouping->per, &scheme->per, error) ||
        !kf_parse_length_option("--session", grouping->session, &scheme->session, error) ||
        !parse_signed_length("--grid-offset", grouping->grid_offset, &scheme->offset, error) ||
        !check_combination(grouping, scheme, error))
        return false;
    scheme->is_aligned = grouping->align;
    if (grouping->dedupe)
        scheme->dedupe = grouping->dedupe[0] == 'f' ? KF_FIRST_DUPLICATE : KF_LAST_DUPLICATE;
    request->key = KF_IF_PRESENT;
    if (grouping->session || grouping->dedupe)
        request->time = KF_NEEDED;
    kf_request_length(request, scheme->per);
    kf_request_length(request, scheme->every);
    return true;
}

void kf_scheme_align(const kf_scheme *scheme, kf_windows *windows, int64_t origin) {
    if (kf_is_given(scheme->every)) {
        kf_windows_align(windows, origin);
    } else {
        kf_grid_align(&windows->starts, origin);
        windows->pieces = windows->starts;
    }
}

size_t kf_scheme_key_size(const kf_scheme *scheme, kf_text key) {
    const uint8_t *at = (const uint8_t *)key.data;
    for (size_t i = 0; i < scheme->plan->keys.count; i++)
        kf_skip_ordered_text(&at, 0);
    return (size_t)((const char *)at - key.data);
}

size_t kf_scheme_group_size(const kf_scheme *scheme, kf_text key) {
    const uint8_t *at = (const uint8_t *)key.data + kf_scheme_key_size(scheme, key);
    for (int integers = scheme->is_aligned + kf_scheme_has_period(scheme); integers; integers--)
        (void)kf_get_integer(&at);
    return (size_t)((const char *)at - key.data);
}

int64_t kf_hash_to_part(kf_text bytes, size_t parts) {
    return (int64_t)((kf_uint128)XXH3_64bits(bytes.data, bytes.size) * parts >> 64);
}

static kf_text unit_of_work(const kf_scheme *scheme, kf_text key) {
    return (kf_text){key.data,
                     scheme->spans_periods ? kf_scheme_key_size(scheme, key) : kf_scheme_group_size(scheme, key)};
}

static int64_t partition(void *scheme, kf_text key, size_t parts) {
    return kf_hash_to_part(unit_of_work(scheme, key), parts);
}

static bool together(void *scheme, kf_text a, kf_text b) {
    return kf_key_starts_with(a, unit_of_work(scheme, b));
}

bool kf_scheme_prepare(kf_scheme *scheme, const kf_plan *plan, kf_engine_job *job, kf_error *error) {
    kf_windows *windows = &scheme->windows;
    scheme->plan = plan;
    job->order = (kf_order){.parts = 1, .context = scheme, .partition = partition, .together = together};
    kf_length step = kf_is_given(scheme->every) ? scheme->every : scheme->per;
    job->shape.period_seconds = step.seconds + step.months * 2'629'746; /* the mean month */
    if (kf_is_given(scheme->every))
        return kf_windows_init(windows, scheme->per, scheme->every, scheme->offset, plan->clock.zone, error);
    if (kf_is_given(scheme->per))
        kf_grid_init(&windows->starts, scheme->per, scheme->offset, plan->clock.zone);
    windows->pieces = windows->starts;
    return true;
}

size_t kf_scheme_columns(const kf_scheme *scheme, kf_result_column *columns) {
    const kf_plan *plan = scheme->plan;
    size_t count = 0;
    for (; count < plan->keys.count; count++)
        columns[count] =
            (kf_result_column){.name = plan->fields[plan->keys.items[count].field].name, .kind = KF_CELL_KEY};
    if (kf_is_given(scheme->per))
        columns[count++] = (kf_result_column){.name = kf_length_name(scheme->per), .kind = KF_CELL_PERIOD};
    if (kf_is_given(scheme->session)) {
        columns[count++] = (kf_result_column){.name = "start", .kind = KF_CELL_PERIOD};
        columns[count++] = (kf_result_column){.name = "end", .kind = KF_CELL_TIME};
    }
    return count;
}
