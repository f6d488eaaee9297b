// Usage: threads THREADS CALLS. Each thread calls an empty function that many times.
#include <pthread.h>
#include <stdlib.h>

static long calls;

__attribute__((noinline)) static void empty(void)
{
    __asm__ volatile("");
}

static void *call_often(void *unused)
{
    for (long left = calls; left > 0; left--)
        empty();
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    calls = strtol(argv[2], NULL, 10);
    pthread_t thread;
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        if (pthread_create(&thread, NULL, call_often, NULL))
            abort();
    pthread_exit(NULL);
}
