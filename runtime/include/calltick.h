/*
 * Optional controls for a program that is profiled with calltick. For C89 and C++98 onward.
 *
 * `calltick flag` defines CALLTICK_ENABLED and puts this file on the include path. Without
 * CALLTICK_ENABLED the macros compile to nothing, and nothing need be linked.
 */
#ifndef CALLTICK_H
#define CALLTICK_H

#include <stdint.h>

/* The open calls of a fiber that is not running. */
struct calltick_fiber;

#ifndef CALLTICK_API
#define CALLTICK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

CALLTICK_API void calltick_pause(void);
CALLTICK_API void calltick_resume(void);
CALLTICK_API void calltick_name_thread(const char *name);
CALLTICK_API void calltick_tag(uint64_t number);
CALLTICK_API void calltick_save(void);
CALLTICK_API struct calltick_fiber *calltick_fiber_leave(void);
CALLTICK_API void calltick_fiber_enter(struct calltick_fiber *fiber);
CALLTICK_API void calltick_fiber_discard(struct calltick_fiber *fiber);

/* Each use of a region's macro has one. The runtime keeps in `key` what the name came to. */
struct calltick_site {
    void *key;
    const char *file;
    unsigned line;
    int has_literal_name;
};

CALLTICK_API void calltick_region_begin(struct calltick_site *, const char *name, void *call_site);
CALLTICK_API void calltick_region_end(struct calltick_site *, const char *name, void *call_site);
CALLTICK_API void *calltick_scope_begin(struct calltick_site *, const char *name, void *call_site);
CALLTICK_API void calltick_scope_end(void *const *key);

#ifdef __cplusplus
}
#endif

#ifdef CALLTICK_ENABLED
#define CALLTICK_IF_(enabled, disabled) enabled
#else
#define CALLTICK_IF_(enabled, disabled) disabled
#endif

#ifdef __cplusplus
#define CALLTICK_NO_FIBER_ static_cast<calltick_fiber *>(0)
#define CALLTICK_NUMBER_(number) static_cast<uint64_t>(number)
#else
#define CALLTICK_NO_FIBER_ (struct calltick_fiber *)0
#define CALLTICK_NUMBER_(number) (uint64_t)(number)
#endif

/*
 * Leaves this thread's time and calls out of the profile, up to the matching resume. Pauses nest.
 * Under CALLTICK_PAUSED=1, the first resume that matches no pause starts every thread.
 */
#define CALLTICK_PAUSE() CALLTICK_IF_(calltick_pause(), (void)0)
#define CALLTICK_RESUME() CALLTICK_IF_(calltick_resume(), (void)0)

/*
 * A region appears in the profile like a function, and is always timed. Its BEGIN and END must be
 * in one function, with the same name; SCOPE lasts to the end of the block. The name is copied.
 */
#ifdef CALLTICK_ENABLED
#define CALLTICK_BEGIN(name) CALLTICK_MARK_(calltick_region_begin, name)
#define CALLTICK_END(name) CALLTICK_MARK_(calltick_region_end, name)
#define CALLTICK_SCOPE(name)                                                                    \
    void *const CALLTICK_UNIQUE_ __attribute__((__cleanup__(calltick_scope_end), __unused__)) = \
        __extension__({ CALLTICK_CALL_(calltick_scope_begin, name); })
#else
#define CALLTICK_BEGIN(name) (void)sizeof((name)[0])
#define CALLTICK_END(name) (void)sizeof((name)[0])
#define CALLTICK_SCOPE(name)                 \
    enum {                                   \
        CALLTICK_UNIQUE_ = sizeof((name)[0]) \
    }
#endif

/*
 * The runtime must see the function's own stack pointer. The first asm makes GCC pop the arguments
 * of earlier calls, and the second rules out a tail call.
 */
#define CALLTICK_CALL_(function, name)                                           \
    static struct calltick_site calltick_site_ = { 0, __FILE__, __LINE__,        \
                                                   __builtin_constant_p(name) }; \
    __asm__ __volatile__("");                                                    \
    function(&calltick_site_, name, __builtin_return_address(0))
#define CALLTICK_MARK_(function, name)  \
    __extension__({                     \
        CALLTICK_CALL_(function, name); \
        __asm__ __volatile__("");       \
    })

#define CALLTICK_PASTE_(left, right) left##right
#define CALLTICK_NUMBERED_(number) CALLTICK_PASTE_(calltick_scope_, number)
#ifdef __COUNTER__
#define CALLTICK_UNIQUE_ CALLTICK_NUMBERED_(__COUNTER__)
#else
#define CALLTICK_UNIQUE_ CALLTICK_NUMBERED_(__LINE__)
#endif

/* Names this thread in the reports. The first 63 bytes are copied. */
#define CALLTICK_NAME_THREAD(name) CALLTICK_IF_(calltick_name_thread(name), (void)sizeof((name)[0]))

/*
 * Says what this thread or fiber is working on from now on, such as a request's id. `calltick
 * slowest` shows it beside the calls that end while it holds.
 */
#define CALLTICK_TAG(number) \
    CALLTICK_IF_(calltick_tag(CALLTICK_NUMBER_(number)), (void)sizeof((number) + 0))

/* Brings the trace file up to date, and on to the disk. */
#define CALLTICK_SAVE() CALLTICK_IF_(calltick_save(), (void)0)

/*
 * For fiber libraries that switch stacks by other means than swapcontext. Put them directly around
 * the switch; the fiber may come back on another thread:
 *
 *     struct calltick_fiber *self = CALLTICK_FIBER_LEAVE();
 *     switch_stacks(from, to);
 *     CALLTICK_FIBER_ENTER(self);
 *
 * Each result of LEAVE goes once to ENTER or, if the fiber will never run again, to DISCARD.
 */
#define CALLTICK_FIBER_LEAVE() CALLTICK_IF_(calltick_fiber_leave(), CALLTICK_NO_FIBER_)
#define CALLTICK_FIBER_ENTER(fiber) CALLTICK_IF_(calltick_fiber_enter(fiber), (void)(fiber))
#define CALLTICK_FIBER_DISCARD(fiber) CALLTICK_IF_(calltick_fiber_discard(fiber), (void)(fiber))

/* Put it on a function to leave it without hooks. Its time goes to its caller. */
#ifdef CALLTICK_ENABLED
#define CALLTICK_IGNORE __attribute__((no_instrument_function))
#else
#define CALLTICK_IGNORE
#endif

#endif
