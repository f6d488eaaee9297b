// The ticker must not keep rights that the program gives up, yet the C library changes ids only in
// the threads that it knows. So the ticker leaves for the calls that change rights, and watches
// for the changes that come by another way.
#include "port/linux/linux.h"

#include <dlfcn.h>

// Watching --------------------------------------------------------------------------------------

static bool read_capabilities(int thread_id, struct rights *rights)
{
    uint32_t request[2] = { 0x20080522, (uint32_t)thread_id };
    return KERNEL(SYS_capget, request, rights->capabilities) == 0;
}

static long read_restrictions(int thread_id)
{
    static const char *const fields[] = { "\nNoNewPrivs:\t", "\nSeccomp:\t",
                                          "\nSeccomp_filters:\t" };
    char status[4096];
    read_thread_file(thread_id, "status", status, sizeof status);

    long sum = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const char *field = text_find(status, fields[i]);
        sum += field ? text_number(field + ct_length(fields[i])) : 0;
    }
    return sum;
}

CT_LOCAL void rights_read(struct rights *rights, bool may_open_files)
{
    *rights = (struct rights){ .restrictions = 0 };
    read_capabilities(0, rights);
    if (may_open_files)
        rights->restrictions = read_restrictions((int)KERNEL(SYS_gettid));
}

/** A live one: a first thread that has ended keeps its old rights, as a zombie. */
static int program_thread(void)
{
    for (const struct ct_task *task = CT_PEEK(ct_process->tasks); task; task = task->next)
        if (!task->host && !(task->tree->flags & CT_TREE_ENDED))
            return task->port.id;
    return shared->process_id;
}

CT_LOCAL bool has_program_dropped_rights(const struct rights *own)
{
    // Of each half: the effective, the permitted and the inheritable ones.
    if (!own->capabilities[1] && !own->capabilities[4])
        return false;
    // A thread's end goes unseen while no copy of the runtime is loaded.
    struct rights programs;
    if (!read_capabilities(program_thread(), &programs) &&
        !read_capabilities(shared->process_id, &programs))
        return false;
    return !ct_same_bytes(own->capabilities, programs.capabilities, sizeof own->capabilities);
}

CT_LOCAL bool is_program_confined(const struct rights *own)
{
    return read_restrictions(program_thread()) > own->restrictions;
}

// Standing in -----------------------------------------------------------------------------------

/**
 * Besides, some of these calls refuse a process with two threads.
 * Returns whether the ticker must be released.
 */
static bool before_change(bool moves_paths)
{
    if (!ct_process)
        return false;
    // A forked child must create its trace while it still has the right to.
    bool loses_access = moves_paths || geteuid() == 0;
    if (loses_access && ct_process->header)
        adopt_process();
    if (!is_own_trace())
        return false;
    ticker_hold();
    ct_port_lock();
    if (loses_access)
        trace_file_hold();
    ct_port_unlock();
    return true;
}

#if defined(CT_WRAP_CALLS)
#define SYMBOL_OF(name) "__wrap_" #name
#define FIND_REAL(name, parameters) extern int __real_##name parameters
#define CALL_REAL(name, ...) __real_##name(__VA_ARGS__)
#elif defined(CT_PRELOAD)
#define SYMBOL_OF(name) #name
#define FIND_REAL(name, parameters) \
    __typeof__(&stand_in_##name) real = (__typeof__(real))dlsym(RTLD_NEXT, #name)
#define CALL_REAL(name, ...) real(__VA_ARGS__)
#else
// With no help from the linker the library's own function is out of reach.
#define SYMBOL_OF(name) #name
#define FIND_REAL(name, parameters)
#define CALL_REAL(name, ...) (int)syscall(SYS_##name, __VA_ARGS__)
#endif

#define STAND_IN(name, moves_paths, parameters, ...)                   \
    CT_PUBLIC int stand_in_##name parameters __asm__(SYMBOL_OF(name)); \
    int stand_in_##name parameters                                     \
    {                                                                  \
        FIND_REAL(name, parameters);                                   \
        bool held = before_change(moves_paths);                        \
        int result = CALL_REAL(name, __VA_ARGS__);                     \
        if (held)                                                      \
            ticker_release();                                          \
        return result;                                                 \
    }

STAND_IN(unshare, true, (int flags), flags)
STAND_IN(setns, true, (int descriptor, int type), descriptor, type)
STAND_IN(chroot, true, (const char *path), path)

// These are more than a system call.
#if defined(CT_WRAP_CALLS) || defined(CT_PRELOAD)
STAND_IN(setuid, false, (uid_t id), id)
STAND_IN(setgid, false, (gid_t id), id)
STAND_IN(seteuid, false, (uid_t id), id)
STAND_IN(setegid, false, (gid_t id), id)
STAND_IN(setreuid, false, (uid_t real_id, uid_t effective), real_id, effective)
STAND_IN(setregid, false, (gid_t real_id, gid_t effective), real_id, effective)
STAND_IN(setresuid, false, (uid_t real_id, uid_t effective, uid_t saved), real_id, effective, saved)
STAND_IN(setresgid, false, (gid_t real_id, gid_t effective, gid_t saved), real_id, effective, saved)
STAND_IN(setgroups, false, (size_t count, const gid_t *groups), count, groups)
#endif
