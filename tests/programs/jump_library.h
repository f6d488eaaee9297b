// A library that is built without the flag, and leaves functions as Lua or a test runner does.
#ifndef JUMP_LIBRARY_H
#define JUMP_LIBRARY_H

#include <setjmp.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((noreturn)) void library_jump(jmp_buf target);
/** Calls `function`. Returns 1 if that ended in library_fail or an exception, and otherwise 0. */
int library_protect(void (*function)(void));
__attribute__((noreturn)) void library_fail(void);

#ifdef __cplusplus
}
#endif

#endif
