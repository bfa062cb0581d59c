#include "base/threads.h"

enum { STACK_SIZE = 2 << 20 };

typedef struct {
    void (*work)(void *context, size_t worker);
    void *context;
    size_t first, count;
} crew;

/* Hands half of the crew to a new thread, so that starting n threads takes log n steps and no memory. */
static void *run_crew(void *argument) {
    const crew *all = argument;
    if (all->count == 1) {
        all->work(all->context, all->first);
        return nullptr;
    }
    crew kept = {all->work, all->context, all->first, all->count / 2};
    crew given = {all->work, all->context, all->first + kept.count, all->count - kept.count};
    pthread_t thread;
    pthread_attr_t attributes;
    (void)pthread_attr_init(&attributes);
    (void)pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(&thread, &attributes, run_crew, &given) == 0;
    (void)pthread_attr_destroy(&attributes);
    run_crew(&kept);
    if (started)
        (void)pthread_join(thread, nullptr);
    return nullptr;
}

void kf_threads_run(size_t count, void (*work)(void *context, size_t worker), void *context) {
    run_crew(&(crew){work, context, 0, count ? count : 1});
}
