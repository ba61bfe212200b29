/* A jemalloc arena that carves small allocations out of a heap. It deals in offsets alone: its
 * records lie outside the heap, where no stray put can hit them. */
#ifndef ALLOC_ARENA_H
#define ALLOC_ARENA_H

#include "alloc/heap.h"

typedef struct arena arena_t;

/* The arena draws on `supply`, which the heap's lock guards and which must outlast it. */
yd_status_t arena_create(heap_t *heap, ranges_t *supply, arena_t **out);
/* Forgets its allocations too. Nothing returns to the supply. */
void arena_destroy(arena_t *arena);

/* Any thread, without the heap's lock. NO_OFFSET if the supply has run out. */
uint64_t arena_carve(arena_t *arena, size_t bytes, size_t alignment);
void arena_return(arena_t *arena, uint64_t offset);

#endif
