// Twenty functions that call each other in every order, as an evaluator of random expressions
// does. Usage: every_order TREES [SLEEP_MS [JUMPS]]
//
// Prints its own count of each edge. With SLEEP_MS, it sleeps once near the end, deep in a tree,
// and prints which functions were active then. With JUMPS, a signal handler first jumps out of
// that many trees.
#include "scenario.h"

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>

enum {
    KINDS = 20,
    MAIN = KINDS,
    DEPTH = 10
};

static void (*const kinds[KINDS])(int depth);
static long edges[KINDS + 1][KINDS];
static int path[DEPTH + 1];
static long pending_sleep_ms;
static uint64_t state = 1;

UNCOUNTED inline __attribute__((always_inline)) void call_any(int caller, int depth)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    int kind = (int)((state >> 32) * KINDS >> 32);
    edges[caller][kind]++;
    path[depth] = kind;
    kinds[kind](depth);
}

UNCOUNTED __attribute__((noinline)) void sleep_here(void)
{
    sleep_ms(pending_sleep_ms);
    pending_sleep_ms = 0;
    for (int depth = 0; depth <= DEPTH; depth++)
        printf("asleep f%d\n", path[depth]);
}

// clang-format off
#define EACH_KIND(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) \
    X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19)
// clang-format on

#define DEFINE(kind)                   \
    COUNTED void f##kind(int depth)    \
    {                                  \
        if (depth < DEPTH) {           \
            call_any(kind, depth + 1); \
            call_any(kind, depth + 1); \
        } else if (pending_sleep_ms) { \
            sleep_here();              \
        }                              \
    }
#define ADDRESS(kind) f##kind,

EACH_KIND(DEFINE)
static void (*const kinds[KINDS])(int depth) = { EACH_KIND(ADDRESS) };

static sigjmp_buf target;

UNCOUNTED void jump_out(int number)
{
    siglongjmp(target, number);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    signal(SIGALRM, jump_out);
    for (volatile long left = argc > 3 ? strtol(argv[3], NULL, 10) : 0; left > 0; left--) {
        if (sigsetjmp(target, 1))
            continue;
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 50 }, NULL);
        for (;;)
            call_any(MAIN, 0);
    }
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        if (left == 1 && argc > 2)
            pending_sleep_ms = strtol(argv[2], NULL, 10);
        call_any(MAIN, 0);
    }
    for (int callee = 0; callee < KINDS; callee++) {
        printf("main f%d %ld\n", callee, edges[MAIN][callee]);
        for (int caller = 0; caller < KINDS; caller++)
            printf("f%d f%d %ld\n", caller, callee, edges[caller][callee]);
    }
    return 0;
}
