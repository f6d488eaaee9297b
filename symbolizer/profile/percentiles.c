// Each function's median and 99th percentile, from a histogram with 128 steps to the octave: exact
// up to 256 ns, and within 0.4% above.
#include "profile/timeline.h"

enum {
    STEP_BITS = 7,
    STEPS = 1 << STEP_BITS,
    OCTAVES = 64 - STEP_BITS,
};

struct histogram {
    uint64_t count;
    uint64_t least_ns, most_ns;
    uint64_t *octaves[OCTAVES]; // Of STEPS counts each, made when first needed.
};

static unsigned step_shift(unsigned octave)
{
    return octave ? octave - 1 : 0;
}

static void count_duration(struct histogram *histogram, uint64_t ns)
{
    unsigned octave = 63 - STEP_BITS + 1 - (unsigned)__builtin_clzll(ns | (STEPS - 1));
    if (G_UNLIKELY(!histogram->octaves[octave]))
        histogram->octaves[octave] = g_new0(uint64_t, STEPS);
    histogram->octaves[octave][(ns >> step_shift(octave)) % STEPS]++;
    histogram->least_ns = histogram->count++ ? MIN(histogram->least_ns, ns) : ns;
    histogram->most_ns = MAX(histogram->most_ns, ns);
}

/** The shortest duration that at least `percent` of the calls did not exceed. */
static uint64_t percentile(const struct histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100, below = 0;
    for (unsigned octave = 0; octave < OCTAVES && rank < histogram->count; octave++) {
        for (uint64_t step = 0; histogram->octaves[octave] && step < STEPS; step++) {
            below += histogram->octaves[octave][step];
            if (below < rank)
                continue;
            uint64_t width = UINT64_C(1) << step_shift(octave);
            uint64_t middle = (step + (octave ? STEPS : 0)) * width + width / 2;
            return CLAMP(middle, histogram->least_ns, histogram->most_ns);
        }
    }
    return histogram->most_ns;
}

static void free_histogram(void *data)
{
    struct histogram *histogram = data;
    for (unsigned octave = 0; histogram && octave < OCTAVES; octave++)
        g_free(histogram->octaves[octave]);
    g_free(histogram);
}

struct ct_error *ct_timeline_measure_percentiles(struct ct_profile *profile)
{
    SCOPED(ct_timeline) *timeline = NULL;
    struct ct_error *error =
        ct_timeline_create(profile, &(struct ct_timeline_query){ 0 }, &timeline);
    if (error)
        return error;

    g_autoptr(GPtrArray) histograms = g_ptr_array_new_with_free_func(free_histogram);
    g_ptr_array_set_size(histograms, (int)profile->function_id_limit);
    for (const struct ct_call *call; (call = ct_timeline_next(timeline));) {
        if (!call->has_ended || call->goes_on || call->is_partial)
            continue;
        void **histogram = &histograms->pdata[call->function->id];
        if (G_UNLIKELY(!*histogram))
            *histogram = g_new0(struct histogram, 1);
        count_duration(*histogram, call->duration_ns);
    }

    for (guint i = 0; i < profile->functions->len; i++) {
        struct ct_function *function = profile->functions->pdata[i];
        const struct histogram *histogram = histograms->pdata[function->id];
        if (histogram)
            function->spread =
                (struct ct_spread){ true, percentile(histogram, 50), percentile(histogram, 99) };
    }
    return ct_timeline_check(timeline);
}
