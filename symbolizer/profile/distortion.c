#include "profile/distortion.h"

enum {
    LEAST_CALLS = 1000,
    TINY_IN_HOOKS = 200,          // A call is tiny if it lasts less than this many pairs of hooks.
    WORTH_A_WARNING_NS = 20000000 // Below this, too few samples stand behind the figures.
};
static const double BEARABLE_COST = 0.03; // Of the program's own time.
static const double HOT_SHARE = 0.05;     // Of all calls: trimmed whatever the cost.
static const double LEAST_OWN_SHARE = 0.2;

static int compare_calls(const void *left, const void *right)
{
    const struct ct_function *a = *(void *const *)left, *b = *(void *const *)right;
    return (a->calls < b->calls) - (a->calls > b->calls);
}

static uint64_t busy_ns(const struct ct_profile *profile)
{
    uint64_t sum = 0;
    for (guint i = 0; i < profile->functions->len; i++)
        sum += ct_time_cpu_ns(((const struct ct_function *)profile->functions->pdata[i])->self);
    return sum;
}

/** A short run may have too few samples to show the cost; the calibration bounds it. */
static double cost_of_a_call(const struct ct_profile *profile)
{
    const struct ct_format_header *header =
        &((const struct ct_run *)profile->runs->pdata[0])->header;
    double calibrated_ns =
        header->counted_cost * 1e9 / (double)header->ticks_per_second / (1 << CT_FINE_BITS);
    double measured_ns = (double)profile->profiler_ns / (double)MAX(profile->recorded_calls, 1);
    return MAX(calibrated_ns, measured_ns);
}

void ct_distortion_init(struct ct_distortion *distortion, const struct ct_profile *profile)
{
    *distortion = (struct ct_distortion){ .functions = g_ptr_array_new() };
    double call_ns = cost_of_a_call(profile);
    g_autoptr(GPtrArray) tiny = g_ptr_array_new();
    double left_ns = 0;
    for (guint i = 0; i < profile->functions->len; i++) {
        struct ct_function *function = profile->functions->pdata[i];
        double cost_ns = (double)function->calls * call_ns;
        if (!function->is_region && function->calls >= LEAST_CALLS &&
            (double)function->total.ns < cost_ns * TINY_IN_HOOKS) {
            g_ptr_array_add(tiny, function);
            left_ns += cost_ns;
        }
    }
    g_ptr_array_sort(tiny, compare_calls);

    // Much of the time around a hook is spills and lost inlining, which go when the hook does.
    double measured_ns = (double)busy_ns(profile), own_ns = measured_ns;
    for (guint i = 0; i < tiny->len; i++) {
        struct ct_function *function = tiny->pdata[i];
        if (left_ns <= own_ns * BEARABLE_COST &&
            (double)function->calls < (double)profile->calls * HOT_SHARE)
            break;
        double cost_ns = (double)function->calls * call_ns;
        g_ptr_array_add(distortion->functions, function);
        distortion->calls += function->calls;
        left_ns -= cost_ns;
        own_ns = MAX(own_ns - cost_ns / 2, measured_ns * LEAST_OWN_SHARE);
    }
    distortion->hooks_ns =
        MIN(ct_whole_ns((double)distortion->calls * call_ns), profile->profiler_ns);
    distortion->is_large = distortion->hooks_ns >= WORTH_A_WARNING_NS &&
                           (double)distortion->hooks_ns >= measured_ns / 2;
}

void ct_distortion_deinit(struct ct_distortion *distortion)
{
    g_clear_pointer(&distortion->functions, g_ptr_array_unref);
}
