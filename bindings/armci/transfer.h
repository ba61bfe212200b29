/* What contiguous, strided and vector transfers share. */
#ifndef ARMCI_TRANSFER_H
#define ARMCI_TRANSFER_H

#include "bindings/armci/region.h"

/* An ARMCI call, apart from the addresses. */
typedef struct {
    const char *call;
    yd_xfer_kind_t kind; /* put, get or accumulate */
    int proc;
    bool blocks;
    armci_hdl_t *handle; /* if it doesn't block; may be NULL */
    int type;            /* accumulates only */
    const void *scale;
} transfer_t;

ALWAYS_INLINE transfer_t blocking(const char *call, yd_xfer_kind_t kind, int proc)
{
    return (transfer_t){.call = call, .kind = kind, .proc = proc, .blocks = true};
}

ALWAYS_INLINE transfer_t nonblocking(const char *call, yd_xfer_kind_t kind, int proc,
                                     armci_hdl_t *handle)
{
    return (transfer_t){.call = call, .kind = kind, .proc = proc, .handle = handle};
}

ALWAYS_INLINE transfer_t scaled(transfer_t transfer, int type, const void *scale)
{
    transfer.type = type;
    transfer.scale = scale;
    return transfer;
}

/* Makes this thread's next transfer to `place` follow its earlier ones to that rank. Those within
 * reach were complete when they returned, so only the processor could reorder them. */
ALWAYS_INLINE void transfer_order(const char *call, int proc, place_t place)
{
    if (place.near)
        atomic_thread_fence(memory_order_acq_rel);
    else
        require_ok(call, yd_fence(proc));
}

/* Where a word is that is to be updated atomically. */
ALWAYS_INLINE place_t transfer_word(const char *call, int proc, void *address, size_t bytes)
{
    place_t place = region_place(call, proc, address, bytes);

    if (!LIKELY((uintptr_t)address % bytes == 0))
        fail(call, "address %p is not a multiple of %zu. Align the word to its size.", address,
             bytes);
    return place;
}

/* Checks what doesn't depend on the addresses, and returns the size of a block. */
size_t transfer_check(const transfer_t *transfer, int block_bytes);

/* Starts a checked transfer: of `bytes` if the layouts are NULL. */
void transfer_start(const transfer_t *transfer, place_t remote, const yd_layout_t *remote_layout,
                    void *local, const yd_layout_t *local_layout, size_t bytes);

int transfer_contiguous(const transfer_t *transfer, void *src, void *dst, int bytes);

#endif
