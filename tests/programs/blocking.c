// Prints how long, by the system's clock, the calls of `nap` or `poll_once` slept in all.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static long long slept_ns;

__attribute__((no_instrument_function)) static void sleep_ms(long ms)
{
    struct timespec before;
    struct timespec after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    if (nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL))
        abort();
    clock_gettime(CLOCK_MONOTONIC, &after);
    slept_ns += (after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec - before.tv_nsec;
}

__attribute__((noinline)) static void nap(void)
{
    sleep_ms(5000);
}

__attribute__((noinline)) static void poll_once(long round)
{
    if (round % 7000000 == 6999999)
        sleep_ms(1000);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "nap") == 0)
        nap();
    else
        for (long round = 0; round < 21000000; round++)
            poll_once(round);
    printf("%lld\n", slept_ns);
    return 0;
}
