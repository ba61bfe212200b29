#include "runtime/transfer/express.h"

#include "runtime/stream/ask.h"
#include "runtime/transfer/head.h"

static bool is_small(const transfer_t *transfer)
{
    return transfer->total <= EXPRESS_BYTES && transfer->reply_room <= EXPRESS_BYTES &&
           !transfer->remote_layout && !transfer->source_layout && !transfer->result_layout &&
           !transfer->on_device;
}

static void add_record(peer_t *peer, const transfer_t *transfer, bool asks)
{
    size_t bytes = transfer->source ? transfer->total : 0;
    record_t record;

    head_write(&record, transfer, head_kind(transfer));
    record.header.bytes = (uint32_t)(transfer->expected ? 2 * bytes : bytes);
    record.header.flags |=
        (asks ? RECORD_HAS_TOKEN : 0) | (bytes != transfer->total ? RECORD_HAS_PART : 0);
    record.token = ASK_TOKEN;
    record.total = record.length = transfer->total;
    record.position = record.shape_bytes = 0;
    record.shape = "";
    char *at = record_write(outbox_reserve(peer, RECORD_MAX_FIELD_BYTES + 2 * bytes), &record);

    copy_small(at, transfer->source, bytes);
    if (transfer->expected)
        copy_small(at + bytes, transfer->expected, bytes);
    if (transfer->scale)
        apply_scale(record.header.type, at, transfer->scale, bytes / transfer->operation->element);
    outbox_commit(peer, at + record.header.bytes);
    peer->open->urgent = true;
}

bool express_transfer(const transfer_t *transfer, int rank, const yd_req_t *req,
                      yd_status_t *status)
{
    peer_t *peer = is_small(transfer) ? express_peer(rank) : NULL;
    answer_t answer = head_answer(transfer, req);
    bool asks = answer != ANSWER_NONE;

    if (!peer || head_is_within_reach(transfer, peer) || (peer->congested && transfer->polled) ||
        (asks && (req || transfer->flags & YD_DEFER || peer->ask || engine_in_method)))
        return false;
    add_record(peer, transfer, asks);
    /* A reply may come before its method has returned. */
    if (!asks || answer == ANSWER_REPLY)
        peer_note_needed(peer);
    if (!asks) {
        outbox_dispatch(peer, transfer->flags & YD_NOTIFY);
        *status = YD_OK;
        return true;
    }
    ask_t ask;

    ask_expect(&ask, transfer->result,
               answer == ANSWER_DATA ? transfer->total : transfer->reply_room);
    ask.is_reply = answer == ANSWER_REPLY;
    ask.reply_bytes = transfer->reply_bytes;
    *status = ask_run(peer, &ask, transfer->call);
    return true;
}
