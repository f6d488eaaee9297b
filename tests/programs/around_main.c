// Calls that come before main and after it.
#include "scenario.h"

COUNTED int chosen(void)
{
    leaf();
    return 42;
}

__attribute__((used, noinline)) static int (*resolver(void))(void)
{
    leaf();
    return chosen;
}

int dispatched(void) __attribute__((ifunc("resolver")));

COUNTED void at_exit(void)
{
    leaf();
    puts("at exit");
}

__attribute__((constructor(101))) COUNTED void constructor(void)
{
    leaf();
    atexit(at_exit);
}

__attribute__((destructor(101))) COUNTED void destructor(void)
{
    leaf();
    puts("destructor");
}

int main(void)
{
    printf("%d\n", dispatched());
    return 0;
}
