/* All of calltick.h, in the common part of C89 and C++98. */
#include <calltick.h>

CALLTICK_IGNORE static int ignored(void)
{
    return 0;
}

int main(int argc, char **argv)
{
    const char *name = argv[argc - 1];
#ifdef WITH_MACROS
    struct calltick_fiber *fiber = CALLTICK_FIBER_LEAVE();
    CALLTICK_SCOPE("scope");
    CALLTICK_SCOPE("inner scope");
    CALLTICK_FIBER_ENTER(fiber);
    CALLTICK_BEGIN("pair");
    CALLTICK_END("pair");
    CALLTICK_NAME_THREAD(name);
    CALLTICK_NAME_THREAD("literal");
    CALLTICK_TAG(argc);
    CALLTICK_PAUSE();
    CALLTICK_RESUME();
    CALLTICK_SAVE();
    CALLTICK_FIBER_DISCARD(CALLTICK_FIBER_LEAVE());
#endif
    (void)name;
    return ignored();
}
