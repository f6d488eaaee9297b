/*
 * A stopwatch for a few lines of code. It needs no flag, no library and no trace. For C99 and C++11
 * onward, with GCC or Clang.
 *
 *     struct calltick_stopwatch watch;
 *     calltick_stopwatch_init(&watch);
 *
 *     calltick_stopwatch_start(&watch);
 *     calltick_keep(work());
 *     struct calltick_elapsed took = calltick_stopwatch_stop(&watch);
 */
#ifndef CALLTICK_STOPWATCH_H
#define CALLTICK_STOPWATCH_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#ifdef __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif

/** Makes the optimiser compute `value` here, and take the memory that it can reach as used. */
#define calltick_keep(...) __asm__ __volatile__("" : : "r,m"((__VA_ARGS__)) : "memory")

/** Makes the optimiser finish its stores here, and load afresh afterwards. No instruction. */
#define calltick_barrier() __asm__ __volatile__("" : : : "memory")

/** For one thread at a time. A copy is as good as the original, and saves calibrating again. */
struct calltick_stopwatch {
    const char *clock; /* "TSC", "timebase", "CNTVCT" or "system". */
    double ticks_per_second;
    double resolution_ns; /* Readings that differ by no more than this mean nothing. */
    uint64_t cost_ticks;  /* Of a start and a stop. It is taken out of every reading. */
    uint64_t started_;
    int uses_cpu_clock_;
};

/** Never negative. */
struct calltick_elapsed {
    uint64_t ticks;
    double ns;
};

#define CALLTICK_HELPER_ static __inline__ __attribute__((no_instrument_function, unused))
#define CALLTICK_INLINE_ CALLTICK_HELPER_ __attribute__((always_inline))

/* The system's clock ------------------------------------------------------------------------- */

#ifdef __amigaos4__

/* The one clock that newlib, clib2 and clib4 all have. */
CALLTICK_HELPER_ uint64_t calltick_system_ns_(void)
{
    struct timeval now;
    gettimeofday(&now, 0);
    return ((uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_usec) * 1000;
}

#elif defined(_WIN32)

/* Under names of our own, so that the program need not include windows.h. */
int calltick_counter_(uint64_t *count) __asm__("QueryPerformanceCounter");
int calltick_counter_rate_(uint64_t *per_second) __asm__("QueryPerformanceFrequency");

CALLTICK_HELPER_ uint64_t calltick_system_ns_(void)
{
    uint64_t count = 0, rate = 1;
    calltick_counter_rate_(&rate);
    calltick_counter_(&count);
    return count / rate * 1000000000 + count % rate * 1000000000 / rate;
}

#else

/* Linux's numbers. Under -std=c99 the C library hides their names, and clock_gettime too. */
enum {
    CALLTICK_WALL_CLOCK_ = 1,
    CALLTICK_PROCESS_CLOCK_,
    CALLTICK_THREAD_CLOCK_
};

#ifdef CLOCK_MONOTONIC
#define calltick_timespec_ timespec
#define calltick_clock_gettime_ clock_gettime
#else
struct calltick_timespec_ {
    long tv_sec, tv_nsec;
};
int calltick_clock_gettime_(int which, struct calltick_timespec_ *now) __asm__("clock_gettime");
#endif

CALLTICK_HELPER_ uint64_t calltick_clock_ns_(int which)
{
    struct calltick_timespec_ now = { 0, 0 };
    calltick_clock_gettime_(which, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

CALLTICK_HELPER_ uint64_t calltick_system_ns_(void)
{
    return calltick_clock_ns_(CALLTICK_WALL_CLOCK_);
}

#endif

/* The CPU's clock. A reading waits for earlier instructions, and later ones wait for it. ------ */

#if defined(__x86_64__) || defined(__i386__)

/** NULL unless the CPU has rdtscp, and its TSC keeps one rate at every speed. */
CALLTICK_HELPER_ const char *calltick_cpu_clock_(void)
{
    unsigned a, b, c, features = 0, power = 0;
    __get_cpuid(0x80000001, &a, &b, &c, &features);
    __get_cpuid(0x80000007, &a, &b, &c, &power);
    return features & 1U << 27 && power & 1U << 8 ? "TSC" : NULL;
}

CALLTICK_INLINE_ uint64_t calltick_cpu_ticks_(void)
{
    uint32_t low, high;
    __asm__ __volatile__("rdtscp\n\tlfence" : "=a"(low), "=d"(high) : : "ecx", "memory");
    return (uint64_t)high << 32 | low;
}

#elif defined(__powerpc__)

#define calltick_cpu_clock_() "timebase"

/* By mfspr, because the e500 traps on the instruction that `mftb` assembles to. */
CALLTICK_INLINE_ uint64_t calltick_cpu_ticks_(void)
{
    uint32_t high, low, high_again;
    do
        __asm__ __volatile__("isync\n\tmfspr %0,269\n\tmfspr %1,268\n\tmfspr %2,269\n\tisync"
                             : "=r"(high), "=r"(low), "=r"(high_again)
                             :
                             : "memory");
    while (high != high_again);
    return (uint64_t)high << 32 | low;
}

#elif defined(__aarch64__)

#define calltick_cpu_clock_() "CNTVCT"

CALLTICK_INLINE_ uint64_t calltick_cpu_ticks_(void)
{
    uint64_t ticks;
    __asm__ __volatile__("isb\n\tmrs %0, cntvct_el0\n\tisb" : "=r"(ticks) : : "memory");
    return ticks;
}

#else

#define calltick_cpu_clock_() NULL
#define calltick_cpu_ticks_() calltick_system_ns_()

#endif

/* The stopwatch ------------------------------------------------------------------------------ */

CALLTICK_INLINE_ uint64_t calltick_ticks_(const struct calltick_stopwatch *watch)
{
    return __builtin_expect(watch->uses_cpu_clock_, 1) ? calltick_cpu_ticks_()
                                                       : calltick_system_ns_();
}

CALLTICK_INLINE_ void calltick_stopwatch_start(struct calltick_stopwatch *watch)
{
    watch->started_ = calltick_ticks_(watch);
}

/** The time since the last start. It may be read any number of times. */
CALLTICK_INLINE_ struct calltick_elapsed
calltick_stopwatch_stop(const struct calltick_stopwatch *watch)
{
    int64_t ticks = (int64_t)(calltick_ticks_(watch) - watch->started_ - watch->cost_ticks);
    struct calltick_elapsed elapsed;
    elapsed.ticks = ticks > 0 ? (uint64_t)ticks : 0;
    elapsed.ns = (double)elapsed.ticks * 1e9 / watch->ticks_per_second;
    return elapsed;
}

/** Both clocks, as the system's takes a step. Of a few tries, the one least interrupted. */
CALLTICK_HELPER_ void calltick_read_both_clocks_(uint64_t *ticks, uint64_t *ns)
{
    uint64_t narrowest = ~(uint64_t)0;
    for (int tries = 0; tries < 5; tries++) {
        uint64_t before, next = calltick_cpu_ticks_(), old_ns = calltick_system_ns_(), new_ns;
        do {
            before = next;
            next = calltick_cpu_ticks_();
        } while ((new_ns = calltick_system_ns_()) == old_ns);
        uint64_t width = calltick_cpu_ticks_() - before;
        if (width <= narrowest) {
            narrowest = width;
            *ticks = before + width / 2;
            *ns = new_ns;
        }
    }
}

CALLTICK_HELPER_ double calltick_measure_rate_(void)
{
    const uint64_t span_ns = 2000000;
    uint64_t first_ticks = 0, first_ns = 0, ticks = 0, ns = 0;
    calltick_read_both_clocks_(&first_ticks, &first_ns);
    do
        calltick_read_both_clocks_(&ticks, &ns);
    while (ns - first_ns < span_ns);
    return (double)(ticks - first_ticks) * 1e9 / (double)(ns - first_ns);
}

/** Sorts `count` readings of nothing into `readings`. */
CALLTICK_HELPER_ void calltick_time_nothing_(struct calltick_stopwatch *watch, uint64_t *readings,
                                             int count)
{
    for (int taken = 0; taken < count; taken++) {
        calltick_stopwatch_start(watch);
        uint64_t ticks = calltick_stopwatch_stop(watch).ticks;
        int at = taken;
        for (; at > 0 && readings[at - 1] > ticks; at--)
            readings[at] = readings[at - 1];
        readings[at] = ticks;
    }
}

/** The least by which two readings differ. The clock may count in larger steps than one tick. */
CALLTICK_HELPER_ uint64_t calltick_clock_step_(struct calltick_stopwatch *watch,
                                               const uint64_t *sorted, int count)
{
    uint64_t step = 0;
    while (!step)
        step = calltick_stopwatch_stop(watch).ticks;
    for (int i = 1; i < count; i++)
        if (sorted[i] != sorted[i - 1] && sorted[i] - sorted[i - 1] < step)
            step = sorted[i] - sorted[i - 1];
    return step;
}

/** Measures the clock's rate, its resolution and the stopwatch's own cost, in about 2 ms. */
CALLTICK_HELPER_ void calltick_stopwatch_init(struct calltick_stopwatch *watch)
{
    enum {
        READINGS = 255
    };
    const char *cpu_clock = calltick_cpu_clock_();
    watch->uses_cpu_clock_ = cpu_clock != NULL;
    watch->clock = cpu_clock ? cpu_clock : "system";
    watch->ticks_per_second = cpu_clock ? calltick_measure_rate_() : 1e9;

    uint64_t readings[READINGS];
    watch->cost_ticks = 0;
    calltick_time_nothing_(watch, readings, READINGS);
    uint64_t step = calltick_clock_step_(watch, readings, READINGS);
    uint64_t spread = readings[READINGS * 9 / 10] - readings[READINGS / 10];
    watch->cost_ticks = readings[READINGS / 2];
    watch->resolution_ns = (double)(spread > step ? spread : step) * 1e9 / watch->ticks_per_second;
    calltick_stopwatch_start(watch);
}

#ifdef __cplusplus
#pragma GCC diagnostic pop
#endif

#endif
