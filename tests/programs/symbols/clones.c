// Built twice, with UNIT as 1 and 2: two sets of static functions of the same names.
extern volatile int sink;
__attribute__((cold, noreturn)) void give_up(int value);

#ifndef UNIT
#define UNIT 1
#endif

#if UNIT == 1
#define entry first
__attribute__((noinline)) static int scale(int value, int factor)
#else
#define entry second
__attribute__((noinline)) static int scale(int value, int factor)
#endif
{
    sink = value * factor + UNIT;
    if (sink == 77)
        give_up(value);
    return sink;
}

__attribute__((noinline)) int entry(int value)
{
    if (value == 55 + UNIT)
        give_up(sink);
    return scale(value, 3) + scale(sink, 3);
}
