// C++ exceptions. GCC runs the exit hooks as it unwinds, and Clang runs none.
#include "jump_library.h"
#include "scenario.h"

#include <signal.h>
#include <sys/time.h>

enum {
    ROUNDS = 400
};

COUNTED void clean_up(int *)
{
    leaf();
}

COUNTED void thrower(void)
{
    leaf();
    throw 1;
}

COUNTED void descend(int depth)
{
    char room[2000];
    KEEP(room);
    if (depth)
        descend(depth - 1);
    else
        thrower();
    KEEP(0);
}

COUNTED void big_frame(void)
{
    char room[20000];
    KEEP(room);
}

COUNTED void caught(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        try {
            descend(2);
        } catch (int) {
            if (round % 4 == 0)
                leaf();
            else if (round % 4 == 1)
                big_frame();
        }
    }
}

COUNTED void guarded(void)
{
    __attribute__((cleanup(clean_up))) int guard = 0;
    descend(2);
}

COUNTED void rethrower(void)
{
    try {
        guarded();
    } catch (...) {
        leaf();
        throw;
    }
}

COUNTED void rethrown(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        try {
            rethrower();
        } catch (int) {
            big_frame();
        }
    }
}

COUNTED void caught_in_library(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(library_protect(thrower) + library_protect(guarded) == 2);
        leaf();
    }
}

static volatile sig_atomic_t signals;

COUNTED void on_alarm(int)
{
    signals = signals + 1;
}

/** A handler can then lie higher up the stack than the calls that the exception has ended. */
COUNTED void under_signals(void)
{
    signal(SIGALRM, on_alarm);
    struct itimerval timer = { { 0, 50 }, { 0, 50 } };
    setitimer(ITIMER_REAL, &timer, NULL);
    int rounds = 0;
    for (; signals < 3000; rounds++) {
        try {
            descend(20);
        } catch (int) {
            leaf();
        }
    }
    signal(SIGALRM, SIG_IGN);
    printf("%d %d\n", rounds, (int)signals);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    MODE(caught)
    MODE(rethrown)
    MODE(caught_in_library)
    MODE(under_signals)
    return 0;
}
