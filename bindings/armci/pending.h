/* Non-blocking transfers that are still in flight, and the calls that complete them. */
#ifndef ARMCI_PENDING_H
#define ARMCI_PENDING_H

#include "bindings/armci/base.h"

/* Takes over the request of a transfer to `proc`. */
void pending_add(const char *call, armci_hdl_t *handle, int proc, yd_req_t req);
/* Notes that a transfer with YD_DEFER has gone out of reach, so that a wait has to flush. */
void pending_note_deferred(void);

void pending_wait(const char *call, armci_hdl_t *handle);
void pending_fence_all(const char *call);

#endif
