#include "alloc/granule.h"

#include "runtime/segment/backing.h"
#include "runtime/segment/headroom.h"

#include <string.h>

/* A granule's entry is this bit plus the number of allocations that touch it. Those are at least 16
 * bytes apart in granules of 64 KiB, and a larger granule has a single one. */
enum { BACKED = 0x8000 };

/* Backing and returning a MiB costs over half a millisecond. */
#define SPARE_BYTES (16 * MIB)

static range_t granules_of(const heap_t *heap, uint64_t offset, size_t bytes)
{
    int shift = __builtin_ctzl(heap->granule);
    return (range_t){offset >> shift, ((offset + bytes - 1) >> shift) + 1};
}

static void drop_spares(heap_t *heap)
{
    for (size_t at = heap->spare_zone.start; at < heap->spare_zone.end; at++) {
        size_t first = at;
        while (at < heap->spare_zone.end && heap->granules[at] == BACKED)
            heap->granules[at++] = 0;
        if (at > first)
            backing_drop(heap->segment, first * heap->granule, (at - first) * heap->granule);
    }
    heap->spare = 0;
}

void granules_release(heap_t *heap, uint64_t offset, size_t bytes)
{
    range_t span = granules_of(heap, offset, bytes);

    pthread_mutex_lock(&heap->lock);
    if (heap->spare == 0)
        heap->spare_zone = span;
    heap->spare_zone.start = min_size(heap->spare_zone.start, span.start);
    heap->spare_zone.end = max_size(heap->spare_zone.end, span.end);
    for (size_t at = span.start; at < span.end; at++)
        heap->spare += --heap->granules[at] == BACKED;
    /* All of them go, or spares that nothing reuses would crowd out those that are in demand. */
    if (heap->spare * heap->granule > (heap_is_plain(heap) ? SPARE_BYTES : 0))
        drop_spares(heap);
    pthread_mutex_unlock(&heap->lock);
}

/* Returns how many granules lack memory. Those will be zeros without being written. */
static size_t count_in(heap_t *heap, uint64_t offset, size_t bytes, bool zero)
{
    range_t span = granules_of(heap, offset, bytes);
    size_t missing = 0;

    for (size_t at = span.start; at < span.end; at++) {
        heap->spare -= heap->granules[at] == BACKED;
        if (!(heap->granules[at]++ & BACKED)) {
            missing++;
        } else if (zero) {
            uint64_t from = max_size(offset, at * heap->granule);
            memset(heap->base + from, 0, min_size(offset + bytes, (at + 1) * heap->granule) - from);
        }
    }
    return missing;
}

/* The lock is dropped for each system call, so that a large allocation doesn't stall a method that
 * makes a small one. Two threads may then fill a granule that they share, which is harmless. */
static yd_status_t fill_missing(heap_t *heap, range_t span, size_t missing)
{
    size_t step = HEADROOM_STEP / heap->granule;

    for (size_t at = span.start; at < span.end;) {
        size_t count = 0;
        while (count < step && at + count < span.end && !(heap->granules[at + count] & BACKED))
            count++;
        if (count == 0) {
            at++;
            continue;
        }
        missing -= count;
        pthread_mutex_unlock(&heap->lock);
        yd_status_t status = backing_fill(heap->segment, at * heap->granule, count * heap->granule,
                                          missing * heap->granule);
        pthread_mutex_lock(&heap->lock);
        if (status != YD_OK)
            return status;
        while (count--)
            heap->granules[at++] |= BACKED;
    }
    return YD_OK;
}

yd_status_t granules_hold(heap_t *heap, uint64_t offset, size_t bytes, bool zero)
{
    pthread_mutex_lock(&heap->lock);
    size_t missing = count_in(heap, offset, bytes, zero);
    yd_status_t status =
        missing ? fill_missing(heap, granules_of(heap, offset, bytes), missing) : YD_OK;
    pthread_mutex_unlock(&heap->lock);

    if (status == YD_OK)
        backing_extend(heap->segment, offset + bytes);
    else
        granules_release(heap, offset, bytes);
    return status;
}
