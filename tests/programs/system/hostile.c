// Ordinary work, for places where little else is ordinary. Prints "done" at its end.
#include "modes.h"

UNSEEN void work(bool widely)
{
    errno = EDOM;
    before(HOT);
    if (widely)
        spread();
    after(HOT);
    CHECK(errno == EDOM);
    CHECK(write(STDOUT_FILENO, "done\n", 5) == 5);
}

MODE(small)
{
    work(false);
}

MODE(large)
{
    work(true);
}

MODE(killed)
{
    work(true);
    raise(SIGKILL);
}

MODE(underscore_exit)
{
    work(true);
    _exit(0);
}

/** The argument is a file that fills the disk. */
MODE(freeing)
{
    work(true);
    CHECK(unlink(arguments[0]) == 0);
}

/** The argument is the trace. */
MODE(tidying)
{
    CHECK(unlink(arguments[0]) == 0);
    work(true);
}

UNSEEN void with_none_left(int resource, rlim_t most)
{
    struct rlimit usual;
    CHECK(!getrlimit(resource, &usual));
    before(1);
    after(1);
    CHECK(!setrlimit(resource, &(struct rlimit){ most, usual.rlim_max }));
    work(true);
    CHECK(!setrlimit(resource, &usual));
}

MODE(no_memory)
{
    with_none_left(RLIMIT_AS, 0);
}

MODE(no_descriptors)
{
    with_none_left(RLIMIT_NOFILE, 3);
}

MAIN(LISTED(small), LISTED(large), LISTED(killed), LISTED(underscore_exit), LISTED(freeing),
     LISTED(tidying), LISTED(no_memory), LISTED(no_descriptors))
