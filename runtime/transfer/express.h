/* Short cuts for small contiguous transfers, which go straight into the batch. Each does nothing,
 * and says false, if the transfer needs an errand. With the engine's lock. */
#ifndef RUNTIME_EXPRESS_H
#define RUNTIME_EXPRESS_H

#include "runtime/base/pointer.h"
#include "runtime/stream/ask.h"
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

/* Of memory on another node. */
static inline peer_t *express_far_peer(yd_ptr_t ptr)
{
    peer_t *peer = express_peer(ptr_rank(ptr));
    return peer && peer->index < 0 && ptr_segment(ptr) >= SEGMENT_HEAP ? peer : NULL;
}

static inline bool express_put(yd_ptr_t dst, const void *src, size_t bytes)
{
    peer_t *peer = express_far_peer(dst);

    if (!peer)
        return false;
    if (!outbox_join_put(peer, dst.bits, src, bytes)) {
        outbox_add_put(peer, dst.bits, src, bytes);
        outbox_end_operation(peer);
    }
    return true;
}

/* Sends `record`, which has ASK_TOKEN, and waits for its `bytes` of result. */
ALWAYS_INLINE bool express_fetch(const char *call, const record_t *record, const void *data,
                                 void *result, size_t bytes, yd_status_t *status)
{
    peer_t *peer = express_far_peer((yd_ptr_t){record->subject});
    ask_t ask;

    if (!peer || peer->ask || engine_in_method)
        return false;
    outbox_add(peer, record, data);
    ask_expect(&ask, result, bytes);
    *status = ask_run(peer, &ask, call);
    return true;
}

static inline bool express_get(void *dst, yd_ptr_t src, size_t bytes, yd_status_t *status)
{
    const record_t record = {.header = {RECORD_GET, RECORD_HAS_TOKEN | RECORD_HAS_PART},
                             .subject = src.bits,
                             .token = ASK_TOKEN,
                             .total = bytes,
                             .length = bytes};

    return express_fetch("yd_get", &record, NULL, dst, bytes, status);
}

/* With `old` it blocks. */
static inline bool express_atomic(yd_ptr_t dst, const operation_t *operation, const void *operand,
                                  void *old, yd_status_t *status)
{
    record_t record = {.header = {RECORD_ATOMIC, 0, (uint8_t)operation->type,
                                  (uint8_t)operation->op, (uint32_t)operation->element},
                       .subject = dst.bits,
                       .token = ASK_TOKEN};

    if (old) {
        record.header.flags = RECORD_HAS_TOKEN | RECORD_FETCH;
        return express_fetch("yd_atomic", &record, operand, old, operation->element, status);
    }
    peer_t *peer = express_far_peer(dst);

    if (!peer)
        return false;
    outbox_add(peer, &record, operand);
    outbox_end_operation(peer);
    *status = YD_OK;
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
