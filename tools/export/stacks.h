// The call tree as stacks, for the formats that know nothing else.
#ifndef CT_STACKS_H
#define CT_STACKS_H

#include "export/export.h"

struct stack_frame {
    uint32_t id;    // See names_id. Time past the path budget is a frame with no callees.
    uint32_t depth; // 0 if it has no caller.
    uint64_t calls;
    uint64_t self_ns;
    uint64_t total_ns;
};

typedef void stack_visitor(const struct stack_frame *frame, void *context);

/** Depth first: `enter` comes before a frame's callees, and `leave`, which may be NULL, after. */
void stacks_walk(const struct export_job *job, stack_visitor *enter, stack_visitor *leave,
                 void *context);

#endif
