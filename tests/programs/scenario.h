// For a program with several modes: its first argument names the function that main calls.
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Clang gives an inlined function no hooks, so those that a test counts are kept apart.
#ifdef __cplusplus
#define COUNTED extern "C" __attribute__((noinline)) // The reports then show bare names.
#else
#define COUNTED static __attribute__((noinline, unused))
#endif
#define UNCOUNTED static __attribute__((no_instrument_function, unused))

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                        \
        }                                                                   \
    } while (0)

/** Keeps a call, or the memory that `value` points to, from being optimised away. */
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

#define MODE(function)                          \
    if (strcmp(argv[1], #function) == 0) {      \
        function();                             \
        printf("%s has returned\n", #function); \
    }

COUNTED void leaf(void)
{
    KEEP(0);
}

UNCOUNTED void sleep_ms(long ms)
{
    struct timespec rest = { ms / 1000, ms % 1000 * 1000000 };
    CHECK(nanosleep(&rest, NULL) == 0);
}

#endif
