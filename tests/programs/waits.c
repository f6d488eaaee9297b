// waits STATUS: says "ready" from inside two calls, and exits with STATUS when its input ends.
#include <stdio.h>
#include <stdlib.h>

static void wait_for_input(void)
{
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

int main(int argc, char **argv)
{
    wait_for_input();
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
}
