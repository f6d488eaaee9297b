#include "work.h"

#include <array>

__attribute__((noinline)) static int leaf(int value)
{
    return value;
}

int work()
{
    const std::array<int, 2> values = { 1, 2 };
    return leaf(values.front()) + leaf(values.back());
}
