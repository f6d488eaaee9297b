// The cases that Profyler's users test in C, written as they would write them.
#include "profyle.h"
#include "scenario.h"
#include "standin.h"

#include <setjmp.h>

static jmp_buf landing;

static void leaf(void)
{
    standin_work(1000);
}

DONT_PROFILE static void unseen(void)
{
    standin_work(500);
}

static void simple(void)
{
    for (int i = 0; i < 3; i++)
        leaf();
    unseen();
    PROFILE_PAUSE;
    standin_sleep(50000);
    PROFILE_RESUME;
    PROFILE_OFF();
    standin_sleep(50000);
    PROFILE_ON();
}

static void jumper(void)
{
    standin_work(2000);
    longjmp(landing, 1);
}

static void middle(void)
{
    jumper();
}

static void set_jump(void)
{
    if (!setjmp(landing))
        middle();
    leaf();
}

static void descend(int depth)
{
    standin_work(1000);
    if (depth > 1)
        descend(depth - 1);
}

static void recursion(void)
{
    descend(40);
}

static void child(void)
{
    leaf();
}

static void multi_thread(void)
{
    standin_start(STANDIN_PROCESS, "child", 1, child);
    standin_start(STANDIN_PROCESS, "child", 1, child);
    leaf();
}

#ifdef STRUCTORS
__attribute__((constructor)) static void before_main(void)
{
    leaf();
}

__attribute__((destructor)) static void after_main(void)
{
    leaf();
}
#endif

static void by_hand(void)
{
    ProfyleConstructor();
    leaf();
    ProfyleDestructor();
    leaf();
}

MAIN_OF(SCENARIO(simple), SCENARIO(set_jump), SCENARIO(recursion), SCENARIO(multi_thread),
        SCENARIO(by_hand))
