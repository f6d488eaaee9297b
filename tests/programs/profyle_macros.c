/* Each spelling of Profyler's macros. Valid C89 and C++98. */
#include "profyle.h"

static void seen(void)
{
}

static void hidden(void)
{
}

DONT_PROFILE static void unseen(void)
{
}

int main(void)
{
    PROFILE_PAUSE;
    hidden();
    PROFILE_RESUME;
    seen();
    PROFILE_OFF();
    PROFILE_OFF;
    PROFILE_ON;
    hidden();
    PROFILE_ON();
    PROFILE_PUSH("pushed");
    seen();
    PROFILE_POP("pushed");
    PROFILE_PAUSE();
    hidden();
    PROFILE_RESUME();
    unseen();
    return 0;
}
