// Ends, in the way that its argument names, inside main > outer > inner.
#include "modes.h"

enum {
    LINGER_MS = 100
};

PROFILED void descend(void (*volatile again)(void *))
{
    volatile char room[64];
    room[0] = 0;
    again(again);
    effects += room[0];
}

PROFILED void inner(const char *way)
{
    before(HOT);
    sleep_ms(LINGER_MS);
    if (strcmp(way, "segfault") == 0) {
        volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *page = 1;
    }
    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "overflow") == 0)
        descend((void (*)(void *))descend);
    if (strcmp(way, "_exit") == 0)
        _exit(7);
    if (strcmp(way, "exit") == 0)
        exit(7);
    if (strcmp(way, "quick_exit") == 0)
        quick_exit(7);
    if (strcmp(way, "raw_exit") == 0)
        syscall(SYS_exit, 7);
    // Waits for a signal from outside.
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}

PROFILED void outer(const char *way)
{
    inner(way);
    effects++;
}

static pthread_barrier_t parked;

PROFILED void park(void)
{
    pthread_barrier_wait(&parked);
    for (;;)
        pause();
}

PROFILED void *worker(void *unused)
{
    park();
    return unused;
}

MODE(alone)
{
    signal(SIGINT, SIG_DFL); // A shell ignores it in background jobs.
    CHECK(!setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
    setrlimit(RLIMIT_STACK, &(struct rlimit){ 1 << 20, 1 << 20 });
    outer(arguments[0]);
}

MODE(threaded)
{
    pthread_t thread;
    pthread_barrier_init(&parked, NULL, 2);
    CHECK(!pthread_create(&thread, NULL, worker, NULL));
    pthread_barrier_wait(&parked);
    alone_mode(arguments);
}

MAIN(LISTED(alone), LISTED(threaded))
