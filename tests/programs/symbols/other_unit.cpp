#include "inlines.h"

volatile int sink;

__attribute__((noinline)) void give_up(int value)
{
    sink = -value;
}

int never_called(int count)
{
    return repeat(count, [](int step) { return mix(step, sink) + mix(sink, step); });
}

int other_unit(int count)
{
    return repeat(count, [](int step) { return mix(step, 2); }) + shared(count);
}
