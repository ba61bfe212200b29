#include "runtime/base/handle.h"

#include "runtime/base/error.h"

#include <stdlib.h>

void handles_grow(handles_t *table)
{
    if (table->room > UINT32_MAX / 2)
        error_fatal("%u handles are in use, which is the limit. Wait for the requests that you "
                    "start.",
                    table->room);
    uint32_t room = table->room ? 2 * table->room : 16;

    table->slots = must_realloc(table->slots, room * sizeof *table->slots);
    for (uint32_t i = table->room; i < room; i++)
        table->slots[i] = (handle_slot_t){.generation = 1, .next_free = i + 1};
    table->room = room;
}

void handles_clear(handles_t *table, void (*release)(void *object))
{
    for (uint32_t i = 0; release && i < table->room; i++)
        if (table->slots[i].object)
            release(table->slots[i].object);
    free(table->slots);
    *table = (handles_t){0};
}
