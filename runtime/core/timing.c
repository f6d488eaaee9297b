// The rare turns in a timed call's ending.
#include "core/timing.h"

CT_COLD void ct_timing_note_longest(const struct ct_task *task, const struct ct_frame *frame,
                                    ct_node *node, int64_t duration)
{
    int64_t hooks = task->hook_time - frame->hook_time;
    node->longest = duration;
    if (hooks <= 0)
        node->longest_hooks = 0;
    else
        node->longest_hooks = hooks >= duration ? UINT8_MAX : (uint8_t)(hooks * 255 / duration);
}

CT_COLD void ct_timing_start_counting(ct_node *node)
{
    if (ct_node_is_counted(node) || node->kind == CT_NODE_PATHLESS)
        return;
    if (!ct_process->ticking && !ct_port_start_ticker()) {
        node->private_credit = 0;
        return;
    }
    node->private_credit = CT_CREDIT_TO_COUNT;
}

// A tiny call earns one credit, and a longer one costs as many as it is times longer. So a path
// stops being timed only if its mean is small.
CT_COLD void ct_timing_lose_credit(ct_node *node, int64_t duration, int64_t tiny)
{
    if (ct_node_is_counted(node))
        return;
    int64_t credit = node->private_credit - duration / tiny;
    node->private_credit = credit > 0 ? (uint8_t)credit : 0;
}
