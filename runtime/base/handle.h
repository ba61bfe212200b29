/* Handles: numbers that stand for objects, and that can be checked. Programs and other ranks get
 * these and never addresses, so a stale or made-up one finds nothing. A zeroed table is empty. */
#ifndef RUNTIME_HANDLE_H
#define RUNTIME_HANDLE_H

#include "runtime/base/base.h"

/* The `index`th handle that a new table gives. */
#define HANDLE_FIRST(index) ((uint64_t)1 << 32 | (index))

typedef struct {
    void *object;
    uint32_t generation; /* never 0, so that no handle is */
    uint32_t next_free;
} handle_slot_t;

typedef struct {
    handle_slot_t *slots;
    uint32_t room, first_free, live;
} handles_t;

void handles_grow(handles_t *table);
/* `release`, unless NULL, is called on each object. */
void handles_clear(handles_t *table, void (*release)(void *object));

static inline uint64_t handle_new(handles_t *table, void *object)
{
    if (UNLIKELY(table->first_free == table->room))
        handles_grow(table);
    uint32_t index = table->first_free;
    handle_slot_t *slot = &table->slots[index];

    table->first_free = slot->next_free;
    table->live++;
    slot->object = object;
    return (uint64_t)slot->generation << 32 | index;
}

static inline void *handle_find(const handles_t *table, uint64_t handle)
{
    uint32_t index = (uint32_t)handle;

    if (index >= table->room || table->slots[index].generation != handle >> 32)
        return NULL;
    return table->slots[index].object;
}

static inline void handle_drop(handles_t *table, uint64_t handle)
{
    handle_slot_t *slot = &table->slots[(uint32_t)handle];

    slot->object = NULL;
    slot->generation = slot->generation == UINT32_MAX ? 1 : slot->generation + 1;
    slot->next_free = table->first_free;
    table->first_free = (uint32_t)handle;
    table->live--;
}

#endif
