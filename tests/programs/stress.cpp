// A random mix of calls, jumps, exceptions, signals, coroutines, threads, pauses and forks.
// Usage: stress SEED ROUNDS
//
// Each process writes its own count of every edge to PID.ledger. "any" stands for the caller of a
// signal handler, and "none" for that of a thread or coroutine.
#include "scenario.h"

#include <alloca.h>
#include <calltick.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define HELPER UNCOUNTED inline __attribute__((always_inline))

// The first seven do nothing of their own.
// clang-format off
#define EACH_FUNCTION(X) X(f0) X(f1) X(f2) X(f3) X(f4) X(f5) X(f6) X(allocates) \
    X(sets_jump) X(jumps) X(catches) X(throws) X(raises) X(pauses) X(schedules) X(yields) \
    X(spawns) X(exits_thread) X(forks)
// clang-format on

#define AS_ID(name) ID_##name,
enum id {
    EACH_FUNCTION(AS_ID) FUNCTIONS,
    HANDLER = FUNCTIONS,
    THREAD,
    COROUTINE,
    MAIN,
    ANY,
    NONE,
    IDS
};
#define AS_TEXT(name) #name,
static const char *const names[IDS] = {
    EACH_FUNCTION(AS_TEXT) "handler", "thread", "coroutine", "main", "any", "none",
};

enum {
    DEPTH = 9,
    STACK_BYTES = 256 * 1024
};

struct routine;

/** What the calls further out allow. It is passed by value, so leaving a call restores it. */
struct walk {
    uint64_t *random;
    int depth;
    bool is_paused;
    bool in_handler;
    bool may_throw;
    bool may_exit_thread;
    sigjmp_buf *target;
    routine *coroutine;
};

struct routine {
    ucontext_t context;
    ucontext_t scheduler;
    walk start;
    bool has_ended;
};

#define DECLARE(name) COUNTED void name(walk here);
EACH_FUNCTION(DECLARE)
#define AS_ADDRESS(name) name,
static void (*const functions[FUNCTIONS])(walk) = { EACH_FUNCTION(AS_ADDRESS) };

static unsigned long ledger[IDS][IDS];
static bool is_child;
static __thread bool thread_is_paused;
static __thread routine *starting;

HELPER unsigned pick(const walk &here, unsigned choices)
{
    *here.random = *here.random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*here.random >> 33) % choices;
}

HELPER void note(int caller, int callee)
{
    if (!thread_is_paused)
        __atomic_fetch_add(&ledger[caller][callee], 1, __ATOMIC_RELAXED);
}

HELPER void call_some(int caller, walk here)
{
    if (--here.depth < 0)
        return;
    for (unsigned left = 1 + pick(here, 3); left; left--) {
        unsigned callee = pick(here, pick(here, 2) ? (unsigned)ID_allocates : (unsigned)FUNCTIONS);
        note(caller, (int)callee);
        functions[callee](here);
    }
}

/** For what must run to its end: nothing under it may jump, throw or yield past it. */
HELPER walk fenced(walk here)
{
    here.may_throw = here.may_exit_thread = false;
    here.target = NULL;
    here.coroutine = NULL;
    return here;
}

UNCOUNTED void mask_alarm(int how)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    pthread_sigmask(how, &set, NULL);
}

UNCOUNTED void write_ledger(void)
{
    char path[32];
    snprintf(path, sizeof path, "%d.ledger", (int)getpid());
    FILE *file = fopen(path, "w");
    CHECK(file);
    for (int caller = 0; caller < IDS; caller++)
        for (int callee = 0; callee < IDS; callee++)
            fprintf(file, "%s %s %lu\n", names[caller], names[callee], ledger[caller][callee]);
    CHECK(fclose(file) == 0);
}

#define PLAIN(name, frame_bytes)    \
    void name(walk here)            \
    {                               \
        char room[frame_bytes];     \
        KEEP(room);                 \
        call_some(ID_##name, here); \
    }
PLAIN(f0, 1)
PLAIN(f1, 1)
PLAIN(f2, 16)
PLAIN(f3, 100)
PLAIN(f4, 700)
PLAIN(f5, 3000)
PLAIN(f6, 9000)

void allocates(walk here)
{
    KEEP(alloca(1 + pick(here, 5000)));
    call_some(ID_allocates, here);
}

void sets_jump(walk here)
{
    sigjmp_buf target;
    walk inside = here;
    inside.target = &target;
    if (!sigsetjmp(target, 0))
        call_some(ID_sets_jump, inside);
    here.depth /= 2;
    call_some(ID_sets_jump, here);
}

void jumps(walk here)
{
    if (here.target)
        siglongjmp(*here.target, 1);
}

void catches(walk here)
{
    walk inside = here;
    inside.may_throw = !here.in_handler && !is_child; // Throwing allocates.
    try {
        call_some(ID_catches, inside);
    } catch (int) {
        here.depth /= 2;
    }
    call_some(ID_catches, here);
}

void throws(walk here)
{
    if (here.may_throw)
        throw 1;
}

COUNTED void handler(int)
{
    static unsigned long seeds;
    uint64_t random = __atomic_fetch_add(&seeds, 1, __ATOMIC_RELAXED);
    walk here = { &random, 2, thread_is_paused, true, false, false, NULL, NULL };
    note(ANY, HANDLER);
    call_some(HANDLER, here);
}

void raises(walk here)
{
    if (!pick(here, 8))
        raise(SIGUSR1);
}

void pauses(walk here)
{
    if (here.in_handler || pick(here, 8))
        return;
    walk inside = fenced(here);
    inside.is_paused = true;
    mask_alarm(SIG_BLOCK);
    CALLTICK_PAUSE();
    thread_is_paused = true;
    mask_alarm(SIG_UNBLOCK);
    call_some(ID_pauses, inside);
    mask_alarm(SIG_BLOCK);
    CALLTICK_RESUME();
    thread_is_paused = here.is_paused;
    mask_alarm(SIG_UNBLOCK);
}

COUNTED void coroutine(void)
{
    routine *self = starting;
    note(NONE, COROUTINE);
    call_some(COROUTINE, self->start);
    self->has_ended = true;
}

void schedules(walk here)
{
    if (here.in_handler || pick(here, 4))
        return;
    routine own = {};
    own.start = fenced(here);
    own.start.coroutine = &own;
    getcontext(&own.context);
    void *stack = malloc(STACK_BYTES);
    own.context.uc_stack.ss_sp = stack;
    own.context.uc_stack.ss_size = STACK_BYTES;
    own.context.uc_link = &own.scheduler;
    makecontext(&own.context, coroutine, 0);

    walk between = fenced(here);
    between.depth /= 3;
    starting = &own;
    do {
        swapcontext(&own.scheduler, &own.context);
        call_some(ID_schedules, between);
    } while (!own.has_ended && pick(here, 8)); // Otherwise it is abandoned.
    free(stack);
}

void yields(walk here)
{
    if (here.coroutine)
        swapcontext(&here.coroutine->context, &here.coroutine->scheduler);
    call_some(ID_yields, here);
}

COUNTED void *thread(void *seed)
{
    uint64_t random = (uintptr_t)seed;
    walk here = { &random, DEPTH - 2, false, false, false, true, NULL, NULL };
    note(NONE, THREAD);
    call_some(THREAD, here);
    return NULL;
}

void spawns(walk here)
{
    if (here.in_handler || is_child || pick(here, 200))
        return;
    pthread_t other;
    CHECK(pthread_create(&other, NULL, thread, (void *)(uintptr_t)pick(here, 1U << 30)) == 0);
    call_some(ID_spawns, fenced(here));
    pthread_join(other, NULL);
}

void exits_thread(walk here)
{
    if (here.may_exit_thread && !pick(here, 20))
        pthread_exit(NULL);
}

void forks(walk here)
{
    if (here.in_handler || here.is_paused || is_child || pick(here, 3000))
        return;
    pid_t child = fork();
    if (child == 0) {
        is_child = true;
        memset(ledger, 0, sizeof ledger);
        here.depth = DEPTH - 2;
        call_some(ID_forks, fenced(here));
        write_ledger();
        _exit(0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    uint64_t random = strtoull(argv[1], NULL, 10);
    walk here = { &random, DEPTH, false, false, false, false, NULL, NULL };

    char signal_stack[STACK_BYTES];
    stack_t stack = {};
    stack.ss_sp = signal_stack;
    stack.ss_size = sizeof signal_stack;
    if (pick(here, 2))
        sigaltstack(&stack, NULL);
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART | SA_ONSTACK;
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    struct itimerval timer = { { 0, 200 }, { 0, 200 } };
    setitimer(ITIMER_REAL, &timer, NULL);

    for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
        call_some(MAIN, here);
    mask_alarm(SIG_BLOCK);
    write_ledger();
    return 0;
}
