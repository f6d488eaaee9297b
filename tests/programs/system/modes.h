// What the programs in this folder share. Each has several modes, chosen by its first argument.
#ifndef MODES_H
#define MODES_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Every compiler, at every level, records the first kind of function and never the second.
#define PROFILED static __attribute__((noinline, unused))
#define UNSEEN static __attribute__((no_instrument_function, unused))

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define REPEAT(count) for (int left = (count); left > 0; left--)

static volatile unsigned effects;

UNSEEN __attribute__((noreturn)) void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s is false (errno %d)\n", line, condition, errno);
    _exit(99);
}

/** Enough calls for a path to stop reading the clock. */
enum {
    HOT = 1000
};

PROFILED void leaf(void)
{
    effects++;
}

#define CALLS_LEAF(name)          \
    PROFILED void name(int count) \
    {                             \
        REPEAT(count)             \
        {                         \
            leaf();               \
        }                         \
    }

CALLS_LEAF(before)
CALLS_LEAF(after)

// spread() takes 8,191 paths, each once, so the trace has to grow many times.
#define LEVEL(name, next)            \
    PROFILED void name##_left(void)  \
    {                                \
        next##_left();               \
        next##_right();              \
        effects += __LINE__;         \
    }                                \
    PROFILED void name##_right(void) \
    {                                \
        next##_left();               \
        next##_right();              \
        effects -= __LINE__;         \
    }

PROFILED void level12_left(void)
{
    effects += 2;
}

PROFILED void level12_right(void)
{
    effects -= 2;
}

LEVEL(level11, level12)
LEVEL(level10, level11)
LEVEL(level9, level10)
LEVEL(level8, level9)
LEVEL(level7, level8)
LEVEL(level6, level7)
LEVEL(level5, level6)
LEVEL(level4, level5)
LEVEL(level3, level4)
LEVEL(level2, level3)
LEVEL(level1, level2)

PROFILED void spread(void)
{
    level1_left();
    level1_right();
    effects++;
}

UNSEEN void sleep_ms(long ms)
{
    const struct timespec time = { ms / 1000, ms % 1000 * 1000000 };
    CHECK(nanosleep(&time, NULL) == 0);
}

UNSEEN void expect_exit(pid_t child, int expected)
{
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == expected);
}

UNSEEN int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    CHECK(folder);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

struct mode {
    const char *name;
    void (*run)(char **arguments); // Those after the mode's name.
};

#define MODE(name) UNSEEN void name##_mode(__attribute__((unused)) char **arguments)
#define LISTED(name)       \
    {                      \
#name, name##_mode \
    }

#define MAIN(...)                                                   \
    int main(int argc, char **argv)                                 \
    {                                                               \
        static const struct mode modes[] = { __VA_ARGS__ };         \
        for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) { \
            if (argc > 1 && strcmp(argv[1], modes[i].name) == 0) {  \
                modes[i].run(argv + 2);                             \
                return 0;                                           \
            }                                                       \
        }                                                           \
        fail("a known mode", __LINE__);                             \
    }

#endif
