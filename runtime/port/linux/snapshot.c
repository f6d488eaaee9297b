// The calls that led to a sampled address. The shadow stack has those between profiled functions,
// and the machine's stack has the rest.
#include "port/linux/sampler.h"

enum {
    OUTER_FRAMES = 64,
    INNER_FRAMES = 192,
    // Where a function's callees keep their return address, in words from its stack pointer.
    RETURN_SLOT = CT_CPU_MACHINE == EM_PPC64 ? 2 : CT_CPU_MACHINE == EM_PPC ? 1 : -1,
};

/** As in the call tree, a round of recursion is cut out only if it brought nothing new. */
CT_LOCAL void call_chain_add(struct call_chain *chain, uintptr_t address)
{
    unsigned after = chain->count;
    while (after && chain->addresses[after - 1] != address)
        after--;
    if (after > chain->last_new) {
        chain->count = after;
        return;
    }
    if (chain->count == MOST_CALLS) // The innermost call matters most.
        chain->count--;
    if (!after)
        chain->last_new = chain->count;
    chain->addresses[chain->count++] = address;
}

static bool is_beside(uintptr_t address, uintptr_t function)
{
    const struct ct_module *module = ct_module_at(function);
    return module && module->record.start <= address && address < module->record.end;
}

/** The return address of the call that a profiled function is in the middle of making. */
static uintptr_t pending_call(const struct ct_frame *frame)
{
    uintptr_t address = 0;
    peek(&address, frame->sp + (uintptr_t)RETURN_SLOT * sizeof address, sizeof address);
    return address;
}

static void add_profiled_calls(struct call_chain *chain, const struct ct_stack *stack)
{
    for (const struct ct_frame *frame = stack->base + 1; frame < stack->top; frame++) {
        if (frame == stack->base + OUTER_FRAMES && stack->top - frame > INNER_FRAMES)
            frame = stack->top - INNER_FRAMES;
        if (frame[1].call_site == frame->call_site) // It is inlined, or the same call again.
            continue;
        uintptr_t function = ct_frame_function(frame);
        uintptr_t address =
            function + (uintptr_t)(int32_t)(frame[1].call_site - (uint32_t)function);
        if (!is_beside(address, function)) // A library has called back.
            address = pending_call(frame);
        if (is_beside(address, function))
            call_chain_add(chain, address);
    }
}

static bool is_runtime_code(uintptr_t address)
{
    for (const struct runtime_code *code = CT_PEEK(shared->runtime_code); code; code = code->next)
        if (code->start <= address && address < code->end)
            return true;
    return false;
}

CT_LOCAL void snapshot_take(struct snapshot *snapshot, const struct ct_task *task,
                            const struct ct_stack *stack)
{
    uint32_t current = CT_PEEK(task->tree->current);
    snapshot->tree = task->number;
    snapshot->node = current & ~CT_MARKS;
    snapshot->owner = current & CT_MARK_CLOCKED ? CT_SPOT_NO_OWNER : task->tree->owner;
    snapshot->in_profiler = current & CT_MARKS || is_runtime_code(snapshot->registers.pc);
    snapshot->calls.count = snapshot->calls.last_new = 0;
    snapshot->function = snapshot->stack_bytes = 0;
    snapshot->function_sp = UINTPTR_MAX;
    if (snapshot->in_profiler)
        return;

    if (stack->top > stack->base) {
        add_profiled_calls(&snapshot->calls, stack);
        snapshot->function = ct_frame_function(stack->top);
        snapshot->function_sp = stack->top->sp;
        struct registers *at = &snapshot->registers;
        if (!is_beside(at->pc, snapshot->function) && !is_beside(at->link, snapshot->function))
            at->link = pending_call(stack->top);
    }
    uintptr_t sp = snapshot->registers.sp;
    if (sp < snapshot->function_sp) {
        size_t wanted = snapshot->function_sp - sp;
        snapshot->stack_bytes = peek(
            snapshot->stack, sp, wanted < sizeof snapshot->stack ? wanted : sizeof snapshot->stack);
    }
}

/** 0 if the snapshot does not reach there. */
static uintptr_t stack_word(const struct snapshot *snapshot, uintptr_t address)
{
    size_t index = (address - snapshot->registers.sp) / sizeof address;
    return index < snapshot->stack_bytes / sizeof address ? snapshot->stack[index] : 0;
}

/** Whether the instruction before `address` can have called `function`. */
static bool is_return_from(uintptr_t address, uintptr_t function)
{
    struct __attribute__((packed)) {
        uint8_t opcode;
        int32_t distance;
    } call;
    return ct_module_at(address) &&
           peek(&call, address - sizeof call, sizeof call) == sizeof call && call.opcode == 0xE8 &&
           (address + (uintptr_t)call.distance == function || !is_beside(address, function));
}

/** The kernel does not show a sleeping thread's, but it points just below the return address. */
static uintptr_t find_frame_pointer(const struct snapshot *snapshot, uintptr_t sp,
                                    uintptr_t function)
{
    for (uintptr_t end = snapshot->registers.sp + snapshot->stack_bytes; sp < end; sp += sizeof sp)
        if (is_return_from(stack_word(snapshot, sp + sizeof sp), function))
            return sp;
    return 0;
}

/** Steps to the caller. `code` is an address within the present instruction. */
static bool step_out(const struct snapshot *snapshot, uintptr_t code, struct registers *at)
{
    const struct frame_rule *rule = frame_rule_at(code);
    if (rule->base != FRAME_FROM_SP && rule->base != FRAME_FROM_POINTER)
        return false;
    if (rule->base == FRAME_FROM_POINTER && !at->frame_pointer)
        at->frame_pointer = find_frame_pointer(snapshot, at->sp, rule->function);
    uintptr_t sp =
        (rule->base == FRAME_FROM_SP ? at->sp : at->frame_pointer) + (uintptr_t)rule->offset;
    uintptr_t pc = stack_word(snapshot, sp - sizeof pc);
    if (sp <= at->sp || !pc)
        return false;
    // In an epilogue the rule still names a slot that has been popped.
    if (rule->saved_pointer && sp + (uintptr_t)rule->saved_pointer >= at->sp)
        at->frame_pointer = stack_word(snapshot, sp + (uintptr_t)rule->saved_pointer);
    at->sp = sp;
    at->pc = pc;
    return true;
}

CT_LOCAL void snapshot_unwind(struct snapshot *snapshot)
{
    uintptr_t returns[MOST_CALLS];
    unsigned count = 0;
    struct registers at = snapshot->registers;
    bool has_reached = is_beside(at.pc, snapshot->function);
    while (at.sp < snapshot->function_sp && count < MOST_CALLS &&
           step_out(snapshot, at.pc - (count != 0), &at)) {
        has_reached |= is_beside(at.pc, snapshot->function);
        if (!count || returns[count - 1] != at.pc)
            returns[count++] = at.pc;
    }

    if (!has_reached && is_beside(at.link, snapshot->function))
        call_chain_add(&snapshot->calls, at.link);
    while (count)
        call_chain_add(&snapshot->calls, returns[--count]);
}
