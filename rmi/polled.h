/* The queue of polled methods, which only the program's own threads run. With the engine's lock. */
#ifndef RMI_POLLED_H
#define RMI_POLLED_H

#include "rmi/invoke.h"

void polled_start(void);
void polled_stop(void);

/* Copies the arguments. YD_ERR_NOMEM past YD_MAX_QUEUED_BYTES. */
yd_status_t polled_add(const invocation_t *invocation, const void *args);

#endif
