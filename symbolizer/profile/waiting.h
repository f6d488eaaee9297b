// How much of each node's self time its thread spent off the CPU, and how much in libraries.
#ifndef CT_WAITING_H
#define CT_WAITING_H

#include "profile/tree_times.h"

/** Whether the trace says how much CPU time the tree's thread took. */
bool ct_waiting_knows_thread(const struct ct_trace *trace, const struct ct_trace_tree *tree);

/** Whether it also says where. */
bool ct_waiting_knows_nodes(const struct ct_trace *trace, const struct ct_trace_tree *tree);

/** Sets the `wait_ns` of each self time. The root's holds the time outside profiled code. */
void ct_waiting_share_out(struct ct_tree_times *times);

/** Moves self time to the nodes that are the `part` of spots, sleep and CPU time each by its own.
 */
void ct_waiting_pass_on(struct ct_tree_times *times);

#endif
