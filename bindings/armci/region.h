/* Translates the address that a rank has for its own memory into a global pointer. */
#ifndef ARMCI_REGION_H
#define ARMCI_REGION_H

#include "bindings/armci/base.h"

/* One rank's part of an allocation. */
typedef struct {
    uint64_t start; /* the owner's address */
    uint64_t bytes;
    yd_ptr_t ptr;
    char *near;          /* where this rank can load and store it, or NULL */
    uint32_t allocation; /* a number that the parts share */
    uint32_t parts;      /* how many the allocation has, empty ones apart; 0 for a segment */
} region_t;

/* The region that this thread used last. It is good while `version` is region_version. */
typedef struct {
    uint64_t version;
    int proc;
    region_t region;
} recent_region_t;

extern HIDDEN _Atomic uint64_t region_version;
extern HIDDEN THREAD_LOCAL recent_region_t recent_region;

void region_start(const char *call);
/* Also frees this rank's own regions. */
void region_stop(const char *call);
/* What it overlaps is forgotten: segments that their owner has freed. */
void region_add(const char *call, int proc, const region_t *region);
/* Does nothing if another allocation has taken its place. A segment's `allocation` is 0. */
void region_remove(int proc, uint64_t start, uint32_t allocation);

/* The region of `proc` that holds `address`, or NULL. Valid until this thread's next look-up. */
const region_t *region_search(int proc, uint64_t address);
/* The same, but it ends the job unless one region holds all the bytes. */
const region_t *region_demand(const char *call, int proc, uint64_t address, size_t bytes);

ALWAYS_INLINE bool region_holds(const region_t *region, uint64_t address, size_t bytes)
{
    uint64_t offset = address - region->start;
    return offset < region->bytes && bytes <= region->bytes - offset;
}

ALWAYS_INLINE bool region_is_recent(int proc, uint64_t address, size_t bytes)
{
    return recent_region.version == atomic_load_explicit(&region_version, memory_order_relaxed) &&
           recent_region.proc == proc && region_holds(&recent_region.region, address, bytes);
}

/* A remote address in both forms. */
typedef struct {
    yd_ptr_t ptr;
    char *near;
} place_t;

/* Where `address` is, given that the transfer touches `bytes` from `lowest` on. */
ALWAYS_INLINE place_t region_place_span(const char *call, int proc, const void *address,
                                        uint64_t lowest, size_t bytes)
{
    const region_t *region = LIKELY(region_is_recent(proc, lowest, bytes))
                                 ? &recent_region.region
                                 : region_demand(call, proc, lowest, bytes);
    ptrdiff_t offset = (ptrdiff_t)((uintptr_t)address - region->start);

    return (place_t){yd_ptr_add(region->ptr, offset), region->near ? region->near + offset : NULL};
}

ALWAYS_INLINE place_t region_place(const char *call, int proc, const void *address, size_t bytes)
{
    return region_place_span(call, proc, address, (uintptr_t)address, bytes);
}

/* The address for loads and stores if it is known at once, and otherwise NULL. It calls nothing,
 * so that a fast path needs no stack frame. */
ALWAYS_INLINE char *region_recent_near(int proc, const void *address, size_t bytes)
{
    const region_t *region = &recent_region.region;

    if (LIKELY(region_is_recent(proc, (uintptr_t)address, bytes) && region->near))
        return region->near + ((uintptr_t)address - region->start);
    return NULL;
}

#endif
