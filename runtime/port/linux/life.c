// Start, fork and exit.
#include "port/linux/linux.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>

static const char *variable(const char *name)
{
    size_t length = ct_length(name);
    for (char **entry = environ; entry && *entry; entry++)
        if (ct_same_bytes(*entry, name, length) && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

/** Under the lock. */
static bool begin_trace(uint64_t start_ticks)
{
    shared->process_id = (int)KERNEL(SYS_getpid);
    shared->unforked->alive = true;
    trace_file_begin();
    if (!ct_process_begin(start_ticks, shared->command, shared->command_bytes))
        return false;

    struct ct_format_header *header = ct_process->header;
    header->system = CT_SYSTEM_LINUX;
    header->process_id = (uint64_t)shared->process_id;
    header->parent_id = (uint64_t)KERNEL(SYS_getppid);
    header->start_unix_ns = kernel_clock_ns(CLOCK_REALTIME);
    if (!shared->file.mapped)
        ct_process_trouble(CT_TROUBLE_FILE, NULL);
    clock_measure_rate();
    return true;
}

CT_LOCAL void adopt_process(void)
{
    ct_port_lock();
    if (!shared->unforked->alive) {
        bool by_library = shared->ticker.allowed_in == KERNEL(SYS_getpid);
        ct_process_disown();
        trace_file_disown();
        shared->ending_tasks = NULL;
        shared->attaching = false;
        shared->ticker.id = 0;
        shared->ticker.holds = 0;
        if (begin_trace(by_library ? shared->forked_at : ct_port_ticks()))
            ct_port_start_ticker();
    }
    ct_port_unlock();
}

/**
 * The child's trace begins with its first hook, so one that only calls exec leaves none. Kernels
 * from 4.14 on have already wiped both pages, also after _Fork and a raw clone; qemu has not.
 */
static void after_fork_in_child(void)
{
    gate.task_offset = 0;
    int self = (int)KERNEL(SYS_getpid);
    if (shared->ticker.allowed_in == self)
        return;
    shared->ticker.allowed_in = self;
    shared->forked_at = ct_port_ticks();
    if (shared->process_id != self)
        *shared->unforked = (struct unforked){ .alive = false };
}

static bool is_own_trace(void)
{
    return shared->unforked->alive && shared->process_id == KERNEL(SYS_getpid) &&
           ct_process->header;
}

#ifdef __GLIBC__
static void note_exit_status(int status, void *unused)
{
    (void)unused;
    if (!is_own_trace())
        return;
    ct_process->header->ending_code = status & 0xFF;
    ct_process->header->ending = CT_ENDING_EXIT;
}
#endif

static bool start_process(const char *destination)
{
    const char *preloaded = variable("LD_PRELOAD");
    shared->under_valgrind = preloaded && text_find(preloaded, "vgpreload_core");
    shared->unforked->alive = true;
    shared->file.held = -1;
    identify_file(STDERR_FILENO, &shared->standard_error);
    if (!threads_init())
        return false;

    ct_port_lock();
    ct_process = &shared->core;
    ct_settings_read(variable);
    clock_choose(variable("CALLTICK_CLOCK"));
    ct_calibrate(threads_use_task);
    shared->command_bytes =
        read_small_file("/proc/self/cmdline", shared->command, sizeof shared->command);
    trace_name_prepare(destination);
    shared->ticker.allowed_in = (int)KERNEL(SYS_getpid);
    bool began = begin_trace(ct_port_ticks());
    ct_port_unlock();
    if (began)
        add_main_module();
    return began;
}

static bool join_process(void)
{
    // Such a program's environment and folder belong to someone with fewer rights.
    if (getauxval(AT_SECURE))
        return false;
    const char *destination = variable("CALLTICK_OUT");
    if (destination && ct_same_text(destination, "/dev/null"))
        return false;

    this_copy.is_main = is_in_main_module((uintptr_t)join_process);
    wipe_on_fork(&gate);
    shared = shared_find(!this_copy.is_main);
    if (!shared) {
        shared = shared_create(!this_copy.is_main);
        return shared && start_process(destination);
    }
    this_copy.uses_cpu_clock = shared->uses_cpu_clock;
    ct_process = &shared->core;
    // If no copy was loaded at the fork, none was told of it.
    if (!shared->copy_count && shared->process_id != KERNEL(SYS_getpid))
        after_fork_in_child();
    return true;
}

// Priorities up to 100 are for the implementation: these run before and after all the program's.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
#endif

__attribute__((constructor(2))) static void load_copy(void)
{
    int saved_errno = errno;
    if (join_process()) {
        pthread_atfork(NULL, NULL, after_fork_in_child);
#ifdef __GLIBC__
        if (this_copy.is_main || IS_NEVER_UNLOADED)
            on_exit(note_exit_status, NULL);
#endif
        __sync_fetch_and_add(&shared->copy_count, 1);
        ct_port_find_module((uintptr_t)load_copy);
        if (is_own_trace()) {
            ct_process->header->ending = CT_ENDING_NONE;
            ct_port_start_ticker();
        }
    } else {
        gate.task_offset = 0;
        ct_process = NULL;
        shared = NULL;
    }
    ct_early_close();
    errno = saved_errno;
}

static void finish_trace(void)
{
    struct ct_format_header *header = ct_process->header;
    header->last_ticks = ct_port_ticks();
    if (header->ending == CT_ENDING_NONE)
        header->ending = CT_ENDING_FINISHED;
    clock_measure_rate();
    for (struct ct_task *task = ct_process->tasks; task; task = task->next)
        if (!(task->tree->flags & CT_TREE_ENDED))
            thread_refresh_name(task);
    trace_file_finish(header->ending == CT_ENDING_EXIT);
}

/** Hooks stay usable: other threads and later destructors go on until the process ends. */
__attribute__((destructor(2))) static void unload_copy(void)
{
    if (!ct_process)
        return;
    bool is_last = __sync_sub_and_fetch(&shared->copy_count, 1) == 0;
    if (!this_copy.is_main && !IS_NEVER_UNLOADED) {
        this_copy.unloading = true;
        if (is_own_trace() && shared->ticker.copy == &this_copy) {
            ticker_hold();
            ticker_release();
        }
        ct_port_lock();
        threads_stop_watching();
        ct_port_unlock();
    }
    if (is_last && is_own_trace()) {
        ct_port_lock();
        finish_trace();
        ct_port_unlock();
    }
}

#pragma GCC diagnostic pop
