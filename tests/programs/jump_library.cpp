#include "jump_library.h"

static jmp_buf on_failure;

void library_jump(jmp_buf target)
{
    longjmp(target, 1);
}

int library_protect(void (*function)(void))
{
    if (setjmp(on_failure))
        return 1;
    try {
        function();
    } catch (...) {
        return 1;
    }
    return 0;
}

void library_fail(void)
{
    longjmp(on_failure, 1);
}
