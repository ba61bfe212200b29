/* What contiguous, strided and vector transfers share. */
#ifndef ARMCI_TRANSFER_H
#define ARMCI_TRANSFER_H

#include "bindings/armci/region.h"

/* An ARMCI call, apart from the addresses. */
typedef struct {
    const char *call;
    bool blocks;
    armci_hdl_t *handle; /* if it doesn't block; may be NULL */
    yd_xfer_kind_t kind; /* put, get or accumulate */
    int proc;
    int type; /* accumulates only */
    const void *scale;
} transfer_t;

/* The call that this function is. The arguments are the fields from `handle` or `kind` on. */
#define NONBLOCKING(...) (&(const transfer_t){__func__, false, __VA_ARGS__})
#define BLOCKING(...) (&(const transfer_t){__func__, true, NULL, __VA_ARGS__})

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

/* These two start a checked transfer. Without layouts, it has `bytes`. */
void transfer_general(const transfer_t *transfer, place_t remote, const yd_layout_t *remote_layout,
                      void *local, const yd_layout_t *local_layout, size_t bytes);
void transfer_strided(const transfer_t *transfer, place_t remote, void *local,
                      const yd_strided_t *shape);

/* Checks a transfer and starts it. Returns 0. */
int transfer_contiguous(const transfer_t *transfer, void *src, void *dst, int bytes);

#endif
