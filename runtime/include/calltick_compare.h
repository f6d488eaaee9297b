/*
 * Which of these functions is faster? It needs no flag, no library and no trace, only the two
 * headers that it includes. For C99 and C++11 onward, with GCC or Clang.
 *
 *     static void by_columns(void) { ... calltick_keep(sum); }
 *     static void by_rows(void) { ... calltick_keep(sum); }
 *
 *     int main(void) { return CALLTICK_COMPARE(by_columns, by_rows); }
 */
#ifndef CALLTICK_COMPARE_H
#define CALLTICK_COMPARE_H

#include "calltick_stopwatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if !defined(__amigaos4__) && !defined(_WIN32)
#include <sys/resource.h>
#endif

#ifdef __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif

enum {
    CALLTICK_MOST_VARIANTS = 16,
    CALLTICK_NAME_BYTES = 128
};

struct calltick_variant {
    const char *name;
    void (*function)(void);
};

/** Against the first variant. */
enum calltick_verdict {
    CALLTICK_SAME, /* No measurable difference. */
    CALLTICK_FASTER,
    CALLTICK_SLOWER,
    CALLTICK_NO_RATIO /* It, or the first, takes no time. */
};

/** Times are for one call, less the loop's own cost, and are never negative. */
struct calltick_result {
    char name[CALLTICK_NAME_BYTES];
    double calls;
    double wall_ns;
    double cpu_ns;                       /* Of all threads. 0 unless `has_cpu_time`. */
    double ratio, ratio_low, ratio_high; /* Of wall time to the first's; 99% confidence. */
    enum calltick_verdict verdict;
    int takes_no_time;
    int is_instrumented;
};

struct calltick_comparison {
    struct calltick_stopwatch watch;
    double loop_ns; /* For one call of an empty function. */
    int has_cpu_time;
    int rounds;
    int count;
    struct calltick_result results[CALLTICK_MOST_VARIANTS];
};

/** Compares functions that take and return nothing, and prints the answer. 0 on success. */
#define CALLTICK_COMPARE(...)                                                          \
    __extension__({                                                                    \
        void (*const calltick_functions_[])(void) = { __VA_ARGS__ };                   \
        calltick_compare_listed_(#__VA_ARGS__, calltick_functions_,                    \
                                 sizeof calltick_functions_ / sizeof(void (*)(void))); \
    })

/* What differs between systems --------------------------------------------------------------- */

struct calltick_usage_ {
    uint64_t process_ns;
    uint64_t thread_ns;
    long waits; /* Times that this thread gave up its core of its own accord. */
};

/** All 0 where the system keeps no such account. */
CALLTICK_HELPER_ struct calltick_usage_ calltick_usage_now_(void)
{
    struct calltick_usage_ usage = { 0, 0, 0 };
#if !defined(__amigaos4__) && !defined(_WIN32)
    struct rusage counts;
    /* RUSAGE_THREAD, whose name needs _GNU_SOURCE, is 1. */
    if (getrusage((__typeof__(RUSAGE_SELF))1, &counts) == 0)
        usage.waits = counts.ru_nvcsw;
    usage.process_ns = calltick_clock_ns_(CALLTICK_PROCESS_CLOCK_);
    usage.thread_ns = calltick_clock_ns_(CALLTICK_THREAD_CLOCK_);
#endif
    return usage;
}

/** Some systems count CPU time in steps of milliseconds, which is of no use here. */
CALLTICK_HELPER_ int calltick_has_cpu_time_(void)
{
    uint64_t first = calltick_usage_now_().thread_ns, second = calltick_usage_now_().thread_ns;
    return first < second && second < calltick_usage_now_().thread_ns;
}

#if !defined(__amigaos4__) || defined(CALLTICK_ENABLED) || defined(PROFILING)
/* Part of the profiler's runtime, if that is linked. */
int calltick_runs_hooks_(void (*function)(void)) __asm__("calltick_runs_hooks")
    __attribute__((weak));
#define calltick_is_instrumented_(function) (calltick_runs_hooks_ && calltick_runs_hooks_(function))
#else
#define calltick_is_instrumented_(function) 0
#endif

/* Measuring ---------------------------------------------------------------------------------- */

/** A variant's sums over the rounds. Each round adds the time of one call. */
struct calltick_tally_ {
    void (*function)(void);
    unsigned long batch_calls;
    double latest, latest_cpu;
    double sum, sum_cpu;
    double squares;
    double products; /* With the first variant's. */
};

static __attribute__((no_instrument_function, noinline, unused)) void calltick_nothing_at_all_(void)
{
    calltick_barrier();
}

/** Every variant runs in this one copy of the loop. Returns the whole batch's time. */
static __attribute__((no_instrument_function, noinline, unused)) double
calltick_run_batch_(struct calltick_comparison *comparison, struct calltick_tally_ *tally)
{
    void (*function)(void) = tally->function;
    struct calltick_usage_ before = calltick_usage_now_();
    calltick_stopwatch_start(&comparison->watch);
    for (unsigned long left = tally->batch_calls; left; left--) {
        __asm__ __volatile__("" : "+r"(function));
        function();
    }
    double wall_ns = calltick_stopwatch_stop(&comparison->watch).ns;
    struct calltick_usage_ after = calltick_usage_now_();

    /* If the code never waited, any time off the core went to other programs. */
    double thread_ns = (double)(after.thread_ns - before.thread_ns);
    if (comparison->has_cpu_time && after.waits == before.waits && thread_ns < wall_ns)
        wall_ns = thread_ns;
    tally->latest = wall_ns / (double)tally->batch_calls;
    tally->latest_cpu = (double)(after.process_ns - before.process_ns) / (double)tally->batch_calls;
    return wall_ns;
}

/** Warms the variant up, while finding how many calls fill a millisecond. */
CALLTICK_HELPER_ void calltick_size_batch_(struct calltick_comparison *comparison,
                                           struct calltick_tally_ *tally)
{
    const double batch_ns = 1e6;
    const unsigned long most_calls = 1UL << 24;
    tally->batch_calls = 1;
    /* Three in a row, because a first call or an interruption may take long. */
    double least = 0;
    for (int long_enough = 0; long_enough < 3;) {
        double ns = calltick_run_batch_(comparison, tally);
        if (ns < batch_ns / 2 && tally->batch_calls < most_calls) {
            tally->batch_calls *= 2;
            long_enough = 0;
        } else if (!long_enough++ || tally->latest < least) {
            least = tally->latest;
        }
    }
    if (least * (double)most_calls > batch_ns)
        tally->batch_calls = (unsigned long)(batch_ns / least) + 1;
}

/** The empty loop's tally follows the variants'. */
CALLTICK_HELPER_ void calltick_add_round_(struct calltick_comparison *comparison,
                                          struct calltick_tally_ *tallies)
{
    struct calltick_tally_ *loop = &tallies[comparison->count];
    for (int i = 0; i < comparison->count; i++) {
        double net = tallies[i].latest - loop->latest;
        tallies[i].sum += net;
        tallies[i].sum_cpu += tallies[i].latest_cpu - loop->latest_cpu;
        tallies[i].squares += net * net;
        tallies[i].products += net * (tallies[0].latest - loop->latest);
    }
    loop->sum += loop->latest;
    comparison->loop_ns = loop->sum / ++comparison->rounds;
}

/** Runs a batch of each, in a new order. */
CALLTICK_HELPER_ void calltick_run_round_(struct calltick_comparison *comparison,
                                          struct calltick_tally_ *tallies, uint32_t *random)
{
    int order[CALLTICK_MOST_VARIANTS + 1] = { 0 };
    for (int i = 0; i <= comparison->count; i++) {
        *random = *random * 1664525 + 1013904223;
        int other = (int)(*random >> 16) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i <= comparison->count; i++)
        calltick_run_batch_(comparison, &tallies[order[i]]);
    calltick_add_round_(comparison, tallies);
}

/* Judging ------------------------------------------------------------------------------------ */

/** Differences below this share come and go with where the linker puts the code. */
#define CALLTICK_LEAST_DIFFERENCE_ 0.02

CALLTICK_HELPER_ double calltick_at_least_zero_(double value)
{
    return value > 0 ? value : 0;
}

/** So that no -lm is needed. */
CALLTICK_HELPER_ double calltick_square_root_(double square)
{
    double root = 1 + square;
    for (int i = 0; i < 64; i++)
        root = (root + square / root) / 2;
    return root;
}

/** Half the width of the 99% interval of a ratio of paired sums, by the delta method. */
CALLTICK_HELPER_ double calltick_ratio_margin_(const struct calltick_tally_ *tally,
                                               const struct calltick_tally_ *first, int rounds)
{
    double ratio = tally->sum / first->sum;
    double residue = tally->squares - 2 * ratio * tally->products + ratio * ratio * first->squares;
    double variance = calltick_at_least_zero_(residue) * rounds / (rounds - 1);
    double students_t = 2.576 + 4.92 / (rounds - 2.6); /* Within 1% from five rounds on. */
    return students_t * calltick_square_root_(variance / (first->sum * first->sum));
}

/** Fills in one result, the first before any other. True if more rounds could change it. */
CALLTICK_HELPER_ int calltick_judge_(struct calltick_comparison *comparison,
                                     const struct calltick_tally_ *tallies, int index)
{
    const struct calltick_tally_ *tally = &tallies[index];
    const struct calltick_result *first = &comparison->results[0];
    struct calltick_result *result = &comparison->results[index];
    /* So small a difference is within what the call of an empty function varies by. */
    double least_ns = comparison->loop_ns / 2;

    result->calls = (double)tally->batch_calls * comparison->rounds;
    result->wall_ns = calltick_at_least_zero_(tally->sum / comparison->rounds);
    if (comparison->has_cpu_time)
        result->cpu_ns = calltick_at_least_zero_(tally->sum_cpu / comparison->rounds);
    result->takes_no_time = result->wall_ns <= least_ns;
    result->verdict = CALLTICK_NO_RATIO;
    result->ratio = result->ratio_low = result->ratio_high = 0;
    if (result->takes_no_time || first->takes_no_time)
        return 0;

    double margin = index ? calltick_ratio_margin_(tally, tallies, comparison->rounds) : 0;
    result->ratio = result->wall_ns / first->wall_ns;
    result->ratio_low = calltick_at_least_zero_(result->ratio - margin);
    result->ratio_high = result->ratio + margin;
    double least = least_ns / first->wall_ns;
    if (least < CALLTICK_LEAST_DIFFERENCE_)
        least = CALLTICK_LEAST_DIFFERENCE_;
    result->verdict = result->ratio_high < 1 && result->ratio < 1 - least  ? CALLTICK_FASTER
                      : result->ratio_low > 1 && result->ratio > 1 + least ? CALLTICK_SLOWER
                                                                           : CALLTICK_SAME;
    return result->verdict == CALLTICK_SAME && margin > least;
}

CALLTICK_HELPER_ void calltick_copy_name_(char *to, const char *name, size_t length)
{
    if (length >= CALLTICK_NAME_BYTES)
        for (length = CALLTICK_NAME_BYTES - 1; length && (name[length] & 0xC0) == 0x80;)
            length--;
    memcpy(to, name, length);
    to[length] = '\0';
}

/** NULL if there is nothing wrong. */
CALLTICK_HELPER_ const char *calltick_check_request_(const struct calltick_variant *variants,
                                                     size_t count, double seconds)
{
    if (count < 2 || count > CALLTICK_MOST_VARIANTS)
        return "a comparison takes from 2 to 16 functions";
    for (size_t i = 0; i < count; i++)
        if (!variants[i].name || !variants[i].function)
            return "every variant needs a name and a function";
    return seconds > 0 && seconds <= 3600
               ? NULL
               : "a comparison's time (CALLTICK_SECONDS) must be above 0 and at most 3600 seconds";
}

/**
 * Measures for about `seconds`, or twice that if the answer is still unclear, and for at least five
 * rounds. Returns NULL, or else says what is wrong with the arguments.
 */
CALLTICK_HELPER_ const char *calltick_measure(const struct calltick_variant *variants, size_t count,
                                              double seconds,
                                              struct calltick_comparison *comparison)
{
    const char *fault = calltick_check_request_(variants, count, seconds);
    if (fault)
        return fault;
    struct calltick_tally_ tallies[CALLTICK_MOST_VARIANTS + 1];
    memset(tallies, 0, sizeof tallies);
    memset(comparison, 0, sizeof *comparison);
    calltick_stopwatch_init(&comparison->watch);
    const struct calltick_stopwatch whole = comparison->watch;
    comparison->has_cpu_time = calltick_has_cpu_time_();
    comparison->count = (int)count;

    for (size_t i = 0; i < count; i++) {
        struct calltick_result *result = &comparison->results[i];
        calltick_copy_name_(result->name, variants[i].name, strlen(variants[i].name));
        result->is_instrumented = calltick_is_instrumented_(variants[i].function);
    }
    for (size_t i = 0; i <= count; i++) {
        tallies[i].function = i < count ? variants[i].function : calltick_nothing_at_all_;
        calltick_size_batch_(comparison, &tallies[i]);
    }
    tallies[count].batch_calls = tallies[count].batch_calls / 8 + 1; /* It is known more easily. */

    uint32_t random = (uint32_t)whole.started_;
    for (int stretch = 1, is_unclear = 1; stretch <= 2 && is_unclear; stretch++) {
        while (comparison->rounds < 5 ||
               calltick_stopwatch_stop(&whole).ns < stretch * seconds * 1e9)
            calltick_run_round_(comparison, tallies, &random);
        is_unclear = 0;
        for (int i = 0; i < comparison->count; i++)
            is_unclear |= calltick_judge_(comparison, tallies, i);
    }
    return NULL;
}

#include "calltick_compare_print.h"

/* All in one call ---------------------------------------------------------------------------- */

/** Reads "0.5" whatever the locale. 0 if it is no number. */
CALLTICK_HELPER_ double calltick_read_decimal_(const char *text)
{
    double value = 0, unit = 0;
    for (; *text; text++) {
        if (*text == '.' && !(unit > 0))
            unit = 1;
        else if (*text < '0' || *text > '9')
            return 0;
        else
            value = unit > 0 ? value + (*text - '0') * (unit /= 10) : value * 10 + (*text - '0');
    }
    return value;
}

/**
 * Measures, and prints the answer on standard output. Reads CALLTICK_SECONDS and CALLTICK_FORMAT.
 * Returns 0, or else 1 with a message on standard error.
 */
CALLTICK_HELPER_ int calltick_compare(const struct calltick_variant *variants, size_t count)
{
    const char *seconds = getenv("CALLTICK_SECONDS"), *format = getenv("CALLTICK_FORMAT");
    int wants_json = format && strcmp(format, "json") == 0;
    struct calltick_comparison comparison;
    const char *fault =
        format && *format && !wants_json && strcmp(format, "text") != 0
            ? "CALLTICK_FORMAT must be text or json"
            : calltick_measure(variants, count,
                               seconds && *seconds ? calltick_read_decimal_(seconds) : 1,
                               &comparison);
    if (!fault) {
        (wants_json ? calltick_print_json : calltick_print)(&comparison, stdout);
        fault = fflush(stdout) == 0 ? NULL : "cannot write the comparison to standard output";
    }
    if (fault)
        fprintf(stderr, "calltick: %s\n", fault);
    return fault != NULL;
}

/** `list` is the macro's arguments as text, in which "sum<int, 4>" is one name. */
CALLTICK_HELPER_ int calltick_compare_listed_(const char *list, void (*const *functions)(void),
                                              size_t count)
{
    char names[CALLTICK_MOST_VARIANTS][CALLTICK_NAME_BYTES];
    struct calltick_variant variants[CALLTICK_MOST_VARIANTS];
    for (size_t i = 0; i < count && i < CALLTICK_MOST_VARIANTS; i++) {
        list += strspn(list, ", ");
        size_t length = 0;
        for (int nested = 0, angled = 0; list[length]; length++) {
            char letter = list[length];
            if (letter == ',' && !nested && angled <= 0)
                break;
            nested += !!strchr("([{", letter) - !!strchr(")]}", letter);
            angled += nested ? 0 : (letter == '<') - (letter == '>');
        }
        calltick_copy_name_(names[i], list, length);
        list += length;
        variants[i].name = names[i];
        variants[i].function = functions[i];
    }
    return calltick_compare(variants, count);
}

#ifdef __cplusplus
#pragma GCC diagnostic pop
#endif

#endif
