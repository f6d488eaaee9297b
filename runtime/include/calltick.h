/*
 * Optional controls for a program that is profiled with calltick. For C89 and C++98 onward.
 *
 * `calltick flag` defines CALLTICK_ENABLED and puts this file on the include path. Without
 * CALLTICK_ENABLED the macros compile to nothing, and nothing need be linked.
 */
#ifndef CALLTICK_H
#define CALLTICK_H

/* The open calls of a fiber that is not running. */
struct calltick_fiber;

#ifdef CALLTICK_ENABLED

#ifndef CALLTICK_API
#define CALLTICK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

CALLTICK_API void calltick_pause(void);
CALLTICK_API void calltick_resume(void);
CALLTICK_API void calltick_name_thread(const char *name);
CALLTICK_API void calltick_save(void);
CALLTICK_API struct calltick_fiber *calltick_fiber_leave(void);
CALLTICK_API void calltick_fiber_enter(struct calltick_fiber *fiber);
CALLTICK_API void calltick_fiber_discard(struct calltick_fiber *fiber);

#ifdef __cplusplus
}
#endif

#define CALLTICK_IF_(enabled, disabled) enabled
#else
#define CALLTICK_IF_(enabled, disabled) disabled
#endif

#ifdef __cplusplus
#define CALLTICK_NO_FIBER_ static_cast<calltick_fiber *>(0)
#else
#define CALLTICK_NO_FIBER_ (struct calltick_fiber *)0
#endif

/*
 * Leaves this thread's time and calls out of the profile, up to the matching resume. Pauses nest.
 * Under CALLTICK_PAUSED=1, the first resume that matches no pause starts every thread.
 */
#define CALLTICK_PAUSE() CALLTICK_IF_(calltick_pause(), (void)0)
#define CALLTICK_RESUME() CALLTICK_IF_(calltick_resume(), (void)0)

/* Names this thread in the reports. The first 63 bytes are copied. */
#define CALLTICK_NAME_THREAD(name) CALLTICK_IF_(calltick_name_thread(name), (void)sizeof((name)[0]))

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
