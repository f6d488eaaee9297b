// A library. Built with -DNAME=, two of them differ in their names and in nothing else.
#ifndef NAME
#define NAME red
#endif
#define JOINED(left, right) left##right
#define NAMED(name, suffix) JOINED(name, suffix)

static int steps;

static __attribute__((noinline)) void NAMED(NAME, _step)(void)
{
    ++*(volatile int *)&steps;
}

/** Returns the number of steps since the library was loaded. */
int NAMED(NAME, _run)(int count)
{
    for (int i = 0; i < count; i++)
        NAMED(NAME, _step)();
    return steps;
}
