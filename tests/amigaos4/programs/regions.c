// SAS/C's pseudo-functions. Time is simulated: standin_work takes microseconds.
#include "standin.h"

#include <profyle.h>

int main(void)
{
    for (int i = 0; i < 300; i++) {
        PROFILE_PUSH("frame");
        standin_work(100);
        PROFILE_PUSH("draw");
        standin_work(10);
        PROFILE_POP("draw");
        PROFILE_POP("frame");
    }
    PROFILE_POP("stray");
    return 0;
}
