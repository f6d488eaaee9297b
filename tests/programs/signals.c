// Handlers that land anywhere, and so mostly in hooks. Prints the program's own counts.
#include "scenario.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

enum {
    SIGNALS = 2000,
    STACK_BYTES = 48 * 1024
};

static volatile long alarms;
static volatile long nested_signals;
static volatile long rounds;
static volatile long jumps;
static sigjmp_buf target;

static enum {
    RETURN,
    RAISE_ANOTHER,
    JUMP_OUT,
    JUMP_WITHIN
} handling;

COUNTED void handler_leaf(void)
{
    KEEP(0);
}

COUNTED void handler_work(void)
{
    handler_leaf();
    handler_leaf();
}

COUNTED void nested_leaf(void)
{
    KEEP(0);
}

COUNTED void on_nested(int number)
{
    KEEP(number);
    nested_leaf();
    nested_signals++;
}

COUNTED void jump_to(sigjmp_buf buffer)
{
    siglongjmp(buffer, 1);
}

/** The timers fire only once, so that handlers cannot starve the program on a slow machine. */
UNCOUNTED void arm(void)
{
    const struct itimerval soon = { .it_value.tv_usec = 30 };
    setitimer(ITIMER_REAL, &soon, NULL);
}

static timer_t second_timer;

COUNTED void on_alarm(int number)
{
    KEEP(number);
    sigjmp_buf within;
    if (handling == RAISE_ANOTHER) {
        const struct itimerspec soon = { .it_value.tv_nsec = 20000 };
        long before = nested_signals;
        timer_settime(second_timer, 0, &soon, NULL);
        while (nested_signals == before)
            leaf();
    }
    if (handling == JUMP_WITHIN && !sigsetjmp(within, 0))
        jump_to(within);
    handler_work();
    alarms++;
    if (handling == JUMP_OUT)
        jump_to(target);
}

COUNTED void inner(void)
{
    KEEP(0);
}

/** As it returns by way of the exit hook, a handler can lie higher than its frame did. */
COUNTED void outer(int depth)
{
    char room[12000];
    __asm__ volatile("" : "=m"(room));
    if (depth)
        outer(depth - 1);
    inner();
}

COUNTED void landed(void)
{
    jumps++;
}

COUNTED void loop(void)
{
    struct sigaction action = { .sa_handler = on_alarm, .sa_flags = SA_ONSTACK };
    sigaction(SIGALRM, &action, NULL);
    if (sigsetjmp(target, 1))
        landed();
    errno = EDOM;
    while (alarms < SIGNALS) {
        long before = alarms;
        arm();
        for (; alarms == before; rounds++)
            outer(1);
    }
    CHECK(errno == EDOM);
    printf("%ld %ld\n", rounds, alarms);
}

UNCOUNTED void use_stack(void *memory)
{
    CHECK(sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = STACK_BYTES }, NULL) == 0);
}

/** Usage: signals same|above|below return|nest|jump_out|jump_within */
int main(int argc, char **argv)
{
    CHECK(argc == 3);
    static char below[STACK_BYTES];
    char above[STACK_BYTES];
    if (strcmp(argv[1], "same") != 0)
        use_stack(strcmp(argv[1], "above") == 0 ? above : below);

    const char *const names[] = { "return", "nest", "jump_out", "jump_within" };
    while (handling < JUMP_WITHIN && strcmp(argv[2], names[handling]) != 0)
        handling++;
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_nested }, NULL);
    struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &second_timer) == 0);
    loop();
    return 0;
}
