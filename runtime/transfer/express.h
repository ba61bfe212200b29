/* Short cuts for small contiguous transfers, which go straight into the batch. Each does nothing,
 * and says false, if the transfer needs an errand. With the engine's lock. */
#ifndef RUNTIME_EXPRESS_H
#define RUNTIME_EXPRESS_H

#include "runtime/base/pointer.h"
#include "runtime/transfer/transfer.h"

#include <yonder/inline.h>

/* The most data that a short cut takes. */
enum { EXPRESS_BYTES = 2048 };

/* Any kind. One that needs an answer must be blocking. */
bool express_transfer(const transfer_t *transfer, int rank, const yd_req_t *req,
                      yd_status_t *status);

/* The rest are for the commonest calls, whose arguments needn't have been checked but for the data.
 */

static inline peer_t *express_peer(int rank)
{
    peer_t *peer = (unsigned)rank < (unsigned)job.size ? peers.by_rank[rank] : NULL;
    return peer && errand_lane_is_clear(peer) ? peer : NULL;
}

static inline bool express_put(yd_ptr_t dst, const void *src, size_t bytes)
{
    peer_t *peer = express_peer(ptr_rank(dst));

    if (!peer || peer->index >= 0 || ptr_segment(dst) < SEGMENT_HEAP)
        return false;
    outbox_add_put(peer, dst.bits, src, bytes);
    outbox_end_operation(peer);
    return true;
}

static inline bool express_send(int rank, uint64_t method, const void *args, size_t bytes)
{
    peer_t *peer = express_peer(rank);

    if (!peer || peer->congested)
        return false;
    outbox_add(
        peer,
        &(record_t){.header = {.kind = RECORD_SEND, .bytes = (uint32_t)bytes}, .subject = method},
        args);
    outbox_end_operation(peer);
    return true;
}

/* To a neighbour whose lane is clear. A notice that lies in its ring has taken effect, so no flush
 * waits for it and it wakes no progress thread; unless it follows messages that may hold it up. */
static inline void express_notice(peer_t *peer, yd_ptr_t ptr, size_t bytes, uint64_t tag)
{
    const record_t record = {
        .header = NOTICE_HEADER, .subject = ptr.bits, .tag = tag, .extra = bytes};
    bool follows = peer->acked < peer->needed || peer->unanswered;

    if (LIKELY(!follows && outbox_post_quietly(peer, &record)))
        return;
    outbox_commit(peer, record_write(outbox_reserve(peer, RECORD_MAX_FIELD_BYTES), &record));
    if (!outbox_send(peer) || follows)
        peer_note_needed(peer);
}

static inline bool express_put_notify(yd_ptr_t dst, const void *src, size_t bytes, uint64_t tag)
{
    char *address;
    peer_t *peer = yd_inline_reach(dst, bytes, &address) ? express_peer(ptr_rank(dst)) : NULL;

    if (!peer || atomic_load_explicit(&node.parts[peer->index].notices_full, memory_order_relaxed))
        return false;
    yd_inline_copy(address, src, bytes);
    express_notice(peer, dst, bytes, tag);
    return true;
}

#endif
