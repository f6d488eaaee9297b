// variants hash|sum|pair: compares a function with a copy of itself, and with 5% more work.
#include <calltick_compare.h>

static unsigned char bytes[2100];
static unsigned words[21000];

// Each has code of its own, which lies alike in the cache lines.
#define APART static __attribute__((noinline, aligned(64))) void
#define HASH(name, count)                           \
    APART name(void)                                \
    {                                               \
        static volatile int length = count;         \
        unsigned hash = 2166136261U;                \
        for (int i = 0, end = length; i < end; i++) \
            hash = (hash ^ bytes[i]) * 16777619U;   \
        calltick_keep(hash);                        \
    }
#define SUM(name, count)                            \
    APART name(void)                                \
    {                                               \
        static volatile int length = count;         \
        unsigned sum = 0;                           \
        for (int i = 0, end = length; i < end; i++) \
            sum += words[i];                        \
        calltick_keep(sum);                         \
    }

HASH(hash, 2000)
HASH(hash_copy, 2000)
HASH(hash_more, 2100)
SUM(sum, 20000)
SUM(sum_copy, 20000)
SUM(sum_more, 21000)

int main(int argc, char **argv)
{
    memset(bytes, argc, sizeof bytes);
    memset(words, argc, sizeof words);
    if (argc > 1 && strcmp(argv[1], "pair") == 0)
        return CALLTICK_COMPARE(hash, hash_copy);
    if (argc > 1 && strcmp(argv[1], "sum") == 0)
        return CALLTICK_COMPARE(sum, sum_copy, sum_more);
    return CALLTICK_COMPARE(hash, hash_copy, hash_more);
}
