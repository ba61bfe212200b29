/* What a transfer's records say of it, and what it expects back. */
#ifndef RUNTIME_HEAD_H
#define RUNTIME_HEAD_H

#include "runtime/segment/region.h"
#include "runtime/transfer/transfer.h"

static inline answer_t head_answer(const transfer_t *transfer, const yd_req_t *req)
{
    if (transfer->kind == YD_XFER_CALL)
        return ANSWER_REPLY;
    if (transfer->result)
        return ANSWER_DATA;
    return transfer->flags & YD_REMOTE && (req || !(transfer->flags & YD_DEFER)) ? ANSWER_STATUS
                                                                                 : ANSWER_NONE;
}

static inline record_kind_t head_kind(const transfer_t *transfer)
{
    static const uint8_t kinds[] = {
        [YD_XFER_PUT] = RECORD_PUT,       [YD_XFER_GET] = RECORD_GET,
        [YD_XFER_ACC] = RECORD_ACC,       [YD_XFER_GET_ACC] = RECORD_GET_ACC,
        [YD_XFER_ATOMIC] = RECORD_ATOMIC, [YD_XFER_CAS] = RECORD_CAS,
        [YD_XFER_SEND] = RECORD_SEND,     [YD_XFER_CALL] = RECORD_CALL};

    return kinds[transfer->kind];
}

/* Only a detour or a check sends such a transfer by message. */
static inline bool head_is_within_reach(const transfer_t *transfer, const peer_t *peer)
{
    return peer->index >= 0 && !transfer->method &&
           (!segment_has_regions(ptr_segment(transfer->remote)) ||
            (peer->rank == job.rank && !ptr_is_on_device(transfer->remote)));
}

/* Fills in the header, but for its size, and `subject`, `tag` and `extra`. */
static inline void head_write(record_t *head, const transfer_t *transfer, record_kind_t kind)
{
    const operation_t *operation = transfer->operation;
    record_header_t header = {.kind = (uint8_t)kind};

    head->subject = transfer->method ? transfer->method : transfer->remote.bits;
    head->tag = transfer->tag;
    head->extra = 0;
    if (transfer->flags & YD_NOTIFY)
        header.flags |= RECORD_HAS_TAG;
    if (transfer->flags & YD_AS_ATOMICS)
        header.flags |= RECORD_AS_ATOMICS;
    if (transfer->result && (kind == RECORD_ATOMIC || kind == RECORD_CAS))
        header.flags |= RECORD_FETCH;
    if (kind == RECORD_CALL && transfer->flags & YD_REMOTE)
        header.flags |= RECORD_REPLY_LAST;
    if (kind == RECORD_CALL || kind == RECORD_NOTICE) {
        header.flags |= RECORD_HAS_EXTRA;
        head->extra = kind == RECORD_CALL ? transfer->reply_room : transfer->total;
    } else if (operation && operation->fn) {
        header.flags |= RECORD_HAS_EXTRA;
        head->extra = operation->identity;
    } else if (operation) {
        header.type = (uint8_t)operation->type;
        header.op = (uint8_t)operation->op;
    }
    head->header = header;
}

#endif
