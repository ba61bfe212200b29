#ifndef BINDINGS_GASNET_POLL_H
#define BINDINGS_GASNET_POLL_H

#include "bindings/gasnet/base/context.h"

/* Says that this host has more ranks than processors, so that nobody should spin. */
void poll_politely(void);

/* Runs the handlers of what has arrived. */
void poll_once(const char *call);

/* The same, for a caller that will keep trying until `*rounds` is reset. */
void poll_idle(const char *call, unsigned *rounds);

/* For a call that found nothing to do, and that the client is likely to repeat at once.
 * GASNET_WAIT_BLOCK asks it to let the client's other threads run. */
void yield_if_asked(void);

#endif
