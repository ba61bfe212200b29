/* Read-modify-write, and flags. */
#include "bindings/armci/pending.h"
#include "bindings/armci/transfer.h"

static const yd_attr_t returning = {.flags = YD_RETURN_ERRORS};

ALWAYS_INLINE place_t word_place(const char *call, int proc, void *address, size_t bytes)
{
    place_t place = region_place(call, proc, address, bytes);

    if (!LIKELY((uintptr_t)address % bytes == 0))
        fail(call, "address %p is not a multiple of %zu. Align the word to its size.", address,
             bytes);
    transfer_order(call, proc, place);
    return place;
}

ALWAYS_INLINE int update(const char *call, int proc, void *remote, const void *operand, void *old,
                         yd_type_t type, yd_op_t op)
{
    place_t place = word_place(call, proc, remote, type == YD_INT64 ? 8 : 4);

    require_ok(call, yd_atomic(place.ptr, operand, old, type, op, &returning, NULL));
    return 0;
}

int ARMCI_Rmw(int op, void *local, void *remote, int value, int proc)
{
    require_pointer(__func__, "the local address", local);
    switch (op) {
    case ARMCI_FETCH_AND_ADD:
        return update(__func__, proc, remote, &value, local, YD_INT32, YD_SUM);
    case ARMCI_FETCH_AND_ADD_LONG:
        return update(__func__, proc, remote, &(long){value}, local, YD_INT64, YD_SUM);
    case ARMCI_SWAP:
        return update(__func__, proc, remote, &(int){*(int *)local}, local, YD_INT32, YD_REPLACE);
    case ARMCI_SWAP_LONG:
        return update(__func__, proc, remote, &(long){*(long *)local}, local, YD_INT64, YD_REPLACE);
    default:
        fail(__func__,
             "%d is not an operation. Give ARMCI_FETCH_AND_ADD or ARMCI_SWAP, with or without "
             "_LONG, and compile with Yonder's or ARMCI-MPI's armci.h.",
             op);
    }
}

/* Not a put, which may store a word twice: its reader may clear the flag between the two. */
int transfer_flag(const char *call, int *flag, int value, int proc)
{
    place_t place = word_place(call, proc, flag, sizeof *flag);

    if (place.near) {
        atomic_store_explicit((atomic_int *)(void *)place.near, value, memory_order_release);
        return 0;
    }
    pending_unfenced = true;
    require_ok(call, yd_atomic(place.ptr, &value, NULL, YD_INT32, YD_REPLACE, &returning, NULL));
    /* The caller is about to spin on its own flag, and the batch would wait for its deadline. */
    require_ok(call, yd_poll(0));
    return 0;
}

PROFILED(ARMCI_Rmw, PARMCI_Rmw);
