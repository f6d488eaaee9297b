// Deep inlining, cold parts, lambdas and a local class, with no library to compile or link.
#include "inlines.h"

namespace outer
{
template <int N> struct Chain {
    __attribute__((noinline)) static int run(int count)
    {
        int sum = repeat(count, [count](int step) { return mix(step + N, count); });
        if (sum == N)
            give_up(sum);
        return sum + Chain<N - 1>::run(count - 1);
    }
};

template <> struct Chain<0> {
    static int run(int count)
    {
        return shared(count);
    }
};
} // namespace outer

int main(int count, char **)
{
    struct Local {
        __attribute__((noinline)) static int twice(int value)
        {
            return mix(value, value);
        }
    };
    auto apart = [](int value) __attribute__((noinline))
    {
        return mix(value, 3);
    };
    return outer::Chain<8>::run(count) + Local::twice(count) + apart(count) + other_unit(count);
}
