/* Serving what arrives, in each peer's order. A frame is served where it lies, unless a record has
 * to wait: then the rest of that peer's stream waits behind it, in parcels that the window bounds.
 */
#ifndef RUNTIME_INBOX_H
#define RUNTIME_INBOX_H

#include "runtime/stream/peer.h"

typedef enum { SERVED, SERVE_LATER, SERVE_MALFORMED } served_t;

typedef struct {
    served_t (*serve)(peer_t *peer, const record_t *record);
    /* Optional: where a payload can land, so that `serve` finds it in place. NULL if nowhere. */
    void *(*place)(peer_t *peer, const record_t *record);
} handler_t;

extern const transport_client_t inbox_client;

void inbox_start(void);
void inbox_stop(void);
void inbox_set_handler(record_kind_t kind, handler_t handler);

/* Whether nothing that came earlier is still waiting. */
static inline bool inbox_is_clear(const peer_t *peer)
{
    return !peer->serving && list_is_empty(&peer->parcels) && !peer->garbled;
}

/* Accounts for a frame, with `bytes` of records, that the caller has served itself. */
void inbox_pass_frame(peer_t *peer, uint64_t header, size_t bytes);

/* Whether the handler that asks may drop the engine's lock. If not, it can say SERVE_LATER. */
static inline bool inbox_may_unlock(const peer_t *peer) { return peer->serving; }

/* After a method has run: a stream may have been waiting for that. */
void inbox_resume(void);

#endif
