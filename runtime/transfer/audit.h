/* YONDER_CHECK: a source must not change before its transfer is complete. With the engine's lock.
 */
#ifndef RUNTIME_AUDIT_H
#define RUNTIME_AUDIT_H

#include "runtime/engine/request.h"
#include "runtime/transfer/transfer.h"

/* The source is read again when the program sees `request` complete or, if that is NULL, by the
 * flush that completes the transfer. */
void audit_source(const transfer_t *transfer, int rank, request_t *request);
void audit_stop(void);

#endif
