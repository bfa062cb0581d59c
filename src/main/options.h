/* The one table of options, which feeds the parser, the help, the man page and the completions. */
#ifndef KF_MAIN_OPTIONS_H
#define KF_MAIN_OPTIONS_H

#include "base/text.h"
#include "cluster/cluster.h"

#include <keyfold/main.h>

/* All that a command line can say. */
typedef struct {
    kf_settings settings;
    kf_command_options options;
    kf_cluster cluster;
    bool counters, quiet, help, version;
} kf_call;

typedef enum {
    KF_FLAG,     /* bool */
    KF_STRING,   /* const char * */
    KF_STRINGS,  /* kf_list */
    KF_COUNTING, /* size_t, from 0 */
    KF_POSITIVE, /* size_t, from 1 */
    KF_BYTES,    /* size_t, from KF_MIN_MEMORY; written like 256M */
} kf_option_type;

typedef struct {
    char letter;          /* or 0 */
    const char *name;     /* or null */
    const char *argument; /* FILE and DIR complete as paths; null for a flag */
    kf_option_type type;
    size_t offset; /* in kf_call */
    const char *help;
    const char *words; /* to complete the argument with, between spaces; or null */
} kf_option;

/* A group without `sets` belongs to every command. Groups of one title follow each other. */
typedef struct {
    const char *title;
    unsigned sets;
    const kf_option *options;
    size_t count;
} kf_option_group;

enum { KF_MOST_OPTIONS = 96, KF_ALL_OPTIONS = 0xffff };

/* The options that a command with these sets takes, in the order of the help. */
typedef struct {
    const kf_option *options[KF_MOST_OPTIONS];
    const kf_option_group *groups[KF_MOST_OPTIONS];
    size_t count;
} kf_option_list;

kf_option_list kf_options_of(unsigned sets);

static inline bool kf_options_start_section(const kf_option_list *list, size_t index) {
    return index == 0 || strcmp(list->groups[index]->title, list->groups[index - 1]->title) != 0;
}

/* `--key`, or `-n` for one that has only a letter. */
typedef struct {
    char string[32];
} kf_option_name;

kf_option_name kf_option_name_of(const kf_option *option);

#endif
