#include "profile/share_out.h"

#include "base/large.h"

/** What the ticker saw under one owner. */
struct seen {
    double all;
    double own; // In the owner's own code.
    double hooks;
};

// Seen from another core, the work between two hooks is over before the first hook's stores have
// landed. A stretch of it is taken to last at least this part of what a call's hooks cost.
static const double LEAST_STRETCH = 1.0 / 8;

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

static double counted_calls(const struct ct_format_node *node)
{
    return ct_trace_node_has_calls(node) && node->calls > node->timed_calls
               ? (double)(node->calls - node->timed_calls)
               : 0;
}

/** For each node that was always timed, the counted calls in the time that it owned. */
static double *count_owned_calls(const struct ct_trace_tree *tree)
{
    double *owned = g_new0(double, tree->nodes->len);
    for (uint32_t i = tree->nodes->len - 1; i > 0; i--) {
        const struct ct_format_node *node = &ct_trace_nodes(tree)[i];
        if (counted_calls(node) > 0) {
            owned[node->parent] += counted_calls(node) + owned[i];
            owned[i] = 0;
        }
    }
    return owned;
}

/** Raises self times to LEAST_STRETCH, out of at most half of the hooks' time. */
static void restore_hidden_work(const struct ct_trace *trace, const struct ct_trace_tree *tree,
                                struct ct_share *shares)
{
    const struct ct_format_node *nodes = ct_trace_nodes(tree);
    // A stretch begins when a call is entered, and another when it returns to its caller.
    g_autofree double *lacking = g_new0(double, tree->nodes->len);
    for (uint32_t i = 1; i < tree->nodes->len; i++) {
        double least = counted_calls(&nodes[i]) * trace->header.counted_cost * LEAST_STRETCH;
        lacking[i] += least;
        if (nodes[i].kind != CT_NODE_PATHLESS && nodes[i].parent)
            lacking[nodes[i].parent] += least;
    }

    double all_lacking = 0;
    double all_hooks = 0;
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        lacking[i] = MAX(lacking[i] - shares[i].self, 0);
        all_lacking += lacking[i];
        all_hooks += shares[i].hooks;
    }
    double restored = MIN(all_lacking, all_hooks / 2);
    for (uint32_t i = 0; restored > 0 && i < tree->nodes->len; i++) {
        shares[i].self += restored * lacking[i] / all_lacking;
        shares[i].sampled += restored * lacking[i] / all_lacking;
        shares[i].hooks -= restored * shares[i].hooks / all_hooks;
    }
}

double ct_share_out(const struct ct_trace *trace, const struct ct_trace_tree *tree,
                    struct ct_share *shares)
{
    g_autofree struct seen *seen = sum_samples(tree);
    g_autofree double *owned_calls = count_owned_calls(tree);
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        double owned = owned_time(trace, tree, i);
        shares[i].hooks = MIN(owned, owned_calls[i] * trace->header.counted_cost);
        double kept = owned - shares[i].hooks;
        if (seen[i].all > 0) {
            kept = owned * seen[i].own / seen[i].all;
            shares[i].hooks = owned * seen[i].hooks / seen[i].all;
        }
        shares[i].self = kept;
        // An owner that gives little away is still known closely.
        shares[i].sampled = MIN(kept, owned - kept);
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
    restore_hidden_work(trace, tree, shares);

    double timed_cost = (double)trace->header.timed_inside + trace->header.timed_outside;
    double profiler = (double)tree->state.overhead;
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        profiler += shares[i].hooks;
        if (ct_trace_node_has_calls(&ct_trace_nodes(tree)[i]))
            profiler += timed_cost * (double)ct_trace_nodes(tree)[i].timed_calls;
    }
    return profiler;
}
