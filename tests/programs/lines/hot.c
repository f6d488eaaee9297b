// hot MODE: spends known CPU times on the lines that are marked.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "spin.h"

static volatile double base = 1.5, sink;

__attribute__((noinline)) static void two_lines(void)
{
    for (double end = cpu_ms() + 200; cpu_ms() < end;) {
        SPIN(300000); // line: thrice
        SPIN(100000); // line: once
    }
}

__attribute__((noinline)) static void inlining(void)
{
    for (double end = cpu_ms() + 100; cpu_ms() < end;)
        spin_inline(); // line: inlines
}

__attribute__((noinline)) static void powers(void)
{
    for (double end = cpu_ms() + 100; cpu_ms() < end;)
        for (int i = 0; i < 5000; i++)
            sink = pow(base, 2.7); // line: pow
}

/** Leaves return addresses on the stack, where the frames of snprintf will lie. */
__attribute__((noinline)) static void litter(int depth)
{
    if (depth)
        litter(depth - 1);
    sink = atof("1");
}

__attribute__((noinline)) static int compare(const void *left, const void *right)
{
    SPIN(2000); // line: compare
    return memcmp(left, right, 1);
}

int main(int argc, char **argv)
{
    char text[64] = "the quick brown fox";
    if (argc > 1 && strcmp(argv[1], "callback") == 0) {
        for (double end = cpu_ms() + 100; cpu_ms() < end;)
            qsort(text, sizeof text, 1, compare); // line: qsort
        return 0;
    }
    two_lines(); // line: calls
    inlining();
    powers();
    litter(100);
    for (double end = cpu_ms() + 100; cpu_ms() < end;)
        for (int i = 0; i < 1000; i++)
            snprintf(text, sizeof text, "%d %s", i, argv[0]); // line: snprintf
    return 0;
}
