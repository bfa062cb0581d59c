#include "base/folder.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* `names` holds `count` strings, end to end. */
static bool list_in_order(const kf_buffer *names, size_t count, kf_arena *arena, kf_list *paths, kf_error *error) {
    const char *name = kf_buffer_check(names, error) ? kf_arena_copy(arena, kf_buffer_text(names), error) : nullptr;
    const char **items = name ? KF_ARENA_NEW(arena, const char *, count, error) : nullptr;
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++, name += strlen(name) + 1)
        items[i] = name;
    qsort((void *)items, count, sizeof *items, compare_paths);
    *paths = (kf_list){items, count};
    return true;
}

static const struct dirent *next_entry(DIR *listing) {
    errno = 0;
    return readdir(listing);
}

bool kf_folder_list(const char *folder, const char *hidden, kf_arena *arena, kf_list *paths, kf_error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return kf_fail_system(error, "list", folder);
    kf_text prefix = kf_text_of(folder);
    prefix.size -= folder[prefix.size - 1] == '/';
    kf_buffer names = {};
    size_t count = 0;
    for (const struct dirent *entry; (entry = next_entry(listing));) {
        const char *name = entry->d_name;
        if (strchr(hidden, name[0]) || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        kf_buffer_add_text(&names, prefix);
        kf_buffer_add_byte(&names, '/');
        kf_buffer_add(&names, name, strlen(name) + 1);
        count++;
    }
    bool ok = errno ? kf_fail_system(error, "list", folder) : list_in_order(&names, count, arena, paths, error);
    (void)closedir(listing);
    kf_buffer_release(&names);
    return ok;
}

/* A folder that cannot be read may hold matches, so it must not be passed over. */
static int stops_the_search(const char *, int number) {
    return number != ENOENT && number != ENOTDIR;
}

bool kf_folder_glob(const char *pattern, kf_arena *arena, kf_list *paths, kf_error *error) {
    glob_t found = {};
    int result = glob(pattern, GLOB_NOSORT, stops_the_search, &found);
    bool ok = result == 0 || result == GLOB_NOMATCH || kf_fail_system(error, "search for", pattern);
    kf_buffer names = {};
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        kf_buffer_add(&names, found.gl_pathv[i], strlen(found.gl_pathv[i]) + 1);
    ok = ok && list_in_order(&names, found.gl_pathc, arena, paths, error);
    kf_buffer_release(&names);
    globfree(&found);
    return ok;
}
