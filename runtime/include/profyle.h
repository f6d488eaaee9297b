/*
 * The macros of Profyler and SAS/C, for sources that were written for those. For C89 and C++98
 * onward, on every platform. They act under -DPROFILING or `calltick flag`, and otherwise nothing
 * need be linked.
 *
 *     PROFILE_PAUSE;   PROFILE_OFF;   PROFILE_OFF();    as CALLTICK_PAUSE()
 *     PROFILE_RESUME;  PROFILE_ON;    PROFILE_ON();     as CALLTICK_RESUME()
 *     PROFILE_PUSH(name);  PROFILE_POP(name);           as CALLTICK_BEGIN and CALLTICK_END
 *     DONT_PROFILE                                      as CALLTICK_IGNORE
 */
#ifndef LIBPROFYLE_H
#define LIBPROFYLE_H

#ifndef CALLTICK_H
#include "calltick.h" /* Keep the two files together. */
#endif

#ifdef __GNUC__
#define CALLTICK_UNSEEN_ static __inline__ __attribute__((no_instrument_function, unused))
#else
#define CALLTICK_UNSEEN_ static
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Each macro is a call that gives a function that does nothing, so parentheses may follow it. */
typedef void (*calltick_nothing_)(void);

CALLTICK_UNSEEN_ void calltick_do_nothing_(void)
{
}

CALLTICK_UNSEEN_ calltick_nothing_ calltick_after_(calltick_nothing_ action)
{
    action();
    return calltick_do_nothing_;
}

#if defined(PROFILING) || defined(CALLTICK_ENABLED)

#ifdef __amigaos4__
void ProfylePause(void);
void ProfyleResume(void);
/* For a program without the C library's startup code. A second call does nothing. */
void ProfyleConstructor(void);
void ProfyleDestructor(void);
#else
#define ProfylePause calltick_pause
#define ProfyleResume calltick_resume
#define ProfyleConstructor calltick_do_nothing_
#define ProfyleDestructor calltick_do_nothing_
#endif

#define PROFILE_PAUSE calltick_after_(ProfylePause)
#define PROFILE_RESUME calltick_after_(ProfyleResume)
#define PROFILE_PUSH(name) CALLTICK_MARK_(calltick_region_begin, name)
#define PROFILE_POP(name) CALLTICK_MARK_(calltick_region_end, name)
#define DONT_PROFILE __attribute__((no_instrument_function))

#else

#define PROFILE_PAUSE calltick_after_(calltick_do_nothing_)
#define PROFILE_RESUME calltick_after_(calltick_do_nothing_)
#define PROFILE_PUSH(name) CALLTICK_BEGIN(name)
#define PROFILE_POP(name) CALLTICK_END(name)
#define DONT_PROFILE

#endif

#define PROFILE_OFF PROFILE_PAUSE
#define PROFILE_ON PROFILE_RESUME

#ifdef __cplusplus
}
#endif

#endif
