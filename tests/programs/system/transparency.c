// Prints what a program can notice of a profiler. Its unprofiled build must print the same.
#include "modes.h"

#include <dlfcn.h>
#include <poll.h>
#include <sys/single_threaded.h>
#include <sys/time.h>

UNSEEN void show_signals(void)
{
    sigset_t blocked;
    sigset_t pending;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action = { .sa_handler = SIG_DFL };
        sigaction(number, NULL, &action);
        printf("%d%d%d ", action.sa_handler != SIG_DFL, sigismember(&blocked, number),
               sigismember(&pending, number));
    }
    stack_t stack;
    struct itimerval timer;
    CHECK(!sigaltstack(NULL, &stack) && !getitimer(ITIMER_PROF, &timer));
    printf("\nsignal stack %zu, timer %ld\n", stack.ss_size, (long)timer.it_interval.tv_usec);
}

/** A signal for the process stays pending as long as all of its threads block it. */
UNSEEN void wait_for_own_signal(void)
{
    sigset_t set;
    int number = 0;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    sleep_ms(5);
    CHECK(!sigwait(&set, &number));
    printf("took signal %d\n", number);
}

MODE(observe)
{
    printf("errno at start %d\n", errno);
    printf("first descriptor %d\n", open("/dev/null", O_RDONLY));
    errno = EDOM;
    before(HOT);
    spread();
    printf("errno after calls %d\n", errno);
    printf("next descriptor %d\n", open("/dev/null", O_RDONLY));
    printf("descriptors %d\n", count_entries("/proc/self/fd"));
    printf("poll %d\n", poll(NULL, 0, 30));
    printf("children %d\n", waitpid(-1, NULL, WNOHANG | __WALL));
    printf("single-threaded %d\n", __libc_single_threaded);
    printf("loader's error %d\n", dlerror() != NULL);
    show_signals();
    wait_for_own_signal();
    exit(42);
}

/** The reader must see the end as soon as the program closes its descriptor. */
MODE(pipe)
{
    int ends[2];
    CHECK(!pipe2(ends, O_NONBLOCK));
    before(HOT);
    unshare(CLONE_FS); // Restarts the ticker.
    sleep_ms(5);
    close(ends[1]);
    CHECK(read(ends[0], ends, 1) == 0);
}

/** The kernel refuses this to a process with a second thread. */
MODE(unshare)
{
    before(HOT);
    CHECK(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
    int mounts = open("/proc/self/ns/mnt", O_RDONLY);
    CHECK(setns(mounts, CLONE_NEWNS) == 0);
    errno = 0;
    CHECK(unshare(-1) == -1 && errno == EINVAL);
    spread();
}

MAIN(LISTED(observe), LISTED(pipe), LISTED(unshare))
