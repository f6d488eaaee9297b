// Ways to leave a function other than by returning, and to enter one other than from main.
#include "jump_library.h"
#include "scenario.h"

#include <alloca.h>
#include <pthread.h>
#include <ucontext.h>

enum {
    ROUNDS = 1000 // Enough for paths to stop being timed.
};

static jmp_buf target;
static sigjmp_buf target_with_mask;
static ucontext_t target_context;

static enum {
    BY_LONGJMP,
    BY_SIGLONGJMP,
    BY_LIBRARY,
    BY_SETCONTEXT,
    BY_EXIT
} way;

COUNTED void thrower(void)
{
    leaf();
    if (way == BY_LONGJMP)
        longjmp(target, 1);
    if (way == BY_SIGLONGJMP)
        siglongjmp(target_with_mask, 1);
    if (way == BY_LIBRARY)
        library_jump(target);
    if (way == BY_SETCONTEXT)
        setcontext(&target_context);
    exit(7);
}

COUNTED void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        thrower();
    KEEP(0);
}

COUNTED void big_frame(void)
{
    char room[20000];
    KEEP(room);
}

/** The first call after a jump has a smaller or a bigger frame than the dead ones, or is theirs. */
#define CATCH_ROUNDS(has_jumped)                            \
    for (volatile int round = 0; round < ROUNDS; round++) { \
        if (!(has_jumped))                                  \
            descend(2);                                     \
        else if (round % 4 == 0)                            \
            leaf();                                         \
        else if (round % 4 == 1)                            \
            big_frame();                                    \
    }

COUNTED void by_longjmp(void)
{
    way = BY_LONGJMP;
    CATCH_ROUNDS(setjmp(target))
}

COUNTED void by_siglongjmp(void)
{
    way = BY_SIGLONGJMP;
    CATCH_ROUNDS(sigsetjmp(target_with_mask, 1))
}

COUNTED void by_library(void)
{
    way = BY_LIBRARY;
    CATCH_ROUNDS(setjmp(target))
}

COUNTED void by_setcontext(void)
{
    static volatile int passes;
    way = BY_SETCONTEXT;
    CATCH_ROUNDS((getcontext(&target_context), passes++ % 2))
}

COUNTED void after_alloca(void)
{
    way = BY_LONGJMP;
    KEEP(alloca(3000 + (size_t)way));
    CATCH_ROUNDS(setjmp(target))
}

COUNTED void nest(int depth)
{
    if (depth == 3 && setjmp(target)) {
        leaf();
        return;
    }
    if (!depth)
        longjmp(target, 1);
    nest(depth - 1);
    big_frame();
}

COUNTED void within_recursion(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        nest(5);
        leaf();
    }
}

COUNTED int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

COUNTED void then_callback(void)
{
    int (*volatile comparison)(const void *, const void *) = compare;
    for (volatile int round = 0; round < ROUNDS; round++) {
        int pair[] = { 2, 1 };
        if (!setjmp(target))
            descend(2);
        qsort(pair, 2, sizeof *pair, comparison);
    }
}

COUNTED void fail_small(void)
{
    library_fail();
}

COUNTED void fail_alike(void)
{
    leaf();
    library_fail();
}

COUNTED void fail_big(void)
{
    char room[500];
    KEEP(room);
    library_fail();
}

COUNTED void caught_in_library(void)
{
    for (int round = 0; round < ROUNDS; round++)
        CHECK(library_protect(fail_small) + library_protect(fail_alike) +
                  library_protect(fail_big) ==
              3);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    leaf();
}

COUNTED void allocate(size_t size)
{
    leaf();
    KEEP(alloca(size));
    inlined();
}

COUNTED void with_alloca(void)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        allocate(round * 40 + 1);
        leaf();
    }
}

COUNTED void at_exit(void)
{
    puts("at exit");
}

COUNTED void exit_from_deep(void)
{
    way = BY_EXIT;
    atexit(at_exit);
    descend(2);
}

COUNTED void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        leaf();
    KEEP(0);
}

COUNTED void *deep_thread(void *unused)
{
    recurse(1000000);
    leaf();
    return unused;
}

COUNTED void million_deep(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 20);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, deep_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    MODE(by_longjmp)
    MODE(by_siglongjmp)
    MODE(by_library)
    MODE(by_setcontext)
    MODE(after_alloca)
    MODE(within_recursion)
    MODE(then_callback)
    MODE(caught_in_library)
    MODE(with_alloca)
    MODE(exit_from_deep)
    MODE(million_deep)
    return 0;
}
