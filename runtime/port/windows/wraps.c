// Stand-ins for the calls in wrapped.txt, which the flag has the linker send here.
#include "port/windows/win32.h"

#include <setjmp.h>

// Code that knows a function to be in a DLL calls it through the pointer __imp_NAME.
#define WRAP_IMPORT(name, stand_in)                   \
    extern __typeof__(stand_in) *__real___imp_##name; \
    CT_PUBLIC __typeof__(stand_in) *__wrap___imp_##name = stand_in;

static void jump(void *buffer, int value);
WRAP_IMPORT(longjmp, jump)

static void jump(void *buffer, int value)
{
    ct_frames_jump(CT_CALLER_SP(), ((const _JUMP_BUFFER *)buffer)->Rsp);
    __real___imp_longjmp(buffer, value);
}

static void switch_fiber(void *fiber);
WRAP_IMPORT(SwitchToFiber, switch_fiber)

static void switch_fiber(void *fiber)
{
    struct ct_suspension suspension = ct_fiber_suspend(CT_CALLER_SP());
    __real___imp_SwitchToFiber(fiber);
    ct_fiber_resume(suspension);
}

/** Destructors may not run, so the trace is finished now as well. */
static void note_exit(int status)
{
    if (!ct_process)
        return;
    ct_process->header->ending_code = status;
    ct_process->header->ending = CT_ENDING_EXIT;
    finish_trace();
}

static void exit_process(UINT status);
WRAP_IMPORT(ExitProcess, exit_process)

static void exit_process(UINT status)
{
    note_exit((int)status);
    __real___imp_ExitProcess(status);
}

// The start-up code calls exit when main returns.
#define WRAP_EXIT(name)                                          \
    __attribute__((noreturn)) void __real_##name(int);           \
    CT_PUBLIC __attribute__((noreturn)) void __wrap_##name(int); \
    void __wrap_##name(int status)                               \
    {                                                            \
        note_exit(status);                                       \
        __real_##name(status);                                   \
    }

WRAP_EXIT(exit)
WRAP_EXIT(_exit)
