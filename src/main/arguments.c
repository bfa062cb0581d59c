#include "main/arguments.h"

#include "base/limits.h"
#include "base/near_miss.h"

#include <getopt.h>

enum { OPERAND = 1, FIRST_LONG = 256 };

typedef struct {
    kf_call *call;
    kf_option_list list;
    size_t argument_count;
    kf_arena *arena;
} parser;

static bool append(parser *p, kf_list *list, const char *item, kf_error *error) {
    if (!list->items)
        list->items = KF_ARENA_NEW(p->arena, const char *, p->argument_count, error);
    if (list->items)
        ((const char **)list->items)[list->count++] = item;
    return list->items != nullptr;
}

/* 256M, 1.5G, 4GiB or a number of bytes. Units count in 1024s. */
static bool parse_bytes(kf_text text, uint64_t *bytes) {
    static const char *const UNITS[][3] = {
        {"", "B", "B"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}, {"T", "TB", "TiB"}};
    kf_text number = {text.data, strspn(text.data, "0123456789.")}, whole;
    kf_text unit = kf_text_trim(kf_text_between(text.data + number.size, text.data + text.size));
    uint64_t units = 0, fraction = 0, scale = 1;
    (void)kf_text_split(&number, '.', &whole);
    if (!kf_text_to_count(whole, UINT64_MAX, &units) ||
        (number.data && (number.size > 6 || !kf_text_to_count(number, UINT64_MAX, &fraction))))
        return false;
    for (size_t i = 0; i < number.size; i++)
        scale *= 10;
    for (size_t power = 0; power < KF_COUNT(UNITS); power++) {
        if (kf_text_is(unit, UNITS[power][0]) || kf_text_is(unit, UNITS[power][1]) ||
            kf_text_is(unit, UNITS[power][2])) {
            kf_uint128 exact = (((kf_uint128)units * scale + fraction) << (10 * power)) / scale;
            *bytes = (uint64_t)exact;
            return exact <= SIZE_MAX / 4;
        }
    }
    return false;
}

static bool store_number(const kf_option *option, const char *text, size_t *field, kf_error *error) {
    uint64_t number = 0;
    if (option->type != KF_BYTES) {
        unsigned least = option->type == KF_POSITIVE;
        if (!kf_text_to_count(kf_text_of(text), SIZE_MAX, &number) || number < least)
            return kf_wrong_call(error, "--%s: '%s' is not a whole number from %u up", option->name,
                                 KF_SHOW_STRING(text), least);
    } else if (!parse_bytes(kf_text_of(text), &number) || number < KF_MIN_MEMORY) {
        return kf_wrong_call(error, "--%s: '%s' is not a size from %zuM up", option->name, KF_SHOW_STRING(text),
                             KF_MIN_MEMORY / KF_MIB) ||
               kf_hint(error, "write it like 256M or 4G");
    }
    *field = (size_t)number;
    return true;
}

static bool store(parser *p, const kf_option *option, const char *text, kf_error *error) {
    void *field = (char *)p->call + option->offset;
    switch (option->type) {
    case KF_FLAG:
        *(bool *)field = true;
        return true;
    case KF_STRING:
        *(const char **)field = text;
        return true;
    case KF_STRINGS:
        return append(p, field, text, error);
    default:
        return store_number(option, text, field, error);
    }
}

static const kf_option *find_by_name(const kf_option_list *list, kf_text name) {
    for (size_t i = 0; i < list->count; i++)
        if (list->options[i]->name && kf_text_equal(name, kf_text_of(list->options[i]->name)))
            return list->options[i];
    return nullptr;
}

static const kf_option *find_by_letter(const kf_option_list *list, int letter) {
    for (size_t i = 0; i < list->count; i++)
        if (list->options[i]->letter == letter)
            return list->options[i];
    return nullptr;
}

static bool refuse_name(const parser *p, kf_text name, kf_error *error) {
    kf_option_list all = kf_options_of(KF_ALL_OPTIONS);
    if (find_by_name(&all, name))
        return kf_wrong_call(error, "--%s does not apply to this command", KF_SHOW(name));
    kf_near_miss meant = {name};
    for (size_t i = 0; i < p->list.count; i++)
        if (p->list.options[i]->name)
            kf_near_miss_offer(&meant, p->list.options[i]->name);
    return kf_wrong_call(error, "there is no option --%s", KF_SHOW(name)) ||
           (meant.best && kf_hint(error, "did you mean --%s?", meant.best));
}

/* `word` is the argument that getopt_long has just looked at, and `result` what it returned. */
static bool take_option(parser *p, const char *word, int result, kf_error *error) {
    const kf_option *option;
    if (word[1] == '-') {
        /* Looked up again because getopt_long accepts abbreviations, which a new option would break. */
        kf_text name = {word + 2, strcspn(word + 2, "=")};
        option = find_by_name(&p->list, name);
        if (!option)
            return refuse_name(p, name, error);
    } else {
        char letter = (char)(result == '?' || result == ':' ? optopt : result);
        option = find_by_letter(&p->list, letter);
        if (!option)
            return kf_wrong_call(error, "this command has no option -%s", KF_SHOW(((kf_text){&letter, 1})));
    }
    if (result == ':')
        return kf_wrong_call(error, "%s needs an argument: %s", kf_option_name_of(option).string, option->argument);
    if (result == '?')
        return kf_wrong_call(error, "%s takes no argument", kf_option_name_of(option).string);
    return store(p, option, optarg, error);
}

typedef struct {
    char letters[2 * KF_MOST_OPTIONS + 3];
    struct option names[KF_MOST_OPTIONS + 1];
} getopt_tables;

static getopt_tables tabulate(const kf_option_list *list) {
    getopt_tables tables = {"-:"}; /* operands in order, and no messages */
    char *letter = tables.letters + 2;
    struct option *name = tables.names;
    for (size_t i = 0; i < list->count; i++) {
        const kf_option *option = list->options[i];
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->argument)
            *letter++ = ':';
        if (option->name)
            *name++ = (struct option){option->name, option->argument != nullptr, nullptr, FIRST_LONG + (int)i};
    }
    return tables;
}

static bool check_engine(const kf_cluster *cluster, kf_error *error) {
    return cluster->engine || !(cluster->dry_run || cluster->engine_settings.count) ||
           kf_wrong_call(error, "%s needs --engine", cluster->dry_run ? "--dry-run" : "--engine-set");
}

bool kf_arguments_parse(kf_call *call, unsigned sets, int argc, char *const *argv, kf_arena *arena, kf_error *error) {
    parser p = {call, kf_options_of(sets), (size_t)argc, arena};
    getopt_tables tables = tabulate(&p.list);
    kf_list *paths = &call->settings.input.paths;
    optind = 0;
    for (int at = 1, result; (result = getopt_long(argc, argv, tables.letters, tables.names, nullptr)) != -1;
         at = optind)
        if (!(result == OPERAND ? append(&p, paths, optarg, error) : take_option(&p, argv[at], result, error)))
            return false;
    for (int at = optind; at < argc; at++)
        if (!append(&p, paths, argv[at], error))
            return false;
    return check_engine(&call->cluster, error);
}
