// Calls `step` as often as each line of its input says. A second thread only waits.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t started;

static void step(void)
{
}

static void serve(long count)
{
    while (count-- > 0)
        step();
}

static void *assist(void *unused)
{
    pthread_barrier_wait(&started);
    pause();
    return unused;
}

int main(void)
{
    pthread_t helper;
    pthread_barrier_init(&started, NULL, 2);
    pthread_create(&helper, NULL, assist, NULL);
    pthread_barrier_wait(&started);
    for (char line[32]; fgets(line, sizeof line, stdin);)
        serve(strtol(line, NULL, 10));
    return 3;
}
