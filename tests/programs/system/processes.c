// Every way to make a process.
#include "modes.h"

#include <spawn.h>
#include <sys/stat.h>

CALLS_LEAF(in_child)
CALLS_LEAF(in_grandchild)

UNSEEN pid_t raw_clone(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

/** The child repeats a path that is hot in the parent's trace, and returns through this call. */
PROFILED pid_t split(pid_t (*make)(void))
{
    before(HOT);
    pid_t child = make();
    if (child == 0) {
        before(7);
        in_child(2 * HOT);
    }
    return child;
}

MODE(fork)
{
    pid_t (*make)(void) = strcmp(arguments[0], "_Fork") == 0 ? _Fork : fork;
    pid_t child = split(strcmp(arguments[0], "clone") == 0 ? raw_clone : make);
    if (child == 0)
        _exit(3);
    expect_exit(child, 3);
    after(5);
}

MODE(generations)
{
    before(HOT);
    pid_t child = fork();
    if (child == 0) {
        in_child(HOT);
        pid_t grandchild = fork();
        if (grandchild == 0) {
            in_grandchild(3);
            return;
        }
        expect_exit(grandchild, 0);
        return;
    }
    expect_exit(child, 0);
}

UNSEEN void *spread_out(void *unused)
{
    spread();
    return unused;
}

UNSEEN void *start_threads(void *count)
{
    REPEAT(*(int *)count)
    {
        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, spread_out, NULL) && !pthread_join(thread, NULL));
    }
    return NULL;
}

/** Forks while other threads grow the trace. */
MODE(busy_fork)
{
    int count = 4;
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, start_threads, &count));
    REPEAT(20)
    {
        pid_t child = fork();
        if (child == 0) {
            in_child(HOT);
            _exit(0);
        }
        expect_exit(child, 0);
    }
    CHECK(!pthread_join(thread, NULL));
}

PROFILED void run_true(void)
{
    leaf();
    execl("/bin/true", "true", NULL);
    _exit(1);
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
PROFILED void launch(void)
{
    pid_t child = vfork();
    if (child == 0)
        run_true();
    expect_exit(child, 0);
    after(1);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

MODE(vfork)
{
    REPEAT(3)
    {
        launch();
    }
}

MODE(work)
{
    after(arguments[0] ? (int)strtol(arguments[0], NULL, 10) : 1);
}

/** The arguments are a command. */
MODE(exec)
{
    before(HOT);
    execvp(arguments[0], arguments);
    fail("exec", __LINE__);
}

MODE(spawn)
{
    before(HOT);
    pid_t child = 0;
    CHECK(!posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ));
    expect_exit(child, 0);
    child = fork();
    if (child == 0) {
        execvp(arguments[0], arguments);
        abort();
    }
    expect_exit(child, 0);
    before(1);
}

/** Its file takes the descriptors that it has closed, and must hold only its own text. */
MODE(daemon)
{
    before(HOT);
    int alive[2];
    CHECK(!pipe(alive));
    if (fork()) {
        close(alive[1]);
        CHECK(read(alive[0], alive, 1) == 0);
        return;
    }
    CHECK(setsid() > 0 && dup2(alive[1], 20) == 20);
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        if (descriptor != 20)
            close(descriptor);
    CHECK(open("log", O_WRONLY | O_CREAT, 0600) == 0 && dup(0) == 1 && dup(0) == 2);
    CHECK(chdir("/") == 0);
    umask(0777);
    spread();
    CHECK(dup(0) == 3 && write(3, "served\n", 7) == 7);
}

MODE(crowd)
{
    int count = (int)strtol(arguments[0], NULL, 10);
    for (int i = 1; i <= count; i++) {
        if (fork() == 0) {
            in_child(i);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
}

/** As process 1, makes another process 1. */
MODE(nested_init)
{
    CHECK(getpid() == 1 && unshare(CLONE_NEWPID) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(getpid() == 1);
        in_child(HOT);
        return;
    }
    expect_exit(child, 0);
    after(HOT);
}

MAIN(LISTED(fork), LISTED(generations), LISTED(busy_fork), LISTED(vfork), LISTED(work),
     LISTED(exec), LISTED(spawn), LISTED(daemon), LISTED(crowd), LISTED(nested_init))
