// fib N, 10 by default: fib() is entered 2 * F(N + 1) - 1 times, which is 177 for 10.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static long fib(long n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(int argc, char **argv)
{
    printf("%ld\n", fib(argc > 1 ? strtol(argv[1], NULL, 10) : 10));
    return 0;
}
