// empty_region pair|scope N: passes through a region that holds nothing, N times.
#include <calltick.h>

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (long left = count && strcmp(argv[1], "pair") == 0 ? count : 0; left > 0; left--) {
        CALLTICK_BEGIN("nothing");
        CALLTICK_END("nothing");
    }
    for (long left = count && strcmp(argv[1], "scope") == 0 ? count : 0; left > 0; left--) {
        CALLTICK_SCOPE("nothing");
    }
    return 0;
}
