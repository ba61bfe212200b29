/* Global procedure calls: a function runs at another rank, even while that rank computes. */
#ifndef YONDER_ARMCI_GPC_H
#define YONDER_ARMCI_GPC_H

#include "armci.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { GPC_INIT = 1, GPC_PROBE, GPC_WAIT, GPC_DONE, GPC_PENDING };

/**
 * A procedure runs at rank `to` for rank `from`, on any thread, and a rank runs one at a time. It
 * gets the caller's header and data, and fills in a reply of up to `rhlen` and `rdlen` bytes, whose
 * sizes it may lower in `*rhsize` and `*rdsize`. All four buffers are aligned to 16 bytes.
 *
 * It is first called with GPC_INIT as `stage`, and returns GPC_DONE; or GPC_PENDING, to be called
 * again with GPC_PROBE and the same buffers whenever its caller waits or tests. Of ARMCI it may
 * call ARMCI_Gpc_translate and the three lock calls below.
 */
typedef int armci_gpc_fn(int to, int from, void *hdr, int hlen, void *data, int dlen, void *rhdr,
                         int rhlen, int *rhsize, void *rdata, int rdlen, int *rdsize, int stage);

typedef struct {
    void *call;
} gpc_hdl_t;

/** Collective over the world group. Up to 256 procedures can be registered at a time. */
int ARMCI_Gpc_register(armci_gpc_fn *procedure);
void ARMCI_Gpc_release(int procedure);

/**
 * Runs a procedure at `proc`, after this thread's earlier transfers to it. `hdr` and `data` can be
 * reused at once. The reply has arrived on return or, with a handle, after ARMCI_Gpc_wait.
 */
int ARMCI_Gpc_exec(int procedure, int proc, void *hdr, int hlen, void *data, int dlen, void *rhdr,
                   int rhlen, void *rdata, int rdlen, gpc_hdl_t *handle);
void ARMCI_Gpc_init_handle(gpc_hdl_t *handle);
void ARMCI_Gpc_wait(gpc_hdl_t *handle);
/** @return 0 if the call is complete, and otherwise 1. */
int ARMCI_Gpc_test(gpc_hdl_t *handle);

/** The address, inside a procedure, of what `from` calls `address` on `proc`, which is `to`. */
void *ARMCI_Gpc_translate(void *address, int proc, int from);

/**
 * One lock on each rank, which its procedures and its own threads share; `proc` is that rank. Make
 * no other ARMCI call while holding it. ARMCI_Gpc_trylock returns 1 if it took the lock, or else 0.
 */
void ARMCI_Gpc_lock(int proc);
int ARMCI_Gpc_trylock(int proc);
void ARMCI_Gpc_unlock(int proc);

#ifdef __cplusplus
}
#endif

#endif
