#ifndef INLINES_H
#define INLINES_H

extern volatile int sink;
__attribute__((cold)) void give_up(int value);
int other_unit(int count);

inline int note(int value)
{
    sink = value;
    if (sink == 77)
        give_up(value);
    return sink;
}

inline int mix(int left, int right)
{
    return left > right ? note(left * 31) : note(right + 7) - 1;
}

template <typename Step> int repeat(int count, Step step)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += step(i);
    return sum;
}

// Both units hold a copy, and the linker keeps one.
__attribute__((noinline)) inline int shared(int value)
{
    return mix(value, 5);
}

#endif
