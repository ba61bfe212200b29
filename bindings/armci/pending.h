/* Non-blocking transfers that are still in flight, and the calls that complete them. */
#ifndef ARMCI_PENDING_H
#define ARMCI_PENDING_H

#include "bindings/armci/base.h"

/* Takes over the request of a transfer to `proc`. */
void pending_add(const char *call, armci_hdl_t *handle, int proc, yd_req_t req);

/* Whether this thread has sent anything out of reach since its last fence. */
extern HIDDEN THREAD_LOCAL bool pending_unfenced;
/* Whether a transfer with YD_DEFER has ever gone out of reach, so that a wait has to flush. */
extern HIDDEN atomic_bool pending_deferred;

ALWAYS_INLINE void pending_note_deferred(void)
{
    pending_unfenced = true;
    atomic_store_explicit(&pending_deferred, true, memory_order_relaxed);
}

void pending_wait(const char *call, armci_hdl_t *handle);
void pending_fence_all(const char *call);

#endif
