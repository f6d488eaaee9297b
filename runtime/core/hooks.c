// The hooks that the compiler calls, from the common case to the rare ones.
//
// A node remembers how far the stack pointer was from its caller's, once that caller was verified.
// After a longjmp or an exception the top frame is dead and the distance is another, so the same
// comparison that finds the node also proves the caller.
#include "core/hooks.h"
#include "core/timing.h"

// The hot paths pass a call's parts in registers.
#define CT_CALL_PARAMETERS \
    uintptr_t function, uintptr_t call_site, uintptr_t sp, uintptr_t hook_site
#define CT_CALL_ARGUMENTS function, call_site, sp, hook_site

CT_INLINE bool is_child(const ct_node *node, const struct ct_frame *caller, uintptr_t function)
{
    return (uintptr_t)node->function == function && node->parent == caller->context;
}

CT_INLINE bool is_verified(const ct_node *node, uint32_t distance)
{
    return distance == node->private_distances[0] || distance == node->private_distances[1];
}

CT_INLINE struct ct_frame *fill_frame(struct ct_frame *frame, CT_CALL_PARAMETERS)
{
    frame->key = function;
    frame->sp = sp;
    frame->call_site = (uint32_t)call_site;
    frame->hook_site = (uint32_t)hook_site;
    return frame;
}

CT_INLINE void count_call(struct ct_frame *frame, ct_node *node)
{
    frame->id = node->id;
    frame->context = node->context;
    node->calls++;
}

CT_INLINE void push(struct ct_task *task, struct ct_format_tree *tree, struct ct_frame *frame)
{
    uint32_t id = frame->id;
    CT_COMPILER_BARRIER(); // A handler may jump out of this hook, so the frame comes first.
    task->stack.top = frame;
    ct_tree_publish(tree, id);
}

/** Records the call in `frame`, which is filled and lies just above the top. */
CT_INLINE void open_call(struct ct_task *task, struct ct_frame *frame, ct_node *node)
{
    count_call(frame, node);
    bool pathless = node->kind == CT_NODE_PATHLESS;
    if (CT_UNLIKELY(pathless ? ct_process->ticking : ct_node_is_counted(node))) {
        if (pathless)
            ct_pathless_open(task, frame, node);
    } else {
        ct_task_mark(task, CT_MARK_CLOCKED);
        frame->function = frame->key;
        frame->key = CT_FRAME_TIMED;
        node->timed_calls++;
        ct_timing_advance(task, task->timed_outside);
        ct_timing_open(task, frame, node);
        if (CT_UNLIKELY(pathless))
            ct_pathless_open(task, frame, node);
    }
    push(task, task->tree, frame);
}

/** Keeps the call on the stack, so that its exit is known, but in no tree. */
static void open_unbound_call(struct ct_task *task, const struct ct_call *call)
{
    if (!task->paused)
        ct_process_lose_calls(1);
    struct ct_frame *top = task->stack.top;
    if (top > task->stack.limit) {
        top->entered++; // The very last frame stands for all the calls that had no room.
        ct_tree_publish(task->tree, top->id);
        return;
    }
    struct ct_frame *frame =
        fill_frame(top + 1, CT_FRAME_UNBOUND, call->call_site, call->sp, call->hook_site);
    frame->function = call->function;
    frame->id = top->id;
    frame->context = CT_NO_CONTEXT;
    frame->entered = 0;
    push(task, task->tree, frame);
}

static void remember_distance(ct_node *node, uint32_t distance)
{
    if (ct_node_is_counted(node) && node->private_counted_distance == CT_NO_DISTANCE)
        node->private_counted_distance = distance;
    if (distance != node->private_distances[0]) {
        node->private_distances[1] = node->private_distances[0];
        node->private_distances[0] = distance;
    }
}

/** Work that takes long enough to be worth keeping out of the program's time. */
CT_COLD ct_node *prepare_call(struct ct_task *task, struct ct_frame *caller, uintptr_t function)
{
    ct_timing_stop(task);
    ct_stack_unwind(task, caller);
    ct_task_follow_pauses(task);
    ct_node *node = NULL;
    if (task->stack.top < task->stack.limit ||
        (task->stack.top == task->stack.limit && ct_stack_grow(&task->stack)))
        node = ct_tree_child(task, task->stack.top, function, true);
    ct_timing_restart(task);
    return node;
}

CT_APART void enter_unverified(CT_CALL_PARAMETERS, struct ct_task *task)
{
    const struct ct_call call = { CT_CALL_ARGUMENTS };
    struct ct_stack *stack = &task->stack;
    struct ct_frame *caller = stack->top;
    ct_node *node = caller < stack->limit ? ct_tree_child(task, caller, function, false) : NULL;

    if (!node || !is_verified(node, (uint32_t)(caller->sp - sp))) {
        caller = ct_frames_find_caller(stack, &call);
        bool stays_paused = task->paused && (task->pauses || ct_process->settings.paused);
        if (caller != stack->top || caller >= stack->limit || (!node && !stays_paused))
            node = prepare_call(task, caller, function);
        if (!node) {
            open_unbound_call(task, &call);
            return;
        }
        caller = stack->top;
    }
    if (caller->sp >= sp || caller == stack->base)
        remember_distance(node, (uint32_t)(caller->sp - sp));
    open_call(task, fill_frame(caller + 1, CT_CALL_ARGUMENTS), node);
}

CT_APART void enter_uncounted(CT_CALL_PARAMETERS, struct ct_task *task, ct_node *node)
{
    struct ct_frame *top = task->stack.top;
    if (CT_LIKELY(is_verified(node, (uint32_t)(top->sp - sp))))
        open_call(task, fill_frame(top + 1, CT_CALL_ARGUMENTS), node);
    else
        enter_unverified(CT_CALL_ARGUMENTS, task);
}

/** `current` is the tree's, and is not marked. */
CT_INLINE void enter(CT_CALL_PARAMETERS, struct ct_task *task, uint32_t current)
{
    struct ct_format_tree *tree = task->tree;
    CT_POKE(tree->current, current | CT_MARK_BUSY);
    CT_COMPILER_BARRIER();

    struct ct_frame *top = task->stack.top;
    ct_node *node = *ct_task_bucket(task, top->context, function);
    if (CT_UNLIKELY(!is_child(node, top, function) || top >= task->stack.limit)) {
        enter_unverified(CT_CALL_ARGUMENTS, task);
    } else if (CT_UNLIKELY(node->private_counted_distance != (uint32_t)(top->sp - sp))) {
        enter_uncounted(CT_CALL_ARGUMENTS, task, node);
    } else {
        count_call(fill_frame(top + 1, CT_CALL_ARGUMENTS), node);
        push(task, tree, top + 1);
    }
}

CT_APART void enter_without_task(CT_CALL_PARAMETERS)
{
    if (!ct_process) {
        ct_early_enter(function);
        return;
    }
    const struct ct_call call = { CT_CALL_ARGUMENTS };
    struct ct_task *task = ct_nesting_choose(ct_port_find_task(), &call);
    if (!task) {
        ct_process_lose_calls(1);
        return;
    }
    if (task->host)
        ct_nesting_begin(task);
    enter(CT_CALL_ARGUMENTS, task, task->tree->current);
}

/** The frame of the call that is returning, or NULL if its entry was never seen. */
static struct ct_frame *find_returning(const struct ct_stack *stack, uintptr_t function,
                                       uintptr_t sp)
{
    // After alloca, the frame lies above `sp`. Any further up are callers.
    enum {
        FRAMES_ABOVE = 64
    };
    unsigned above = 0;
    for (struct ct_frame *frame = stack->top; frame > stack->base && above < FRAMES_ABOVE;
         frame--) {
        if (ct_frame_function(frame) == function)
            return frame;
        above += frame->sp > sp;
    }
    return NULL;
}

CT_APART void leave_unusual(uintptr_t function, uintptr_t sp, struct ct_task *task)
{
    struct ct_stack *stack = &task->stack;
    struct ct_frame *frame = find_returning(stack, function, sp);
    if (stack->top > stack->limit && stack->top->entered) {
        stack->top->entered--;
    } else if (frame) {
        if (frame != stack->top || ct_frame_flags(frame) & CT_FRAME_TIMED) {
            ct_task_mark(task, CT_MARK_CLOCKED);
            ct_timing_advance(task, task->timed_inside);
        }
        ct_stack_unwind(task, frame - 1);
    }
    ct_tree_publish(task->tree, stack->top->id);
}

CT_APART void leave_uncounted(uintptr_t function, uintptr_t sp, struct ct_task *task)
{
    struct ct_frame *top = task->stack.top;
    if (CT_UNLIKELY(top->key != CT_FRAME_TIMED || top->function != function)) {
        leave_unusual(function, sp, task);
        return;
    }
    ct_task_mark(task, CT_MARK_CLOCKED);
    ct_timing_advance(task, task->timed_inside);
    task->stack.top = top - 1;
    ct_timing_close(task, top);
    ct_tree_publish(task->tree, top[-1].id);
}

CT_INLINE void leave(uintptr_t function, uintptr_t sp, struct ct_task *task, uint32_t current)
{
    struct ct_format_tree *tree = task->tree;
    CT_POKE(tree->current, current | CT_MARK_BUSY);
    CT_COMPILER_BARRIER();

    struct ct_frame *top = task->stack.top;
    if (CT_UNLIKELY(top->key != function)) {
        leave_uncounted(function, sp, task);
        return;
    }
    task->stack.top = top - 1;
    ct_tree_publish(tree, top[-1].id);
}

CT_APART void leave_without_task(uintptr_t function, uintptr_t sp)
{
    if (!ct_process) {
        ct_early_exit(function);
        return;
    }
    struct ct_task *task = ct_nesting_choose(ct_port_find_task(), NULL);
    if (!task)
        return;
    leave(function, sp, task, task->tree->current);
    if (task->host)
        ct_nesting_end(task);
}

CT_HOOK void ct_hook_enter(void *this_function, void *this_call_site)
{
    uintptr_t function = (uintptr_t)this_function;
    uintptr_t call_site = (uintptr_t)this_call_site;
    uintptr_t sp = CT_CALLER_SP();
    uintptr_t hook_site = (uintptr_t)__builtin_return_address(0);

    struct ct_task *task = ct_port_task();
    uint32_t current = task ? CT_PEEK(task->tree->current) : CT_MARK_BUSY;
    if (CT_UNLIKELY(current & CT_MARK_BUSY))
        enter_without_task(CT_CALL_ARGUMENTS);
    else
        enter(CT_CALL_ARGUMENTS, task, current);
}

CT_HOOK void ct_hook_exit(void *this_function, void *this_call_site)
{
    (void)this_call_site;
    struct ct_task *task = ct_port_task();
    uint32_t current = task ? CT_PEEK(task->tree->current) : CT_MARK_BUSY;
    if (CT_UNLIKELY(current & CT_MARK_BUSY))
        leave_without_task((uintptr_t)this_function, CT_CALLER_SP());
    else
        leave((uintptr_t)this_function, CT_CALLER_SP(), task, current);
}

CT_PUBLIC void __cyg_profile_func_enter(void *function, void *call_site)
    __attribute__((alias("ct_hook_enter")));
CT_PUBLIC void __cyg_profile_func_exit(void *function, void *call_site)
    __attribute__((alias("ct_hook_exit")));
