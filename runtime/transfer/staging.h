/* Transfers with a device's memory on either side, at their origin. Call these with no lock held.
 */
#ifndef RUNTIME_STAGING_H
#define RUNTIME_STAGING_H

#include "runtime/transfer/transfer.h"

/* Sets `on_device` for the local buffers. Without YD_DEVICE_BUFFER, one on a device is an error. An
 * atomic's operand is brought into `operand`. */
yd_status_t staging_find_buffers(transfer_t *transfer, char operand[ELEMENT_MAX_BYTES]);

/* For a pointer into device memory: the address, if the driver can make the whole transfer from
 * here, and otherwise NULL. */
char *staging_reach(transfer_t *transfer);

/* Makes a transfer with any `on_device` bit directly. */
yd_status_t staging_move(const transfer_t *transfer, apply_target_t target, char *address);

#endif
