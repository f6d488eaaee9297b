#include "profile/share_out.h"

#include "base/large.h"

/** What the ticker saw under one owner. */
struct seen {
    double all;
    double own; // In the owner's own code.
    double hooks;
};

double ct_share_open_interval(const struct ct_trace *trace, const struct ct_trace_tree *tree)
{
    if (tree->state.flags & CT_TREE_ENDED)
        return 0;
    uint64_t ticks = trace->end_ticks - (tree->state.stamp + tree->state.stolen);
    return (double)ticks * (1 << CT_FINE_BITS);
}

static double owned_time(const struct ct_trace *trace, const struct ct_trace_tree *tree,
                         uint32_t node)
{
    double self = (double)ct_trace_nodes(tree)[node].self;
    if (node == tree->state.owner)
        self += ct_share_open_interval(trace, tree);
    return MAX(self, 0);
}

static struct seen *sum_samples(const struct ct_trace_tree *tree)
{
    struct seen *seen = CT_LARGE_NEW(struct seen, tree->nodes->len);
    for (guint i = 0; i < tree->samples->len; i++) {
        const struct ct_format_sample *sample =
            &g_array_index(tree->samples, struct ct_format_sample, i);
        seen[sample->owner].all += (double)sample->program + (double)sample->hooks;
        seen[sample->owner].hooks += (double)sample->hooks;
        if (sample->node == sample->owner)
            seen[sample->owner].own += (double)sample->program;
    }
    return seen;
}

double ct_share_out(const struct ct_trace *trace, const struct ct_trace_tree *tree,
                    struct ct_share *shares)
{
    g_autofree struct seen *seen = sum_samples(tree);
    double timed_cost = (double)trace->header.timed_inside + trace->header.timed_outside;
    double profiler = (double)tree->state.overhead;

    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        double owned = owned_time(trace, tree, i);
        double kept = owned;
        if (seen[i].all > 0) {
            kept = owned * seen[i].own / seen[i].all;
            shares[i].hooks = owned * seen[i].hooks / seen[i].all;
        }
        shares[i].self = kept;
        // An owner that gives little away is still known closely.
        shares[i].sampled = MIN(kept, owned - kept);
        profiler += shares[i].hooks;
        if (ct_trace_node_has_calls(&ct_trace_nodes(tree)[i]))
            profiler += timed_cost * (double)ct_trace_nodes(tree)[i].timed_calls;
    }

    for (guint i = 0; i < tree->samples->len; i++) {
        const struct ct_format_sample *sample =
            &g_array_index(tree->samples, struct ct_format_sample, i);
        if (sample->node == sample->owner || sample->program == 0)
            continue;
        double part = owned_time(trace, tree, sample->owner) * (double)sample->program /
                      seen[sample->owner].all;
        shares[sample->node].self += part;
        shares[sample->node].sampled += part;
    }
    return profiler;
}
