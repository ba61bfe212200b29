/* YONDER_CHECK: a source must not change before its transfer is complete. With the engine's lock.
 */
#ifndef RUNTIME_AUDIT_H
#define RUNTIME_AUDIT_H

#include "runtime/engine/request.h"
#include "runtime/transfer/transfer.h"

/* The source is read again by the flush that completes the transfer, or when the program sees
 * `request` complete if that is sooner. `request` may be NULL. */
void audit_source(const transfer_t *transfer, int rank, request_t *request);
/* The same for a transfer that is complete already, so that a job of one rank is checked too. It
 * takes the lock itself, and may hand out a request. */
COLD void audit_direct(const transfer_t *transfer, int rank, yd_req_t *req);
/* Before request_stop. */
void audit_stop(void);

#endif
