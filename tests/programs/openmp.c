// Four threads share a loop of 4,000 turns, three times.
#include "scenario.h"

COUNTED int turn(int i)
{
    leaf();
    return i;
}

COUNTED long shared_loop(void)
{
    long sum = 0;
#pragma omp parallel for num_threads(4) schedule(static) reduction(+ : sum)
    for (int i = 0; i < 4000; i++)
        sum += turn(i);
    return sum;
}

int main(void)
{
    printf("%ld\n", shared_loop() + shared_loop() + shared_loop());
    return 0;
}
