// The thread that calls ct_ticker_look. It is a raw clone: a pthread would switch the C library to
// its locking malloc and stdio, and so slow down what is being measured.
#include "port/linux/linux.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

enum {
    TICKER_STACK_BYTES = 64 * 1024,
    THREADS_PER_CHORE = 16,
    FUTEX_WAIT_ANY = 0,
    FUTEX_WAKE_ANY = 1,
    CLOSE_UNSHARED = 2,
};

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#ifdef __GLIBC__
// ThreadSanitizer replaces clone, and takes every call of it for a fork.
extern __typeof__(clone) __clone;
#define clone __clone
#endif

/** With a table of its own, the ticker's files never take a number that the program expects. */
static bool leave_file_table(void)
{
    int held = shared->file.held;
    if (KERNEL(SYS_close_range, held + 1, ~0U, CLOSE_UNSHARED))
        return false;
    if (held > 0)
        KERNEL(SYS_close_range, 0, held - 1, 0);
    return true;
}

/** A program whose last thread left by the plain exit call would otherwise live on in this one. */
static void exit_if_alone(void)
{
    enum {
        STATE = 3,
        THREAD_COUNT = 20,
        EXIT_CODE = 52
    };
    if (shared->under_qemu) // It makes this file up, and crashes if the main thread has left.
        return;
    char stat[1024];
    if (read_small_file("/proc/self/stat", stat, sizeof stat) && *stat_field(stat, STATE) == 'Z' &&
        text_number(stat_field(stat, THREAD_COUNT)) == 2)
        KERNEL(SYS_exit, text_number(stat_field(stat, EXIT_CODE)) >> 8);
}

/** Returns the task to go on from. */
static struct ct_task *refresh_some_threads(struct ct_task *task)
{
    ct_port_lock();
    task = task ? task : ct_process->tasks;
    for (int left = THREADS_PER_CHORE; task && left; task = task->next) {
        if (!(task->tree->flags & CT_TREE_ENDED)) {
            thread_refresh_name(task);
            cpu_time_refresh_queued(task);
            left--;
        }
    }
    ct_port_unlock();
    return task;
}

/** A successor, started by one of the program's threads, has that thread's rights. */
static int step_down(bool allow_successor)
{
    sampler_stop();
    ct_port_lock();
    if (!allow_successor) {
        shared->ticker.allowed_in = 0;
        ct_process_trouble(CT_TROUBLE_NO_TICKER, NULL);
    }
    ct_ticker_set_running(false);
    ct_port_unlock();
    return 0;
}

/** At a real-time program's own priority, the ticker would never get to interrupt it. */
static void outrank_program(void)
{
    int priority = 0;
    if (KERNEL(SYS_sched_getparam, 0, &priority) == 0 && priority++)
        KERNEL(SYS_sched_setparam, 0, &priority);
}

static int run_ticker(void *unused)
{
    (void)unused;
    KERNEL(SYS_prctl, PR_SET_NAME, "calltick");
    KERNEL(SYS_prctl, PR_SET_TIMERSLACK, 1000);
    outrank_program();
    bool may_open_files = shared->ticker.may_open_files = leave_file_table();
    struct rights own;
    rights_read(&own, may_open_files);

    uint64_t began = kernel_clock_ns(CLOCK_MONOTONIC);
    uint64_t moved = began;
    uint64_t next_chore = began + USUAL_PERIOD_NS;
    uint32_t random = (uint32_t)began;
    struct ct_task *next_to_refresh = NULL;
    sampler_start();
    for (uint64_t now = began, look_ns = 0; !CT_PEEK(shared->ticker.stop);) {
        struct kernel_time sleep = { 0,
                                     choose_sleep_ns(now - began, now - moved, look_ns, &random) };
        KERNEL(SYS_futex, &shared->ticker.stop, FUTEX_WAIT_ANY, 0, &sleep);

        uint64_t woke = kernel_clock_ns(CLOCK_MONOTONIC);
        if (ct_ticker_look_with(clock_ticks_for_ticker(), cpu_time_observe))
            moved = woke;
        now = kernel_clock_ns(CLOCK_MONOTONIC);
        look_ns = lasting_look_ns(look_ns, now - woke);

        if (has_program_dropped_rights(&own))
            return step_down(true);
        if (sampler_tend(now >= next_chore))
            moved = woke;
        if (now >= next_chore) {
            next_chore = now + within(now - began, USUAL_PERIOD_NS, CHORE_PERIOD_NS);
            clock_measure_rate();
            // A sandbox may well kill a program that starts a thread.
            if (may_open_files && is_program_confined(&own))
                return step_down(false);
            if (may_open_files) {
                next_to_refresh = refresh_some_threads(next_to_refresh);
                exit_if_alone();
            }
        }
    }
    sampler_stop();
    return 0;
}

/** Under the lock, whose blocked signals the thread inherits. Returns 0 or -errno. */
static long clone_ticker(void)
{
    struct ticker_thread *ticker = &shared->ticker;
    if (!ticker->stack)
        ticker->stack = ct_port_reserve(TICKER_STACK_BYTES);
    if (!ticker->stack)
        return -ENOMEM;
    ticker->stop = 0;
    ticker->copy = &this_copy;
    if (!ct_process->ticking)
        ct_process->ticker.last_look = ct_port_ticks();

    uint64_t all = UINT64_MAX;
    KERNEL(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    int saved_errno = errno;
    long result = clone(run_ticker, (char *)ticker->stack + TICKER_STACK_BYTES, flags, NULL,
                        &ticker->id, NULL, &ticker->id);
    result = result < 0 ? -errno : 0;
    errno = saved_errno;
    return result;
}

static bool start_ticker(bool quietly)
{
    struct ticker_thread *ticker = &shared->ticker;
    bool is_wanted = ct_process->settings.timing == CT_TIMING_AUTO || shared->lines;
    if (!is_wanted || ticker->holds || this_copy.unloading)
        return false;
    // A raw clone's child may end by the plain exit call, and a vfork child is not this process.
    if (!HAS_OWN_KERNEL_CALL || shared->under_valgrind ||
        ticker->allowed_in != shared->process_id) {
        ct_process_trouble(CT_TROUBLE_NO_TICKER, NULL);
        return false;
    }
    if (CT_PEEK(ticker->id) || shared->process_id != KERNEL(SYS_getpid))
        return ct_process->ticking;

    long error = clone_ticker();
    if (error) {
        ticker->allowed_in = 0;
        const char *message = describe_failure("cannot start", "the ticker thread", error,
                                               "timing every call instead");
        ct_process_trouble(CT_TROUBLE_NO_TICKER, quietly ? NULL : message);
    }
    return !error;
}

CT_LOCAL bool ct_port_start_ticker(void)
{
    bool given_up = ct_process->header->troubles & CT_TROUBLE_NO_TICKER &&
                    (shared->ticker.allowed_in != shared->process_id || shared->under_valgrind);
    if (given_up)
        return false;
    ct_port_lock();
    if (!ct_process->ticking && start_ticker(false))
        ct_ticker_set_running(true);
    ct_port_unlock();
    return ct_process->ticking;
}

CT_LOCAL void ticker_hold(void)
{
    struct ticker_thread *ticker = &shared->ticker;
    ct_port_lock();
    ticker->holds++;
    ticker->stop = 1;
    int id = ticker->id;
    ct_port_unlock();
    if (!id)
        return;

    KERNEL(SYS_futex, &ticker->stop, FUTEX_WAKE_ANY, 1);
    while (CT_PEEK(ticker->id))
        KERNEL(SYS_futex, &ticker->id, FUTEX_WAIT_ANY, id);
    KERNEL(SYS_futex, &ticker->id, FUTEX_WAKE_ANY, INT_MAX);
    // The kernel clears the id a moment before the thread leaves the group. A debugger can make
    // that moment long.
    const struct kernel_time moment = { 0, 20 * 1000L };
    for (int i = 0; i < 5000 && KERNEL(SYS_tgkill, shared->process_id, id, 0) == 0; i++)
        KERNEL(SYS_nanosleep, &moment);
}

CT_LOCAL void ticker_release(void)
{
    ct_port_lock();
    if (--shared->ticker.holds == 0)
        ct_ticker_set_running(start_ticker(true));
    ct_port_unlock();
}
