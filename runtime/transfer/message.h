/* Transfers that travel as messages. */
#ifndef RUNTIME_MESSAGE_H
#define RUNTIME_MESSAGE_H

#include "runtime/transfer/transfer.h"

/* Each takes the engine's lock. */
yd_status_t message_start(const transfer_t *transfer, int rank, yd_req_t *req);
/* The notice of a transfer that has been made directly, or that moves nothing. */
yd_status_t message_notify(const transfer_t *transfer, yd_req_t *req);

/* With the lock. A short cut, like transfer_try_put, for a one-way method. */
static inline bool message_try_send(int rank, uint64_t method, const void *args, size_t bytes)
{
    peer_t *peer = (unsigned)rank < (unsigned)job.size ? peers.by_rank[rank] : NULL;

    if (!peer || !errand_lane_is_clear(peer) || peer->congested)
        return false;
    outbox_add(
        peer,
        &(record_t){.header = {.kind = RECORD_SEND, .bytes = (uint32_t)bytes}, .subject = method},
        args);
    peer_note_needed(peer);
    if (!peer->batching || peer->open->used >= peer->transport->batch_bytes)
        outbox_dispatch(peer, false);
    return true;
}

/* With the lock, and the lane clear. A notice that lies in its neighbour's ring has taken effect,
 * so no flush waits for it and it wakes no progress thread; unless it follows messages that may
 * hold it up. */
static inline void message_post_notice(peer_t *peer, yd_ptr_t ptr, size_t bytes, uint64_t tag)
{
    record_t record = {.header = {RECORD_NOTICE, RECORD_HAS_TAG | RECORD_HAS_EXTRA, 0, 0, 0},
                       .subject = ptr.bits,
                       .tag = tag,
                       .extra = bytes};

    outbox_commit(peer, record_write(outbox_reserve(peer, RECORD_MAX_FIELD_BYTES), &record));
    if (!outbox_send(peer) || peer->acked < peer->needed)
        peer_note_needed(peer);
}

#endif
