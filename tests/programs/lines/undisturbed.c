// undisturbed MODE: does what a sampler could upset, and fails if it has.
#include "../system/modes.h"
#include "spin.h"

#include <dlfcn.h>
#include <poll.h>
#include <sys/time.h>

static volatile sig_atomic_t own_signals, foreign_signals;

PROFILED void compute(double ms)
{
    for (double end = cpu_ms() + ms; cpu_ms() < end;)
        SPIN(100000); // line: compute
}

/** No restart flag saves these calls from a signal. */
PROFILED void block_often(void)
{
    for (double end = cpu_ms() + 200; cpu_ms() < end;) {
        SPIN(10000);
        CHECK(nanosleep(&(struct timespec){ 0, 1000 }, NULL) == 0);
        CHECK(poll(NULL, 0, 0) == 0);
    }
}

UNSEEN void count_signal(int number, siginfo_t *cause, void *context)
{
    (void)context;
    if (number == SIGPROF && cause->si_code == SI_KERNEL)
        own_signals++;
    else
        foreign_signals++;
}

PROFILED void handle_every_signal(void)
{
    struct sigaction action = { .sa_sigaction = count_signal, .sa_flags = SA_SIGINFO };
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 10000 }, { 0, 10000 } }, NULL);
    compute(200);
    CHECK(own_signals >= 5 && foreign_signals == 0);
}

PROFILED void block_every_signal(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    compute(200);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){ 0, 0 }) == -1 && errno == EAGAIN);
}

PROFILED void *compute_long(void *unused)
{
    compute(150);
    return unused;
}

/** The C library uses the sampler's signal to change every thread's ids. */
PROFILED void change_ids_among_threads(void)
{
    pthread_t other;
    compute(50);
    CHECK(pthread_create(&other, NULL, compute_long, NULL) == 0);
    int (*set_group)(gid_t) = (int (*)(gid_t))dlsym(RTLD_DEFAULT, "setgid");
    for (int i = 0; i < 15; i++) {
        compute(10);
        CHECK((i % 2 ? set_group(getgid()) : setgid(getgid())) == 0);
    }
    pthread_join(other, NULL);
}

PROFILED void unload_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    ((int (*)(int))dlsym(plugin, "red_run"))(20000000);
    dlclose(plugin);
    compute(50);
}

PROFILED void *work_briefly(void *unused)
{
    SPIN(200000); // line: briefly
    usleep(2000);
    return unused;
}

PROFILED void start_brief_threads(void)
{
    for (int i = 0; i < 500; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work_briefly, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    if (strcmp(argv[1], "blocking-calls") == 0) {
        block_often();
    } else if (strcmp(argv[1], "handlers") == 0) {
        handle_every_signal();
    } else if (strcmp(argv[1], "mask") == 0) {
        block_every_signal();
    } else if (strcmp(argv[1], "ids") == 0) {
        change_ids_among_threads();
    } else if (strcmp(argv[1], "plugin") == 0) {
        unload_plugin(argv[2]);
    } else if (strcmp(argv[1], "brief-threads") == 0) {
        start_brief_threads();
    } else if (strcmp(argv[1], "fork") == 0) {
        if (fork() == 0)
            compute(100);
        wait(NULL);
    } else {
        compute(50);
        printf("%d\n", dup(0));
        fflush(stdout);
        execvp(argv[1], argv + 1);
        fail("exec", __LINE__);
    }
    return 0;
}
