// Ways to take CPU time on one line.
#include <time.h>

#define SPIN(rounds)                                                              \
    for (unsigned left = (rounds), x = 1; left > 0; left--, x = x * x * x + left) \
    __asm__ volatile("" : "+r"(x))

__attribute__((no_instrument_function, unused)) static double cpu_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

__attribute__((always_inline)) static inline void spin_inline(void)
{
    SPIN(200000); // line: inlined
}
