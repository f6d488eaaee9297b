// What `calltick slowest` reads: it is kept in every mode, since only long calls pay for it.
#ifndef CT_SLOW_CALLS_H
#define CT_SLOW_CALLS_H

#include "core/task.h"

/** The ticker's own record of one node's slow calls. It starts zeroed. */
struct ct_stalls {
    struct ct_format_slowest *record;
    struct ct_format_slow_call *latest; // NULL while the latest call is not among the longest.
    uint64_t first_look, last_look;     // At the latest call.
};

/** In a marked task: a timed call has ended at the last clock reading. */
CT_LOCAL void ct_slow_call_note(struct ct_task *task, ct_node *node, int64_t duration,
                                uint8_t hooks);
/** For the ticker: a call that reads no clock was open at the last look, and still is. */
CT_LOCAL void ct_slow_call_watch(struct ct_stalls *stalls, const struct ct_task *task,
                                 const ct_node *node, uint64_t last_look, uint64_t now);
/** In a claimed task. */
CT_LOCAL void ct_tag_set(struct ct_task *task, uint64_t value);

#endif
