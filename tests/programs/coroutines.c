// Coroutines on swapcontext, and fibers that go from thread to thread.
#include "scenario.h"

#include <calltick.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

enum {
    ROUNDS = 1000,
    STACK_BYTES = 64 * 1024,
    COROUTINES = 12
};

static ucontext_t scheduler;
static ucontext_t contexts[COROUTINES];
static char stacks[COROUTINES][STACK_BYTES];
static volatile int running;

UNCOUNTED void prepare(int index, void (*body)(void), ucontext_t *link)
{
    ucontext_t *context = &contexts[index];
    getcontext(context);
    context->uc_stack = (stack_t){ .ss_sp = stacks[index], .ss_size = STACK_BYTES };
    context->uc_link = link;
    makecontext(context, body, 0);
}

COUNTED void yield(void)
{
    CHECK(swapcontext(&contexts[running], &scheduler) == 0);
}

COUNTED void resume(int index)
{
    running = index;
    CHECK(swapcontext(&scheduler, &contexts[index]) == 0);
    leaf();
}

COUNTED void produce(void)
{
    yield();
    leaf();
}

COUNTED void producer(void)
{
    for (int round = 0; round < ROUNDS; round++)
        produce();
}

COUNTED void consumer(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        yield();
        leaf();
    }
}

COUNTED void take_turns(void)
{
    prepare(0, producer, &scheduler);
    prepare(1, consumer, &scheduler);
    for (int round = 0; round <= ROUNDS; round++) {
        resume(0);
        resume(1);
    }
}

COUNTED void first(void)
{
    leaf();
}

COUNTED void second(void)
{
    leaf();
    setcontext(&scheduler);
}

COUNTED void linked(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        prepare(1, second, NULL);
        prepare(0, first, &contexts[1]);
        resume(0);
    }
}

UNCOUNTED long resident_kb(void)
{
    char text[100] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtol(strchr(text, ' '), NULL, 10) * 4;
}

COUNTED void abandoned(void)
{
    long before = resident_kb();
    for (int round = 0; round < 50 * ROUNDS; round++) {
        prepare(round % COROUTINES, producer, NULL);
        resume(round % COROUTINES);
    }
    printf("%ld\n", resident_kb() - before);
}

COUNTED void waiter(void)
{
    yield();
}

COUNTED void sleeper(void)
{
    sleep_ms(100);
}

COUNTED void suspended(void)
{
    prepare(0, waiter, &scheduler);
    prepare(1, sleeper, &scheduler);
    resume(0);
    resume(1);
    resume(0);
}

// Green threads, switched by a timer ------------------------------------------------------------

static volatile int switches;
static long steps[COROUTINES];

COUNTED void preempt(int number)
{
    KEEP(number);
    switches++;
    yield();
}

COUNTED void step(void)
{
    leaf();
}

COUNTED void green_thread(void)
{
    long *own_steps = &steps[running];
    while (switches < ROUNDS) {
        int before = switches;
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 30 }, NULL);
        for (; switches == before; ++*own_steps)
            step();
    }
}

COUNTED void preempted(void)
{
    signal(SIGALRM, preempt);
    for (int i = 0; i < COROUTINES; i++)
        prepare(i, green_thread, &scheduler);
    for (int turn = 0; turn < ROUNDS + COROUTINES; turn++)
        resume(turn % COROUTINES);
    long sum = 0;
    for (int i = 0; i < COROUTINES; i++)
        sum += steps[i];
    printf("%ld\n", sum);
}

// A fiber library, whose switch calltick does not see -------------------------------------------

UNCOUNTED __attribute__((noinline)) void switch_stacks(ucontext_t *from, const ucontext_t *to)
{
    volatile int is_back = 0;
    getcontext(from);
    if (!is_back++)
        setcontext(to);
}

COUNTED void fiber_switch(ucontext_t *from, const ucontext_t *to)
{
    struct calltick_fiber *self = CALLTICK_FIBER_LEAVE();
    switch_stacks(from, to);
    CALLTICK_FIBER_ENTER(self);
}

COUNTED void fiber_step(void)
{
    fiber_switch(&contexts[0], &scheduler);
    leaf();
}

COUNTED void fiber(void)
{
    for (;;)
        fiber_step();
}

COUNTED void *carrier(void *unused)
{
    for (int turn = 0; turn < 10; turn++) {
        fiber_switch(&scheduler, &contexts[0]);
        leaf();
    }
    return unused;
}

COUNTED void across_threads(void)
{
    prepare(0, fiber, NULL);
    for (int round = 0; round < 50; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, carrier, NULL) == 0);
        pthread_join(thread, NULL);
        carrier(NULL);
    }
}

COUNTED void last_words(void)
{
    CALLTICK_FIBER_DISCARD(CALLTICK_FIBER_LEAVE());
    setcontext(&scheduler);
}

COUNTED void discarded(void)
{
    long before = resident_kb();
    for (int round = 0; round < 50 * ROUNDS; round++) {
        prepare(0, last_words, NULL);
        fiber_switch(&scheduler, &contexts[0]);
    }
    printf("%ld\n", resident_kb() - before);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    MODE(take_turns)
    MODE(linked)
    MODE(abandoned)
    MODE(suspended)
    MODE(preempted)
    MODE(across_threads)
    MODE(discarded)
    return 0;
}
