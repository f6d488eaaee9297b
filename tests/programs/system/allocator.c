// Replaces malloc with a profiled one, and prints how often it was called.
#include "modes.h"

static _Alignas(16) char arena[1 << 22];
static size_t used_bytes;
static unsigned allocations;

PROFILED void *carve(size_t size_bytes)
{
    __sync_fetch_and_add(&allocations, 1);
    return arena + __sync_fetch_and_add(&used_bytes, (size_bytes + 31) & ~(size_t)15);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
__attribute__((noinline)) void *malloc(size_t size_bytes)
{
    return carve(size_bytes);
}

__attribute__((noinline)) void *calloc(size_t count, size_t size_bytes)
{
    return carve(count * size_bytes);
}

__attribute__((noinline)) void *realloc(void *old, size_t size_bytes)
{
    void *memory = carve(size_bytes);
    return old ? memmove(memory, old, size_bytes) : memory;
}

__attribute__((noinline)) void free(void *memory)
{
    effects += memory != NULL;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

PROFILED void *allocate(void *unused)
{
    REPEAT(HOT)
    {
        void *volatile memory = malloc(8);
        free(memory);
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    puts("allocations:");
    CHECK(!pthread_create(&thread, NULL, allocate, NULL) && !pthread_join(thread, NULL));
    allocate(NULL);
    printf("%u\n", allocations);
    return 0;
}
