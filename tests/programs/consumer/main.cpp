#include "work.h"

#include <calltick.h>

int main()
{
    CALLTICK_PAUSE();
    work();
    CALLTICK_RESUME();
    return work() + work() == 6 ? 0 : 1;
}
