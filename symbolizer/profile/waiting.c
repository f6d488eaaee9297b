#include "profile/waiting.h"

#include "base/large.h"

/** What the ticker saw of a node, in nanoseconds. */
struct seen {
    double wall, cpu;
};

static bool was_watched(const struct ct_trace *trace)
{
    return trace->header.timing == CT_TIMING_AUTO &&
           !(trace->header.troubles & CT_TROUBLE_NO_TICKER);
}

static bool has_flag(const struct ct_trace_tree *tree, enum ct_tree_flag flag)
{
    return (tree->host ? tree->host : tree)->state.flags & flag;
}

bool ct_waiting_knows_thread(const struct ct_trace *trace, const struct ct_trace_tree *tree)
{
    return has_flag(tree, CT_TREE_HAS_CPU) &&
           (has_flag(tree, CT_TREE_CPU_FINAL) || ct_waiting_knows_nodes(trace, tree));
}

bool ct_waiting_knows_nodes(const struct ct_trace *trace, const struct ct_trace_tree *tree)
{
    return has_flag(tree, CT_TREE_HAS_CPU) && (was_watched(trace) || trace->header.lines);
}

/** What the ticker never met is too brief to have slept. */
static double waiting_share(struct seen seen)
{
    return seen.wall > seen.cpu ? 1 - seen.cpu / seen.wall : 0;
}

/** Makes the estimates agree with the thread's CPU clock, which is exact. */
static void fit(struct ct_tree_times *times, double profiler_wait_ns)
{
    const struct ct_trace_tree *tree = times->tree;
    double all = (double)times->profiler_ns, waited = profiler_wait_ns;
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        all += (double)times->nodes[i].self.ns;
        waited += (double)times->nodes[i].self.wait_ns;
    }
    double cpu = CLAMP((double)tree->state.cpu_ns - (double)tree->guest_cpu_ns, 0, all);
    for (uint32_t i = 0; all > 0 && i < tree->nodes->len; i++) {
        struct ct_time *self = &times->nodes[i].self;
        double wait = cpu > all - waited ? (double)self->wait_ns * (all - cpu) / waited
                                         : (double)self->ns - (double)ct_time_cpu_ns(*self) * cpu /
                                                                  MAX(all - waited, 1);
        self->wait_ns = MIN(ct_whole_ns(wait), self->ns);
    }
}

void ct_waiting_share_out(struct ct_tree_times *times)
{
    const struct ct_trace_tree *tree = times->tree;
    g_autofree struct seen *seen = CT_LARGE_NEW(struct seen, tree->nodes->len);
    struct seen hooks = { 0, 0 };
    for (guint i = 0; i < tree->samples->len; i++) {
        const struct ct_format_sample *sample =
            &g_array_index(tree->samples, struct ct_format_sample, i);
        seen[sample->node].wall += (double)sample->program * times->ns_per_fine_tick;
        seen[sample->node].cpu += (double)sample->cpu_ns;
        hooks.wall += (double)sample->hooks * times->ns_per_fine_tick;
        hooks.cpu += (double)sample->hooks_cpu_ns;
    }
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        struct ct_time *self = &times->nodes[i].self;
        self->wait_ns = MIN(ct_whole_ns((double)self->ns * waiting_share(seen[i])), self->ns);
    }
    if (!tree->host)
        fit(times, (double)times->profiler_ns * waiting_share(hooks));
}
