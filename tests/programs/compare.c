// The stopwatch and the comparison, in the common part of C99 and C++11.
#include <calltick_compare.h>

#include <locale.h>
#include <poll.h>
#ifdef __cplusplus
#include <type_traits>
#endif

#define MODE(function)                   \
    if (strcmp(argv[1], #function) == 0) \
    return function()

// Never inlined, and so instrumented by either compiler.
static __attribute__((noinline)) void spin(int steps)
{
    for (int i = 0; i < steps; i++)
        calltick_keep(i);
}

static void light(void)
{
    spin(500);
}

static void medium(void)
{
    spin(8000);
}

static void heavy(void)
{
    spin(128000);
}

static void sleeper(void)
{
    poll(NULL, 0, 2);
}

__attribute__((no_instrument_function)) static void discarded(void)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 1000; i++)
        sum += i * i;
    (void)sum;
}

__attribute__((no_instrument_function)) static void kept(void)
{
    struct {
        double parts[3];
    } whole = { { 1, 2, 3 } };
    char text[8] = "kept";
    for (unsigned i = 0; i < 1000; i++)
        calltick_keep(i * 0.5);
    calltick_keep(whole);
    calltick_keep(text);
    calltick_barrier();
}

__attribute__((no_instrument_function)) static void calls_hooked(void)
{
    spin(100);
}

static int stopwatch(void)
{
    struct calltick_stopwatch watch;
    calltick_stopwatch_init(&watch);
    printf("%s %f %f\n", watch.clock, watch.ticks_per_second, watch.resolution_ns);

    calltick_stopwatch_start(&watch);
    poll(NULL, 0, 30);
    struct calltick_elapsed slept = calltick_stopwatch_stop(&watch);
    printf("%llu %f\n", (unsigned long long)slept.ticks, slept.ns);

    watch.cost_ticks = (uint64_t)(watch.ticks_per_second * 1000);
    calltick_stopwatch_start(&watch);
    struct calltick_elapsed nothing = calltick_stopwatch_stop(&watch);
    printf("%llu %f\n", (unsigned long long)nothing.ticks, nothing.ns);
    return 0;
}

static int unequal(void)
{
    return CALLTICK_COMPARE(medium, light, heavy);
}

static int waiting(void)
{
    return CALLTICK_COMPARE(medium, sleeper);
}

static int optimised(void)
{
    return CALLTICK_COMPARE(kept, discarded);
}

static int hooked(void)
{
    return CALLTICK_COMPARE(kept, calls_hooked);
}

static int alone(void)
{
    return CALLTICK_COMPARE(light);
}

static int names(void)
{
#ifdef __cplusplus
    return CALLTICK_COMPARE(std::integral_constant<void (*)(), light>::value, [] { spin(9 < 1); });
#else
    const struct calltick_variant variants[] = { { "\"a\\b\"\033[0m %1 %s", light },
                                                 { "caf\303\251 caf\351", light } };
    return calltick_compare(variants, 2);
#endif
}

/** Judges rounds that were not measured: each line of input has the two variants' and the loop's.
 */
static int scripted(void)
{
    static struct calltick_comparison comparison;
    static struct calltick_tally_ tallies[3];
    setlocale(LC_ALL, "");
    comparison.watch.clock = "script";
    comparison.count = 2;
    for (int a, b, loop; scanf("%d %d %d", &a, &b, &loop) == 3;) {
        tallies[0].latest = a;
        tallies[1].latest = b;
        tallies[2].latest = loop;
        calltick_add_round_(&comparison, tallies);
    }
    for (int i = 0; i < 2; i++) {
        comparison.results[i].name[0] = (char)('a' + i);
        calltick_judge_(&comparison, tallies, i);
    }
    calltick_print_json(&comparison, stdout);
    calltick_print(&comparison, stdout);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    MODE(stopwatch);
    MODE(unequal);
    MODE(waiting);
    MODE(optimised);
    MODE(hooked);
    MODE(alone);
    MODE(names);
    MODE(scripted);
    return 2;
}
