// Which clock to read, and how fast it runs.
#include "port/linux/linux.h"

#include <time.h>

CT_LOCAL uint64_t kernel_clock_ns(int clock)
{
    struct kernel_time time = { 0, 0 };
    KERNEL(SYS_clock_gettime, clock, &time);
    return (uint64_t)time.seconds * NS_PER_SECOND + (uint64_t)time.nanoseconds;
}

CT_LOCAL __attribute__((noinline)) uint64_t library_clock_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

CT_LOCAL uint64_t clock_ticks_for_ticker(void)
{
    return shared->uses_cpu_clock ? ct_port_ticks() : kernel_clock_ns(CLOCK_MONOTONIC);
}

/** Both clocks at once: the best of a few tries, since any one may be interrupted. */
static struct moment read_moment(void)
{
    struct moment best = { 0, 0 };
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t before = ct_port_ticks();
        uint64_t ns = kernel_clock_ns(CLOCK_MONOTONIC);
        uint64_t width = ct_port_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct moment){ before + width / 2, ns };
        }
    }
    return best;
}

static bool is_cpu_clock_sound(void)
{
#ifdef CT_CPU_CLOCK
    if (CT_CPU_CLOCK != CT_CLOCK_TSC)
        return true;
    // The kernel has tested the TSC. Where it fails, the kernel turns to one of the board's timers.
    char source[32];
    read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                    sizeof source);
    if (ct_same_text(source, "tsc\n"))
        return true;
    return !text_find(source, "hpet") && !text_find(source, "acpi_pm") &&
           ct_cpu_clock_is_invariant();
#else
    return false;
#endif
}

CT_LOCAL void clock_choose(const char *setting)
{
    bool wants_system = setting && ct_same_text(setting, "system");
    if (setting && *setting && !wants_system && !ct_same_text(setting, "auto"))
        ct_port_warn("CALLTICK_CLOCK must be auto or system; using auto");
    shared->uses_cpu_clock = this_copy.uses_cpu_clock = !wants_system && is_cpu_clock_sound();
    shared->ticks_per_second = NS_PER_SECOND;
    if (shared->uses_cpu_clock)
        shared->rate_origin = read_moment();
}

CT_LOCAL void clock_measure_rate(void)
{
    struct ct_format_header *header = ct_process->header;
    header->clock = CT_CLOCK_SYSTEM;
#ifdef CT_CPU_CLOCK
    if (shared->uses_cpu_clock) {
        header->clock = CT_CPU_CLOCK;
        struct moment now = read_moment();
        uint64_t ticks = now.ticks - shared->rate_origin.ticks;
        uint64_t ns = now.ns - shared->rate_origin.ns;
        // Ten seconds give the rate to a part in 10^8. More would only risk a suspend in between.
        bool settled = ns > UINT64_C(10) * NS_PER_SECOND && shared->rate_ns > NS_PER_SECOND;
        if (!settled && ns > shared->rate_ns && (int64_t)ticks > 0) {
            shared->rate_ns = ns;
            for (; ticks > UINT64_MAX / NS_PER_SECOND; ticks /= 2)
                ns /= 2;
            shared->ticks_per_second = ticks * NS_PER_SECOND / ns;
        }
    }
#endif
    ct_process_set_rate(shared->ticks_per_second);
}
