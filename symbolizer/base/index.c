#include "base/index.h"

#include "base/large.h"

struct __attribute__((packed)) ct_index_slot {
    uint64_t key;
    uint32_t successor; // The position plus one; 0 in a free slot.
};

void ct_index_deinit(struct ct_index *index)
{
    g_free(index->slots);
    *index = (struct ct_index){ 0 };
}

static size_t home_of(const struct ct_index *index, uint64_t key)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = key * golden_ratio;
    hash = (hash ^ hash >> 32) * golden_ratio;
    return (size_t)(hash >> (64 - __builtin_ctzll(index->capacity)));
}

void ct_index_prefetch(const struct ct_index *index, uint64_t key)
{
    if (index->capacity)
        __builtin_prefetch(&index->slots[home_of(index, key)]);
}

static struct ct_index_slot *slot_for(const struct ct_index *index, uint64_t key)
{
    size_t at = home_of(index, key);
    while (index->slots[at].successor && index->slots[at].key != key)
        at = (at + 1) & (index->capacity - 1);
    return &index->slots[at];
}

void ct_index_reserve(struct ct_index *index, size_t count)
{
    struct ct_index old = *index;
    while (count > index->capacity / 4 * 3)
        index->capacity = MAX(16, index->capacity * 2);
    if (index->capacity == old.capacity)
        return;
    index->slots = CT_LARGE_NEW(struct ct_index_slot, index->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].successor)
            *slot_for(index, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

uint32_t ct_index_find(const struct ct_index *index, uint64_t key)
{
    return index->capacity ? slot_for(index, key)->successor - 1 : CT_INDEX_NONE;
}

uint32_t ct_index_intern(struct ct_index *index, uint64_t key, uint32_t fresh)
{
    ct_index_reserve(index, index->count + 1);
    struct ct_index_slot *slot = slot_for(index, key);
    if (!slot->successor) {
        *slot = (struct ct_index_slot){ key, fresh + 1 };
        index->count++;
    }
    return slot->successor - 1;
}
