#include "base/memory.h"

#include "base/limits.h"
#include "base/text.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 256 << 10, MALLOC_OVERHEAD = 32, LEAST_ARRAY = 1024, CACHE_LINE = 64 };

void *kf_allocate(size_t count, size_t size, kf_error *error) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        kf_out_of_memory(error);
    return memory;
}

/* The system aligns a mapping of whole huge pages, which then stay whole when it moves. */
void *kf_reallocate(void *memory, size_t size) {
    if (size >= 2 * (size_t)KF_HUGE_PAGE)
        size += -(size + MALLOC_OVERHEAD) % KF_HUGE_PAGE;
    char *moved = realloc(memory, size);
    size_t offset = (uintptr_t)moved % (size_t)getpagesize();
    if (moved)
        kf_pages_prefer_huge(&(kf_pages){moved - offset, size + offset});
    return moved;
}

void kf_free(void *memory) {
    free(memory);
}

bool kf_pages_init(kf_pages *pages, size_t size, kf_error *error) {
    size = KF_MAX(size, 1);
    void *data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *pages = data == MAP_FAILED ? (kf_pages){} : (kf_pages){data, size};
    return pages->data || kf_out_of_memory(error);
}

void kf_pages_prefer_huge(const kf_pages *pages) {
    if (pages->size >= 2 * (size_t)KF_HUGE_PAGE)
        (void)madvise(pages->data, pages->size, MADV_HUGEPAGE);
}

void kf_pages_discard(const kf_pages *pages, size_t *done, size_t end) {
    end -= KF_MIN(end, ((uintptr_t)pages->data + end) % KF_HUGE_PAGE);
    if (end > *done)
        (void)madvise(pages->data + *done, end - *done, MADV_DONTNEED);
    *done = KF_MAX(*done, end);
}

bool kf_pages_resize(kf_pages *pages, size_t size, kf_error *error) {
    void *data = mremap(pages->data, pages->size, size, MREMAP_MAYMOVE);
    if (data == MAP_FAILED)
        return kf_out_of_memory(error);
    *pages = (kf_pages){data, size};
    return true;
}

bool kf_pages_reserve(kf_pages *pages, size_t size, kf_error *error) {
    if (size <= pages->size)
        return true;
    size = (size_t)1 << (64 - __builtin_clzll(size));
    if (!(pages->data ? kf_pages_resize : kf_pages_init)(pages, size, error))
        return false;
    kf_pages_prefer_huge(pages);
    return true;
}

void kf_memory_trim() {
    (void)malloc_trim(0);
}

void kf_pages_release(kf_pages *pages) {
    if (pages->data)
        (void)munmap(pages->data, pages->size);
    *pages = (kf_pages){};
}

struct kf_arena_block {
    struct kf_arena_block *previous;
    alignas(16) char data[];
};

void *kf_arena_allocate(kf_arena *arena, size_t size, kf_error *error) {
    size_t alignment = size < LEAST_ARRAY ? 16 : CACHE_LINE;
    size = ((size + 15) & ~(size_t)15) + alignment - 16;
    if (size > arena->left || !arena->last) {
        size_t room = KF_MIN(arena->size + SMALLEST_BLOCK, LARGEST_BLOCK);
        room = KF_MAX(room, size);
        struct kf_arena_block *block = kf_allocate(1, sizeof *block + room + KF_SLACK, error);
        if (!block)
            return nullptr;
        block->previous = arena->last;
        *arena = (kf_arena){block, room, arena->size + room};
    }
    arena->left -= size;
    char *start = arena->last->data + arena->left;
    return start + -(uintptr_t)start % alignment;
}

char *kf_arena_copy(kf_arena *arena, kf_text text, kf_error *error) {
    char *copy = kf_arena_allocate(arena, text.size + 1, error);
    if (copy && text.size)
        memcpy(copy, text.data, text.size);
    return copy;
}

void kf_arena_release(kf_arena *arena) {
    while (arena->last) {
        struct kf_arena_block *block = arena->last;
        arena->last = block->previous;
        kf_free(block);
    }
    *arena = (kf_arena){};
}
