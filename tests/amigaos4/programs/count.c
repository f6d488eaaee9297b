// Calls an empty function between marks, in a child process if there is an argument, and prints
// where the code lies.
#include "standin.h"

#include <stdio.h>

#define UNSEEN __attribute__((no_instrument_function, noinline))

__attribute__((noinline)) static void probe(void)
{
}

UNSEEN static void probe_mark(void)
{
    __asm__ volatile("");
}

__attribute__((noinline)) static void probe_loop(void)
{
    for (int i = 0; i < 300; i++) {
        probe_mark();
        probe();
    }
}

UNSEEN int main(int argc, char **argv)
{
    if (argc > 1)
        standin_start(STANDIN_PROCESS, argv[1], 0, probe_loop);
    else
        probe_loop();
    standin_join();
    printf("%p\n", (void *)probe_mark);
    return 0;
}
