/* Surveys every file and places the fields in it. A worker has one file open at a time, and keeps nothing of it but a
 * pointer to its finding, which is looked up by its bytes and shared with all files that are alike. */
#include "table/detect/planner.h"

#include <xxhash.h>

enum { FILES_PER_THREAD = 16 };

/* A chained hash table from bytes to a finding or a pool. */
typedef struct entry {
    struct entry *next;
    kf_text key;
    void *value;
} entry;

typedef struct {
    kf_planner *planner;
    kf_lock lock; /* guards the rest, and both arenas */
    entry **buckets;
    size_t next, failed; /* sources; none after the first that failed is started */
    kf_error *error;
} census;

typedef struct {
    census *all;
    kf_survey own, *survey;
    kf_place *places;
    kf_evidence *evidence;
    kf_buffer key;
    size_t pool_key_size; /* the pool's key is the start of the finding's */
    kf_finding draft;
    kf_error error;
} surveyor;

static bool is_like_model(const kf_survey *survey, const kf_survey *model) {
    return survey->outline.width == model->outline.width &&
           survey->outline.dialect.delimiter == model->outline.dialect.delimiter &&
           kf_text_equal(survey->header, model->header);
}

static bool infer_again(const kf_planner *planner, kf_survey *survey, kf_reading_role role, kf_place *place,
                        kf_error *error) {
    kf_roles roles;
    if (!kf_roles_infer(&roles, survey, planner->named, error))
        return false;
    bool is_alike = true;
    for (int other = 0; other < KF_READING_ROLES; other++)
        is_alike &= !roles.places[other].count == !planner->inferred.places[other].count;
    *place = roles.places[role];
    return is_alike ||
           kf_fail(error, "its columns are not laid out like those of %s",
                   KF_SHOW_STRING(kf_source_name(planner->model.source))) ||
           kf_survey_hint_columns(survey, "--key, --time and --value choose columns in all files; here ", error) ||
           kf_locate(error, kf_source_name(survey->source), 0);
}

static bool place_field(const kf_planner *planner, kf_survey *survey, size_t field, kf_place *place, kf_error *error) {
    const kf_binding *binding = &planner->bindings[field];
    kf_kind kind = planner->fields[field].kind;
    if (is_like_model(survey, &planner->model) || kind == KF_DERIVED) {
        *place = binding->place;
        return true;
    }
    if (!survey->rows) {
        *place = (kf_place){.count = 0};
        return true;
    }
    if (binding->role == KF_READING_ROLES || (binding->names.count && survey->names))
        return kf_survey_place(survey, binding->names, kind, binding->option, place, error);
    if (!infer_again(planner, survey, binding->role, place, error))
        return false;
    place->count = kind == KF_TEXT ? 1 : place->count;
    return true;
}

static bool has_same_names(const kf_survey *survey, const kf_survey *model) {
    for (size_t i = 0; survey->names && model->names && i < model->outline.width; i++)
        if (!kf_text_equal(survey->names[i], model->names[i]))
            return false;
    return !survey->names == !model->names;
}

static bool check_whole_rows(const kf_survey *survey, const kf_survey *model, kf_error *error) {
    bool has_same_dialect = survey->outline.dialect.delimiter == model->outline.dialect.delimiter;
    if (!survey->outline.width ||
        (has_same_dialect && survey->outline.width == model->outline.width && has_same_names(survey, model)))
        return true;
    return kf_fail(error, "its %s from %s", has_same_dialect ? "columns differ" : "delimiter differs",
                   KF_SHOW_STRING(kf_source_name(model->source))) ||
           kf_hint(error, "rows are passed on unchanged, so all files need the same header and delimiter") ||
           kf_locate(error, kf_source_name(survey->source), 0);
}

static uint8_t find_mark_elsewhere(kf_survey *survey) {
    const kf_outline *outline = &survey->outline;
    const kf_profile *columns = kf_survey_columns(survey);
    kf_evidence evidence = {};
    for (size_t i = outline->first; i < outline->count; i++) {
        const kf_cell_row *cells = kf_outline_is_row(outline, i) ? kf_outline_read(outline, i) : nullptr;
        for (size_t column = 0; cells && column < outline->width; column++)
            if (columns[column].kind == KF_LOOKS_NUMBER && !columns[column].counts[KF_LOOKS_TEXT])
                kf_evidence_add_mark(&evidence, cells->items[column]);
    }
    return evidence.votes[KF_POINT] && evidence.votes[KF_COMMA] ? KF_UNDECIDED : evidence.first_answer;
}

static void gather_evidence(surveyor *worker) {
    const kf_planner *planner = worker->all->planner;
    const kf_outline *outline = &worker->survey->outline;
    size_t field_count = planner->plan->field_count;
    memset(worker->evidence, 0, field_count * sizeof *worker->evidence);
    for (size_t i = outline->first; i < outline->count; i++)
        if (kf_outline_is_row(outline, i))
            kf_evidence_add_row(worker->evidence, kf_outline_read(outline, i), worker->places, 0);
    worker->draft = (kf_finding){.has_more = !outline->is_whole};
    for (size_t i = 0; i < field_count; i++)
        if (planner->fields[i].kind == KF_NUMBER && worker->evidence[i].is_marked &&
            !worker->evidence[i].first_answer) {
            worker->draft.mark_elsewhere = find_mark_elsewhere(worker->survey);
            break;
        }
}

static bool check_numbers(const surveyor *worker, kf_error *error) {
    const kf_planner *planner = worker->all->planner;
    for (size_t i = 0; i < planner->plan->field_count && !planner->rules.mark; i++)
        if (worker->evidence[i].has_quality_code)
            return kf_fail(error, "column %u: the comma in numbers like +0214,1 may mark decimals or a quality code",
                           worker->places[i].columns[0] + 1) ||
                   kf_hint(
                       error,
                       "add --decimal-mark , for decimals; for NOAA's ISD, use its fixed-width files with --fixed") ||
                   kf_locate(error, kf_source_name(worker->survey->source), 0);
    return true;
}

static void build_key(surveyor *worker) {
    const kf_planner *planner = worker->all->planner;
    const kf_survey *survey = worker->survey;
    kf_buffer *key = &worker->key;
    const size_t shape[] = {survey->outline.width, (size_t)survey->outline.dialect.delimiter, survey->header.size};
    const uint8_t extent[] = {worker->draft.has_more, worker->draft.mark_elsewhere};
    key->size = 0;
    kf_buffer_add(key, shape, sizeof shape);
    kf_buffer_add_text(key, survey->header);
    worker->pool_key_size = key->size;
    kf_buffer_add(key, extent, sizeof extent);
    for (size_t i = 0; i < planner->plan->field_count; i++) {
        const kf_place *place = &worker->places[i];
        kf_verdict verdict = kf_evidence_judge(&worker->evidence[i], place, &planner->rules);
        const char *unit = kf_evidence_unit(&worker->evidence[i]);
        kf_buffer_add(key, &place->count, sizeof place->count);
        kf_buffer_add(key, place->columns, place->count * sizeof *place->columns);
        kf_buffer_add(key, &verdict, sizeof verdict);
        kf_buffer_add(key, unit, strlen(unit) + 1);
    }
}

/* A new entry has no value. */
static entry *look_up(census *all, kf_text key, kf_error *error) {
    kf_planner *planner = all->planner;
    entry **bucket = &all->buckets[XXH3_64bits(key.data, key.size) % planner->plan->source_count];
    for (entry *known = *bucket; known; known = known->next)
        if (kf_text_equal(known->key, key))
            return known;
    entry *added = KF_ARENA_NEW(&planner->arena, entry, 1, error);
    key.data = added ? kf_arena_copy(&planner->arena, key, error) : nullptr;
    if (!key.data)
        return nullptr;
    *added = (entry){*bucket, key, nullptr};
    return *bucket = added;
}

static kf_pool *find_pool(surveyor *worker, kf_error *error) {
    entry *found = look_up(worker->all, (kf_text){worker->key.data, worker->pool_key_size}, error);
    if (found && !found->value)
        found->value = KF_ARENA_NEW(&worker->all->planner->arena, kf_pool, 1, error);
    return found ? found->value : nullptr;
}

static kf_finding *new_finding(surveyor *worker, kf_error *error) {
    kf_planner *planner = worker->all->planner;
    kf_arena *arena = &planner->plan->arena;
    size_t field_count = planner->plan->field_count;
    kf_finding made = worker->draft;
    kf_text header = worker->survey->header;
    header.data = kf_arena_copy(arena, header, error);
    made.pool = header.data ? find_pool(worker, error) : nullptr;
    made.places = made.pool ? KF_ARENA_NEW(arena, kf_place, field_count, error) : nullptr;
    made.spellings = made.places ? KF_ARENA_NEW(&planner->arena, kf_column_spelling, field_count, error) : nullptr;
    kf_finding *finding = made.spellings ? KF_ARENA_NEW(arena, kf_finding, 1, error) : nullptr;
    for (size_t i = 0; finding && i < field_count; i++) {
        made.places[i] = worker->places[i];
        made.spellings[i].verdict = kf_evidence_judge(&worker->evidence[i], &made.places[i], &planner->rules);
        made.spellings[i].unit = kf_arena_copy(arena, kf_text_of(kf_evidence_unit(&worker->evidence[i])), error);
        if (!made.spellings[i].unit)
            return nullptr;
    }
    made.layout = (kf_layout){worker->survey->outline.width, made.places, header};
    if (finding)
        *finding = made;
    return finding;
}

static kf_finding *share_finding(surveyor *worker, kf_error *error) {
    kf_lock_take(&worker->all->lock);
    entry *found = look_up(worker->all, kf_buffer_text(&worker->key), error);
    if (found && !found->value)
        found->value = new_finding(worker, error);
    kf_finding *finding = found ? found->value : nullptr;
    for (size_t i = 0; finding && i < worker->all->planner->plan->field_count; i++) {
        finding->spellings[i].numbers += worker->evidence[i].numbers;
        finding->spellings[i].with_unit += worker->evidence[i].with_unit;
    }
    kf_lock_drop(&worker->all->lock);
    return finding;
}

static bool survey_source(surveyor *worker, size_t index, kf_error *error) {
    kf_planner *planner = worker->all->planner;
    kf_source *source = &planner->plan->sources[index];
    kf_survey *survey = worker->survey = source == planner->model.source ? &planner->model : &worker->own;
    if ((survey == &worker->own && !kf_survey_take(survey, source, &planner->access, &planner->rules, error)) ||
        (planner->request->whole_rows && !check_whole_rows(survey, &planner->model, error)))
        return false;
    for (size_t i = 0; i < planner->plan->field_count; i++)
        if (!place_field(planner, survey, i, &worker->places[i], error)) {
            if (!planner->fields[i].is_only_checked)
                return false;
            worker->places[i] = (kf_place){.count = 0};
        }
    gather_evidence(worker);
    if (!check_numbers(worker, error))
        return false;
    build_key(worker);
    kf_file_facts *facts = &planner->files[index];
    facts->titles = survey->titles;
    facts->descriptions = survey->descriptions;
    facts->finding = kf_buffer_check(&worker->key, error) ? share_finding(worker, error) : nullptr;
    return facts->finding != nullptr;
}

/* Records how the last source went, and takes the next. */
static bool claim(census *all, const kf_error *failure, size_t *source) {
    kf_lock_take(&all->lock);
    if (failure && *source < all->failed) {
        all->failed = *source;
        *all->error = *failure;
    }
    *source = all->next++;
    bool is_claimed = *source < all->failed;
    kf_lock_drop(&all->lock);
    return is_claimed;
}

static void survey_sources(void *context, size_t) {
    surveyor worker = {.all = context};
    size_t field_count = worker.all->planner->plan->field_count, source = 0;
    worker.places = KF_NEW(kf_place, field_count, &worker.error);
    worker.evidence = KF_NEW(kf_evidence, field_count, &worker.error);
    for (bool ok = true; claim(worker.all, ok ? nullptr : &worker.error, &source);)
        ok = worker.places && worker.evidence && survey_source(&worker, source, &worker.error);
    kf_free(worker.places);
    kf_free(worker.evidence);
    kf_buffer_release(&worker.key);
    kf_survey_release(&worker.own);
}

bool kf_planner_survey_all(kf_planner *planner, kf_error *error) {
    size_t count = planner->plan->source_count;
    census all = {.planner = planner, .lock = KF_LOCK_INIT, .failed = count, .error = error};
    all.buckets = KF_ARENA_NEW(&planner->arena, entry *, count, error);
    planner->files = all.buckets ? KF_ARENA_NEW(&planner->arena, kf_file_facts, count, error) : nullptr;
    if (!planner->files)
        return false;
    /* Opening a file elsewhere takes long enough to be worth a thread. */
    size_t worth = planner->access.opener ? count : count / FILES_PER_THREAD;
    kf_threads_run(KF_MAX(KF_MIN(planner->threads, worth), 1), survey_sources, &all);
    return all.failed == count;
}
