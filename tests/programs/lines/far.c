// More than 16 MB of code that never runs, and then the hot spot.
#include "spin.h"

void never_runs(void);

void never_runs(void)
{
    __asm__ volatile(".skip 17 * 1024 * 1024");
}

int main(void)
{
    for (double end = cpu_ms() + 100; cpu_ms() < end;)
        SPIN(300000); // line: far
    return 0;
}
