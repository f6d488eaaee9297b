// Named regions, well formed and not. Tests find the lines by the regions' names.
#include "scenario.h"

#include <calltick.h>
#include <profyle.h>

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    MANY = 1000
};

static volatile int many = MANY; // So that no loop is unrolled.

COUNTED void inner(void)
{
    CALLTICK_SCOPE("in inner");
    leaf();
}

COUNTED int eight(int a, int b, int c, int d, int e, int f, int g, int h)
{
    KEEP(a + b + c + d + e + f + g + h);
    return h;
}

static int (*volatile with_stack_arguments)(int, int, int, int, int, int, int, int) = eight;

COUNTED void nested(void)
{
    for (int i = 0; i < many; i++) {
        with_stack_arguments(1, 2, 3, 4, 5, 6, 7, i);
        CALLTICK_BEGIN("outer");
        inner();
        PROFILE_PUSH("pushed");
        KEEP(__builtin_alloca(i % 3 * 16 + 1));
        leaf();
        PROFILE_POP("pushed");
        CALLTICK_END("outer");
        leaf();
    }
}

COUNTED int scope_with_exits(int way)
{
    for (int i = 0; i < 3; i++) {
        CALLTICK_SCOPE("first");
        CALLTICK_SCOPE("second");
        if (way == 0)
            return 0;
        if (way == 1)
            break;
    }
    leaf();
    return 1;
}

COUNTED void scopes(void)
{
    for (int way = 0; way < many; way++)
        scope_with_exits(way % 2);
}

COUNTED void descend(int depth)
{
    CALLTICK_BEGIN("level");
    if (depth)
        descend(depth - 1);
    CALLTICK_END("level");
}

COUNTED void recursion(void)
{
    descend(many - 1);
    leaf();
}

COUNTED void timed(void)
{
    for (int i = 0; i < 100 * MANY; i++) {
        CALLTICK_BEGIN("empty");
        CALLTICK_END("empty");
    }
    CALLTICK_BEGIN("asleep");
    sleep_ms(20);
    CALLTICK_END("asleep");
}

COUNTED void make_names(int names, int calls)
{
    for (int i = 0; i < calls; i++) {
        char name[16];
        snprintf(name, sizeof name, "job %d", i % names);
        CALLTICK_BEGIN(name);
        CALLTICK_END(name);
    }
    CALLTICK_SCOPE("literal");
}

COUNTED void made_names(void)
{
    make_names(2, MANY);
}

COUNTED void endless_names(void)
{
    make_names(20 * MANY, 20 * MANY);
}

COUNTED void odd_names(void)
{
    char long_name[400] = "x";
    for (int i = 0; i < 150; i++)
        strcat(long_name, "é");
    CALLTICK_BEGIN(long_name);
    CALLTICK_END(long_name);
    CALLTICK_SCOPE("load maps (cold)");
    CALLTICK_SCOPE("\033[31m\"red\"");
}

// Misuse

COUNTED void returns_early(void)
{
    CALLTICK_BEGIN("left open");
    leaf();
    if (many)
        return;
    CALLTICK_END("left open");
}

COUNTED void ends_for_caller(void)
{
    CALLTICK_END("never begun");
}

COUNTED void mistyped(void)
{
    CALLTICK_BEGIN("parse");
    CALLTICK_END("pasre");
}

COUNTED void misuse(void)
{
    CALLTICK_BEGIN("sound");
    for (int i = 0; i < many; i++) {
        returns_early();
        ends_for_caller();
    }
    mistyped();
    CALLTICK_BEGIN("around a loop");
    for (int i = 0; i < many; i++)
        CALLTICK_BEGIN("skipped");
    CALLTICK_END("around a loop");
    leaf();
    CALLTICK_END("sound");
}

COUNTED void open_at_exit(void)
{
    CALLTICK_BEGIN("last");
}

// Control flow

static jmp_buf landing;

COUNTED void jumper(void)
{
    CALLTICK_SCOPE("jumped out of");
    longjmp(landing, 1);
}

COUNTED void jump_once(void)
{
    CALLTICK_BEGIN("around setjmp");
    if (!setjmp(landing))
        jumper();
    leaf();
    CALLTICK_END("around setjmp");
}

COUNTED void jumps(void)
{
    for (int i = 0; i < many; i++)
        jump_once();
}

COUNTED void pauses(void)
{
    CALLTICK_BEGIN("before");
    CALLTICK_PAUSE();
    inner();
    CALLTICK_BEGIN("during");
    CALLTICK_RESUME();
    leaf();
    CALLTICK_END("during");
    CALLTICK_PAUSE();
    CALLTICK_END("before");
    CALLTICK_RESUME();
    leaf();
}

static ucontext_t scheduler, coroutine;

COUNTED void produce(void)
{
    for (;;) {
        CALLTICK_SCOPE("producing");
        swapcontext(&coroutine, &scheduler);
        leaf();
    }
}

COUNTED void fibers(void)
{
    static char stack[1 << 16];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
    makecontext(&coroutine, produce, 0);
    for (int i = 0; i < many; i++) {
        CALLTICK_BEGIN("consuming");
        swapcontext(&scheduler, &coroutine);
        CALLTICK_END("consuming");
    }
}

COUNTED void forks(void)
{
    inner();
    CALLTICK_BEGIN("across fork");
    pid_t child = fork();
    inner();
    CALLTICK_END("across fork");
    if (child == 0) {
        leaf();
        _exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
}

COUNTED void *worker(void *unused)
{
    for (int i = 0; i < many; i++)
        inner();
    return unused;
}

COUNTED void threads(void)
{
    pthread_t workers[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&workers[i], NULL, worker, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

static volatile sig_atomic_t alarms;

COUNTED void on_alarm(int number)
{
    CALLTICK_BEGIN("handling");
    alarms += number == SIGALRM;
    CALLTICK_END("handling");
}

COUNTED void signals(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
    long rounds = 0;
    for (; alarms < 200; rounds++) {
        CALLTICK_BEGIN("interrupted");
        CALLTICK_END("interrupted");
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", rounds, alarms);
}

COUNTED void many_paths(void)
{
    for (int i = 0; i < many; i++) {
        char name[16];
        snprintf(name, sizeof name, "job %d", i % 200);
        CALLTICK_BEGIN(name);
        inner();
        CALLTICK_END(name);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    MODE(nested)
    MODE(scopes)
    MODE(recursion)
    MODE(timed)
    MODE(made_names)
    MODE(endless_names)
    MODE(odd_names)
    MODE(misuse)
    MODE(open_at_exit)
    MODE(jumps)
    MODE(pauses)
    MODE(fibers)
    MODE(forks)
    MODE(threads)
    MODE(signals)
    MODE(many_paths)
    return 0;
}
