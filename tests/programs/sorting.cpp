// Sorts with the standard library, whose code is in the system's headers, and catches an exception.
#include <algorithm>
#include <vector>

extern "C" __attribute__((noinline)) void give_up()
{
    throw 1;
}

extern "C" __attribute__((noinline)) int smallest(int a, int b, int c)
{
    std::vector<int> values{ a, b, c };
    std::sort(values.begin(), values.end());
    return values.front();
}

int main()
{
    try {
        give_up();
    } catch (int) {
        return smallest(2, 0, 1);
    }
    return 1;
}
