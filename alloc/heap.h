/* One of this rank's heaps: a segment, the offsets that nobody has taken, and its allocations. */
#ifndef ALLOC_HEAP_H
#define ALLOC_HEAP_H

#include "alloc/wish.h"
#include "runtime/segment/ranges.h"

#include <pthread.h>

/* With YONDER_CHECK a gap follows each allocation, so that an overrun doesn't land in the next. */
enum { CHECK_GAP = 64 };

/* `open` is released once the fields above `lock` are set. The lock guards those below it. */
typedef struct {
    atomic_bool open;
    unsigned segment;
    char *base; /* NULL in a segment of regions, where the heap only deals out offsets */
    size_t reserved;
    size_t granule; /* memory is backed and returned in these units */

    pthread_mutex_t lock;
    ranges_t untaken;
    void *blocks;       /* a search tree of block_t */
    uint64_t serial;    /* of the latest block */
    uint16_t *granules; /* see granule.c */
    size_t spare;       /* granules that are backed and unused... */
    range_t spare_zone; /* ...and the numbers between which they all lie */
} heap_t;

/* In the heaps of the other spaces, no two allocations share a page, and nothing freed is kept. */
static inline bool heap_is_plain(const heap_t *heap) { return heap->segment < SEGMENT_PLACED_HEAP; }

/* The heap that a wish is for, made if this is its first use. YD_ERR_UNSUPPORTED without its space.
 */
yd_status_t heap_open(const wish_t *wish, heap_t **out);
/* NULL if the segment has no heap yet. */
heap_t *heap_of(unsigned segment);
void heap_close_all(void);

/* As ranges_take and ranges_add, on the heap's untaken offsets. */
uint64_t heap_take_range(heap_t *heap, uint64_t floor, size_t bytes, size_t alignment);
void heap_give_range(heap_t *heap, uint64_t offset, size_t bytes);
/* The error for when no range is left. */
yd_status_t heap_exhausted(const heap_t *heap, size_t bytes);

/* Whether an allocation gets a range of the heap to itself, and not a piece of an arena. */
bool heap_wants_range(const heap_t *heap, size_t bytes, size_t alignment);
/* The size of that range. */
size_t heap_range_bytes(const heap_t *heap, size_t bytes, bool checked);

#endif
