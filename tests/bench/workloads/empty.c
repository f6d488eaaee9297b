// empty N: calls a function that does nothing, N times.
#include <stdlib.h>

__attribute__((noinline)) static void nothing(void)
{
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        nothing();
    return 0;
}
