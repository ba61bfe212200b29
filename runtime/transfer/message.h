/* Transfers that travel as messages. */
#ifndef RUNTIME_MESSAGE_H
#define RUNTIME_MESSAGE_H

#include "runtime/transfer/transfer.h"

/* Each takes the engine's lock. */
yd_status_t message_start(const transfer_t *transfer, int rank, yd_req_t *req);
/* The notice of a transfer that has been made directly, or that moves nothing. */
yd_status_t message_notify(const transfer_t *transfer, yd_req_t *req);

#endif
