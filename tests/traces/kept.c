// The program behind these traces: recursion, counted calls, a region and a tag.
#include <calltick.h>

static volatile unsigned sink;

static void tiny(void)
{
    sink++;
}

static unsigned fib(unsigned n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(void)
{
    CALLTICK_TAG(42);
    CALLTICK_BEGIN("loop");
    for (int i = 0; i < 1000; i++)
        tiny();
    CALLTICK_END("loop");
    return fib(10) != 55;
}
