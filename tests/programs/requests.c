// A server in which one request of many is slow, and other material for timelines.
#include "scenario.h"

#include <calltick.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REQUESTS = 2000,
    SLOW_REQUEST = 1234,
    SLOW_MS = 300
};

COUNTED void fetch(int request)
{
    if (request == SLOW_REQUEST)
        sleep_ms(SLOW_MS);
}

COUNTED void look_up(int request)
{
    fetch(request);
    leaf();
}

COUNTED void handle(int request)
{
    CALLTICK_TAG(request);
    leaf();
    look_up(request);
}

COUNTED void *serve(void *name)
{
    CALLTICK_NAME_THREAD((const char *)name);
    for (int request = 0; request < REQUESTS; request++)
        handle(request);
    return NULL;
}

COUNTED void server(void)
{
    pthread_t worker;
    CHECK(pthread_create(&worker, NULL, serve, "the \"worker\"") == 0);
    CHECK(pthread_join(worker, NULL) == 0);
    leaf();
}

COUNTED void step(void)
{
    leaf();
    leaf();
}

COUNTED void nap(long ms)
{
    sleep_ms(ms);
}

COUNTED void naps(void)
{
    step();
    nap(40);
    for (int i = 0; i < 100000; i++)
        step();
    nap(20);
}

COUNTED void descend(int depth, int steps)
{
    if (depth)
        descend(depth - 1, steps);
    for (int i = 0; !depth && i < steps; i++)
        step();
    KEEP(0);
}

COUNTED void killed(void)
{
    descend(3, 50000);
    raise(SIGKILL);
}

COUNTED void deep(void)
{
    descend(3000, 500000);
}

COUNTED void *work(void *unused)
{
    descend(0, 100000);
    return unused;
}

COUNTED void in_turn(void)
{
    for (int i = 0; i < 3; i++) {
        pthread_t worker;
        CHECK(pthread_create(&worker, NULL, work, NULL) == 0);
        CHECK(pthread_join(worker, NULL) == 0);
    }
}

COUNTED void *visit(void *unused)
{
    step();
    return unused;
}

COUNTED void crowd(void)
{
    for (int i = 0; i < 1100; i++) {
        pthread_t visitor;
        CHECK(pthread_create(&visitor, NULL, visit, NULL) == 0);
        CHECK(pthread_join(visitor, NULL) == 0);
    }
}

COUNTED void forking(void)
{
    leaf();
    if (fork() == 0) {
        step();
        exit(0);
    }
    CHECK(wait(NULL) > 0);
    nap(1);
}

COUNTED void endless(void)
{
    step();
    CHECK(write(STDOUT_FILENO, "\n", 1) == 1);
    for (;;) {
        for (int i = 0; i < 100; i++)
            step();
        sleep_ms(1);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    MODE(server)
    MODE(naps)
    MODE(killed)
    MODE(deep)
    MODE(in_turn)
    MODE(crowd)
    MODE(forking)
    MODE(endless)
    return 0;
}
