/* The only calls that allocate. Each returns null or false when memory runs out. */
#ifndef KF_BASE_MEMORY_H
#define KF_BASE_MEMORY_H

#include "base/error.h"

/* Zeroed. */
void *kf_allocate(size_t count, size_t size, kf_error *error);
/* A large array gets huge pages, as it is likely to be filled or used at random. */
void *kf_reallocate(void *memory, size_t size);
void kf_free(void *memory);
#define KF_NEW(type, count, error) ((type *)kf_allocate(count, sizeof(type), error))

/* Zeroed pages straight from the system: they take no memory until touched, and none once freed, which a heap does
 * not promise. For everything large. */
typedef struct {
    char *data;
    size_t size;
} kf_pages;

enum { KF_HUGE_PAGE = 2 << 20 };

bool kf_pages_init(kf_pages *pages, size_t size, kf_error *error);
/* Asks for huge pages: far cheaper to touch and to address, but they take memory 2 MiB at a time. */
void kf_pages_prefer_huge(const kf_pages *pages);
/* Gives back the whole huge pages from `*done` up to `end`, which then read as zeros, and moves `*done` on. */
void kf_pages_discard(const kf_pages *pages, size_t *done, size_t end);
/* Keeps the contents, which may move. */
bool kf_pages_resize(kf_pages *pages, size_t size, kf_error *error);
/* Likewise, for pages that start from {} and grow as an array does: to `size` at least, with huge pages once large. */
bool kf_pages_reserve(kf_pages *pages, size_t size, kf_error *error);
void kf_pages_release(kf_pages *pages);
/* Hands freed heap memory back to the system, so that the next phase of a job does not add to it. */
void kf_memory_trim();

/* Many small zeroed allocations that are freed together. Start from {}. Not thread safe. */
typedef struct {
    struct kf_arena_block *last;
    size_t left;
    size_t size; /* in all blocks */
} kf_arena;

/* Aligned to 16 bytes, or to a cache line if it is large, and followed by KF_SLACK. */
void *kf_arena_allocate(kf_arena *arena, size_t size, kf_error *error);
/* The copy ends in a NUL. */
char *kf_arena_copy(kf_arena *arena, kf_text text, kf_error *error);
/* Leaves the arena empty and usable. */
void kf_arena_release(kf_arena *arena);
#define KF_ARENA_NEW(arena, type, count, error) ((type *)kf_arena_allocate(arena, (count) * sizeof(type), error))

#endif
