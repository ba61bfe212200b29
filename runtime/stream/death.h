/* Ranks that die. A death is learnt from the launcher, from a broken connection, from a
 * neighbour's process being gone, from silence, or from another rank; all that needed the rank then
 * fails. */
#ifndef RUNTIME_DEATH_H
#define RUNTIME_DEATH_H

#include "runtime/stream/peer.h"

/* The type of a RECORD_DEATH. */
enum { DEATH_RUMOUR, DEATH_RESIGNED };

void death_start(void);
void death_stop(void);

/* The launcher's news. Any thread, at any time, without the engine's lock: a thread that holds that
 * may be waiting for the launcher's thread to look up an address. */
void death_announce(int rank);

/* `listener` is told of each death, once what the rank had sent has been served. */
void death_add_listener(void (*listener)(peer_t *peer));

/* Sends a record with no data at once, and asks for its acknowledgement, unless the peer is gone.
 */
void death_tell(peer_t *peer, record_kind_t kind, uint8_t type, uint64_t subject);

#endif
