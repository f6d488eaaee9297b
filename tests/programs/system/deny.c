// deny WHAT COMMAND...: runs the command in a place where something fails.
#include "filter.h"

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    if (strcmp(argv[1], "clone") == 0)
        filter_call(SYS_clone, 0, SECCOMP_RET_ERRNO | EAGAIN);
    else if (strcmp(argv[1], "clone-fatally") == 0)
        filter_call(SYS_clone, 0, SECCOMP_RET_KILL_PROCESS);
    else if (strcmp(argv[1], "close_range") == 0)
        filter_call(SYS_close_range, 0, SECCOMP_RET_ERRNO | ENOSYS);
    else if (strcmp(argv[1], "perf") == 0)
        filter_call(SYS_perf_event_open, 0, SECCOMP_RET_ERRNO | EACCES);
    else if (strcmp(argv[1], "mmap") == 0) // As a file system without it answers.
        filter_call(SYS_mmap, MAP_SHARED, SECCOMP_RET_ERRNO | ENODEV);
    else
        fail("a known denial", __LINE__);
    execvp(argv[2], argv + 2);
    fail("exec", __LINE__);
}
