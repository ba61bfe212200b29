/* A small record whose sender blocks until the small answer has come. It needs none of an errand's
 * state: a peer has at most one, and its token is fixed. */
#ifndef RUNTIME_ASK_H
#define RUNTIME_ASK_H

#include "runtime/engine/request.h"
#include "runtime/stream/outbox.h"

/* No handle has this value. */
enum { ASK_TOKEN = 1 };

typedef struct ask {
    void *result;
    size_t room;
    bool is_reply; /* so it may be shorter than the room */
    size_t *reply_bytes;
    request_t request;
} ask_t;

static inline void ask_expect(ask_t *ask, void *result, size_t bytes)
{
    ask->result = result;
    ask->room = bytes;
    ask->is_reply = false;
    ask->reply_bytes = NULL;
}

/* The record, with ASK_TOKEN, is the last in the batch. Sends that, and waits. */
yd_status_t ask_run(peer_t *peer, ask_t *ask, const char *call);

/* False if the answer is malformed. */
bool ask_take_answer(peer_t *peer, const record_t *record);
/* Fails the ask of a dead peer, if it has one. */
void ask_fail(peer_t *peer);

#endif
