#include "profile/slow_calls.h"

#include "profile/builder.h"

static void free_slow_call(void *data)
{
    struct ct_slow_call *call = data;
    g_ptr_array_unref(call->path);
    g_free(call);
}

const GPtrArray *ct_slow_calls_of(const struct ct_profile *profile,
                                  const struct ct_function *function)
{
    return g_hash_table_lookup(profile->store->slow_calls, function);
}

/** Gives the copy that was kept, with an empty path; or NULL if the call is too short. */
static struct ct_slow_call *offer(struct ct_profile *profile, const struct ct_slow_call *call)
{
    GPtrArray *calls = (GPtrArray *)ct_slow_calls_of(profile, call->function);
    if (!calls) {
        calls = g_ptr_array_new_with_free_func(free_slow_call);
        g_hash_table_insert(profile->store->slow_calls, (void *)call->function, calls);
    }
    guint rank = calls->len;
    while (rank && ((struct ct_slow_call *)calls->pdata[rank - 1])->duration_ns < call->duration_ns)
        rank--;
    if (rank == CT_SLOW_CALLS)
        return NULL;
    struct ct_slow_call *kept = g_memdup2(call, sizeof *call);
    kept->path = g_ptr_array_new();
    g_ptr_array_insert(calls, (int)rank, kept);
    g_ptr_array_set_size(calls, (int)MIN(calls->len, CT_SLOW_CALLS));
    return kept;
}

struct gathering {
    struct ct_profile *profile;
    const struct ct_lane_source *source;
    const struct ct_format_node *nodes;
    const bool *is_in_focus; // By node.
};

/** Past the budget a node knows its caller's function, but nothing above it. */
static void trace_path(const struct gathering *gathering, uint32_t node, GPtrArray *path)
{
    for (; node && gathering->is_in_focus[node]; node = gathering->nodes[node].parent) {
        const struct ct_function *function = gathering->source->functions[node];
        if (function && !ct_selection_has(&gathering->profile->store->hide, function))
            g_ptr_array_add(path, (void *)function);
        if (function && gathering->nodes[node].kind == CT_NODE_HUB)
            g_ptr_array_add(path, NULL);
    }
    for (guint low = 0, high = path->len - 1; low < high; low++, high--) {
        void *outer = path->pdata[high];
        path->pdata[high] = path->pdata[low];
        path->pdata[low] = outer;
    }
}

static void offer_at(const struct gathering *gathering, uint32_t node, struct ct_slow_call call)
{
    call.function = gathering->source->functions[node];
    if (!gathering->is_in_focus[node] ||
        ct_selection_has(&gathering->profile->store->hide, call.function))
        return;
    struct ct_slow_call *kept = offer(gathering->profile, &call);
    if (kept)
        trace_path(gathering, node, kept->path);
}

/** Whether a call of the function that encloses `inner` is there; a shorter bound is removed. */
static bool has_enclosing_call(const struct gathering *gathering, uint32_t node,
                               const struct ct_slow_call *inner)
{
    GPtrArray *calls =
        (GPtrArray *)ct_slow_calls_of(gathering->profile, gathering->source->functions[node]);
    for (guint i = 0; calls && i < calls->len; i++) {
        const struct ct_slow_call *outer = calls->pdata[i];
        // Its hooks have been taken out, so it began earlier than its duration says.
        if (outer->thread != inner->thread ||
            outer->end_ns + inner->duration_ns / 2 < inner->end_ns ||
            outer->end_ns > inner->end_ns + (outer->is_lower_bound ? 0 : 2 * outer->duration_ns))
            continue;
        if (!outer->is_lower_bound || outer->duration_ns >= inner->duration_ns)
            return true;
        g_ptr_array_remove_index(calls, i);
        break;
    }
    return false;
}

/** Callers that read no clock left no record, but they lasted at least as long. */
static void offer_counted_callers(const struct gathering *gathering, uint32_t node,
                                  struct ct_slow_call call)
{
    call.is_lower_bound = true;
    for (node = gathering->nodes[node].parent; ct_trace_node_has_calls(&gathering->nodes[node]);
         node = gathering->nodes[node].parent)
        if (gathering->nodes[node].timed_calls < gathering->nodes[node].calls &&
            !has_enclosing_call(gathering, node, &call))
            offer_at(gathering, node, call);
}

static struct ct_slow_call decode_call(const struct ct_lane_source *source,
                                       const struct ct_format_slow_call *call)
{
    const struct ct_trace *trace = source->trace;
    double ticks = (double)call->duration / (1 << CT_FINE_BITS) * (1 - call->hooks / 255.0);
    return (struct ct_slow_call){
        .thread = source->lane.thread,
        .lane = source->lane.position == CT_INDEX_NONE ? NULL : &source->lane,
        .thread_id = call->thread_id,
        .duration_ns = ct_whole_ns(ticks * 1e9 / (double)trace->header.ticks_per_second),
        .end_ns = source->offset_ns +
                  ct_trace_ticks_to_ns(trace, call->end_ticks - trace->header.start_ticks),
        .tag = call->tag,
        .has_tag = call->flags & CT_SLOW_TAGGED,
        .is_estimate = call->hooks > 255 / 10,
        .is_lower_bound = call->flags & CT_SLOW_SEEN,
    };
}

static void offer_records(const struct gathering *gathering,
                          void (*offer_call)(const struct gathering *, uint32_t,
                                             struct ct_slow_call))
{
    const GArray *records = gathering->source->tree->slowest;
    for (guint i = 0; i < records->len; i++) {
        const struct ct_format_slowest *record =
            &g_array_index(records, struct ct_format_slowest, i);
        for (unsigned slot = 0; slot < CT_SLOW_CALLS; slot++)
            if (record->calls[slot].duration > 0)
                offer_call(gathering, record->node,
                           decode_call(gathering->source, &record->calls[slot]));
    }
}

void ct_slow_calls_gather(struct ct_profile *profile, const struct ct_lane_source *source)
{
    const struct ct_selection *focus = &profile->store->focus;
    const struct ct_format_node *nodes = ct_trace_nodes(source->tree);
    g_autofree bool *is_in_focus = g_new(bool, source->tree->nodes->len);
    is_in_focus[0] = focus->is_selected->len == 0;
    for (guint i = 1; i < source->tree->nodes->len; i++)
        is_in_focus[i] = is_in_focus[nodes[i].parent] ||
                         (source->functions[i] && ct_selection_has(focus, source->functions[i]));

    const struct gathering gathering = { profile, source, nodes, is_in_focus };
    offer_records(&gathering, offer_at);
    offer_records(&gathering, offer_counted_callers);
}

struct ct_error *ct_slow_calls_gather_in_window(struct ct_profile *profile)
{
    SCOPED(ct_timeline) *timeline = NULL;
    struct ct_error *error =
        ct_timeline_create(profile, &(struct ct_timeline_query){ 0 }, &timeline);
    if (error)
        return error;
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_autofree uint64_t *bars = g_new0(uint64_t, profile->function_id_limit + 1);
    for (const struct ct_call *call; (call = ct_timeline_next(timeline));) {
        if (!call->has_ended) {
            g_ptr_array_set_size(stack, (int)call->depth);
            g_ptr_array_add(stack, (void *)call->function);
        }
        if (!call->has_ended || call->goes_on || call->duration_ns <= bars[call->function->id])
            continue;
        const struct ct_slow_call slow = {
            .function = call->function,
            .thread = call->lane->thread,
            .lane = call->lane,
            .thread_id = call->thread_id,
            .duration_ns = call->duration_ns,
            .end_ns = call->end_ns,
            .tag = call->tag,
            .has_tag = call->has_tag,
            .is_lower_bound = call->is_partial,
        };
        struct ct_slow_call *kept = offer(profile, &slow);
        if (!kept)
            bars[call->function->id] = call->duration_ns;
        for (guint i = 0; kept && i <= call->depth; i++)
            g_ptr_array_add(kept->path, stack->pdata[i]);
    }
    return ct_timeline_check(timeline);
}
