/* Ranks that die or leave. A death is learnt from the launcher, from a broken connection, from a
 * neighbour's process being gone, from silence, or from another rank; all that needed the rank then
 * fails. */
#ifndef RUNTIME_DEATH_H
#define RUNTIME_DEATH_H

#include "runtime/stream/peer.h"

void death_start(void);
void death_stop(void);

/* The launcher's news. Any thread, at any time, without the engine's lock: a thread that holds that
 * may be waiting for the launcher's thread to look up an address. */
void death_announce(int rank);

/* `listener` is told of each death, once what the rank had sent has been served. */
void death_add_listener(void (*listener)(peer_t *peer));

/* The end of yd_finalize, after its barrier, which may have failed for a death. */
void death_part(bool barrier_passed, const char *call);
/* Tells every rank that this one counts as dead. */
void death_resign(const char *call);

#endif
