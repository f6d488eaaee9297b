// Pausing, naming and saving.
#include "scenario.h"

#include <calltick.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>

static sem_t ready;
static sem_t go;

COUNTED void seen(void)
{
    leaf();
}

COUNTED void hidden(void)
{
    leaf();
}

COUNTED void nested(void)
{
    for (int round = 0; round < 1000; round++) {
        seen();
        CALLTICK_PAUSE();
        seen();
        CALLTICK_PAUSE();
        hidden();
        CALLTICK_RESUME();
        hidden();
        CALLTICK_RESUME();
    }
}

COUNTED void long_pause(void)
{
    sleep_ms(20);
    struct timespec times[2];
    CALLTICK_PAUSE();
    clock_gettime(CLOCK_MONOTONIC, &times[0]);
    sleep_ms(200);
    clock_gettime(CLOCK_MONOTONIC, &times[1]);
    CALLTICK_RESUME();
    printf("%lld\n", (times[1].tv_sec - times[0].tv_sec) * 1000000000LL + times[1].tv_nsec -
                         times[0].tv_nsec);
}

COUNTED void pauser(void)
{
    CALLTICK_PAUSE();
}

COUNTED void resumer(void)
{
    CALLTICK_RESUME();
    seen();
}

COUNTED void across_calls(void)
{
    for (int round = 0; round < 1000; round++) {
        pauser();
        hidden();
        resumer();
        seen();
    }
}

COUNTED void *bystander(void *unused)
{
    hidden();
    sem_post(&ready);
    sem_wait(&go);
    seen();
    return unused;
}

/** Runs `action` while another thread is between its calls of `hidden` and `seen`. */
#define BESIDE_A_THREAD(action)                                 \
    pthread_t thread;                                           \
    CHECK(pthread_create(&thread, NULL, bystander, NULL) == 0); \
    sem_wait(&ready);                                           \
    action;                                                     \
    sem_post(&go);                                              \
    pthread_join(thread, NULL)

COUNTED void per_thread(void)
{
    BESIDE_A_THREAD(CALLTICK_PAUSE());
    seen();
    CALLTICK_RESUME();
}

COUNTED void late_start(void)
{
    hidden();
    BESIDE_A_THREAD(CALLTICK_RESUME());
    seen();
}

static volatile sig_atomic_t is_paused;

CALLTICK_IGNORE static void toggle(int number)
{
    KEEP(number);
    if (is_paused)
        CALLTICK_RESUME();
    else
        CALLTICK_PAUSE();
    is_paused = !is_paused;
}

COUNTED void busy(void)
{
    KEEP(0);
}

COUNTED void by_signal(void)
{
    signal(SIGALRM, toggle);
    for (int round = 0; round < 400; round++) {
        int was_paused = is_paused;
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 50 }, NULL);
        while (is_paused == was_paused)
            busy();
        seen();
    }
}

COUNTED void *named_thread(void *name)
{
    CALLTICK_NAME_THREAD((const char *)name);
    seen();
    return NULL;
}

COUNTED void naming(void)
{
    char name[100] = "";
    for (int i = 0; i < 40; i++)
        memcpy(name + 2 * i, "é", 2);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, named_thread, name) == 0);
    pthread_join(thread, NULL);
    CALLTICK_NAME_THREAD("the first thread, with a long name");
}

COUNTED void saving(void)
{
    sleep_ms(50);
    seen();
    CALLTICK_SAVE();
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    sem_init(&ready, 0, 0);
    sem_init(&go, 0, 0);
    MODE(nested)
    MODE(long_pause)
    MODE(across_calls)
    MODE(per_thread)
    MODE(late_start)
    MODE(by_signal)
    MODE(naming)
    MODE(saving)
    return 0;
}
