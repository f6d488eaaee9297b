// Reads each thread's CPU clock for core/cpu_watch.h.
//
// Windows counts a thread's cycles exactly, at the rate of the time-stamp counter. Without that
// count there are only the times that the scheduler's tick adds to, every 10 to 16 ms.
#include "port/windows/win32.h"

#include "core/cache.h"

/** In cycles if they are counted, and otherwise in nanoseconds. 0 on failure. */
static uint64_t read_cpu_clock(HANDLE thread)
{
    ULONG64 cycles = 0;
    if (shared->counts_cycles)
        return QueryThreadCycleTime(thread, &cycles) ? cycles : 0;
    FILETIME created, ended, kernel, user;
    if (!GetThreadTimes(thread, &created, &ended, &kernel, &user))
        return 0;
    return file_time_ns(kernel) + file_time_ns(user);
}

/** Only since the task began: a later and better rate must not move what came before. */
static uint64_t read_cpu_ns(const struct ct_port_thread *thread)
{
    HANDLE handle = CT_PEEK(thread->handle);
    uint64_t reading = handle ? read_cpu_clock(handle) : 0;
    // A handle that was closed meanwhile may have become another thread's.
    if (reading < thread->first_reading || handle != CT_PEEK(thread->handle))
        return 0;
    reading -= thread->first_reading;
    return shared->counts_cycles ? ticks_as_ns(reading) : reading;
}

CT_LOCAL void cpu_time_init(void)
{
    ULONG64 cycles = 0;
    shared->counts_cycles =
        shared->uses_cpu_clock && QueryThreadCycleTime(GetCurrentThread(), &cycles) && cycles;
}

CT_LOCAL void cpu_time_begin(struct ct_task *task)
{
    task->port.first_reading = read_cpu_clock(GetCurrentThread());
    ct_cpu_watch_begin(&task->port.cpu, task->tree, 0);
    task->tree->flags &= ~(uint32_t)CT_TREE_HAS_CPU;
    task->tree->flags |= shared->counts_cycles ? CT_TREE_HAS_CPU : 0;
}

/** A coarse clock would show a brief thread as all waiting, so it is better to claim nothing. */
static void trust_if_old_enough(struct ct_format_tree *tree)
{
    enum {
        LEAST_LIFE_NS = 100 * 1000 * 1000
    };
    if (!(tree->flags & CT_TREE_HAS_CPU) && tree->thread_count == 1 &&
        ticks_as_ns(ct_port_ticks() - tree->start_ticks) >= LEAST_LIFE_NS)
        __sync_fetch_and_or(&tree->flags, CT_TREE_HAS_CPU);
}

CT_LOCAL void cpu_time_settle(const struct ct_task *task)
{
    trust_if_old_enough(task->tree);
    ct_cpu_watch_settle(&task->port.cpu, read_cpu_ns(&task->port));
}

/** Whether this is a place where the thread computes, and not one where it sleeps. */
static bool is_computing(const struct ct_port_thread *thread, const struct ct_glimpse *glimpse,
                         uint64_t gained_ns)
{
    // The scheduler's tick has just found it on a CPU, which is a fair sample.
    if (!shared->counts_cycles)
        return true;
    return glimpse->in_hook || gained_ns > ticks_as_ns(glimpse->elapsed >> CT_FINE_BITS) / 8 * 7 ||
           read_cpu_ns(thread) > thread->cpu.seen_ns;
}

/** Whether the last look found the thread in the very same call. */
static bool has_stayed(struct ct_port_thread *thread, const struct ct_glimpse *glimpse)
{
    uint64_t calls =
        ct_cache_calls(glimpse->task, ct_task_node(glimpse->task, glimpse->sample->node));
    bool is_same = thread->seen_in == glimpse->sample && thread->seen_calls == calls;
    thread->seen_in = glimpse->sample;
    thread->seen_calls = calls;
    return is_same;
}

CT_LOCAL void cpu_time_observe(const struct ct_glimpse *glimpse)
{
    struct ct_task *task = (struct ct_task *)glimpse->task;
    while (task->host)
        task = task->host;
    trust_if_old_enough(task->tree);
    struct ct_port_thread *thread = &task->port;
    uint64_t cpu_ns = read_cpu_ns(thread);
    bool is_same_call = has_stayed(thread, glimpse);
    if (cpu_ns <= thread->cpu.seen_ns)
        return;
    uint64_t gained_ns = ct_cpu_watch_advance(&thread->cpu, cpu_ns);
    bool is_at_work = is_computing(thread, glimpse, gained_ns);
    // Windows does not say if a thread that is off its CPU sleeps, or has had the CPU taken away.
    if (!is_at_work && is_same_call)
        ct_cpu_watch_place_part(&thread->cpu, glimpse, gained_ns);
    else
        ct_cpu_watch_place(&thread->cpu, glimpse, is_at_work);
}
