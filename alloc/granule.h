/* Which parts of a heap have memory behind them. Call these without the heap's lock. */
#ifndef ALLOC_GRANULE_H
#define ALLOC_GRANULE_H

#include "alloc/heap.h"

/* Backs an allocation of at least one byte, and zeroes it if asked. */
yd_status_t granules_hold(heap_t *heap, uint64_t offset, size_t bytes, bool zero);
/* Undoes that. Memory that nothing holds goes back to the system, beyond a spare. */
void granules_release(heap_t *heap, uint64_t offset, size_t bytes);

#endif
