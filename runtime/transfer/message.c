#include "runtime/transfer/message.h"

#include "runtime/base/pointer.h"
#include "runtime/engine/request.h"
#include "runtime/settings/settings.h"
#include "runtime/stream/flush.h"
#include "runtime/transfer/audit.h"
#include "runtime/transfer/express.h"
#include "runtime/transfer/head.h"

/* From this size a get is answered from the target's memory, with no copy there. */
#define STREAM_BYTES (64 * KIB)
#define HUGE_BYTES (64 * MIB)

static bool is_unordered(const transfer_t *transfer)
{
    return transfer->flags & YD_UNORDERED || ptr_is_unordered(transfer->remote) ||
           (transfer_unordered_depth && !engine_in_method);
}

static record_kind_t record_kind(const transfer_t *transfer)
{
    /* A stream's notice would come before the target had been read, and no transport reads a
     * device. */
    if (transfer->kind == YD_XFER_GET && transfer->total >= STREAM_BYTES &&
        !transfer->remote_layout && !(transfer->flags & YD_NOTIFY) &&
        !ptr_is_on_device(transfer->remote))
        return RECORD_GET_STREAM;
    return head_kind(transfer);
}

static bool is_relieved(void *subject)
{
    const peer_t *peer = subject;
    return !peer->congested || peer->dead;
}

static void describe_congestion(void *subject, text_t *text)
{
    text_add(text, "rank %d to run its polled methods", ((const peer_t *)subject)->rank);
}

/* A size that is far too large must be refused before the source is read past its end, and before
 * gigabytes are sent in vain. Beside such a transfer, a round trip costs nothing. */
static yd_status_t check_far_end(const transfer_t *transfer, peer_t *peer)
{
    const layout_t *layout = transfer->remote_layout;
    uint64_t high = layout ? (uint64_t)layout->high : transfer->total;
    request_t local, *request = request_begin(&local, NULL, transfer->call);
    char byte;

    request_attach(request, &peer_request, peer);
    errand_start(peer, &(order_t){.head = {.header.kind = RECORD_GET,
                                           .subject = transfer->remote.bits + high - 1},
                                  .total = 1,
                                  .result = &byte,
                                  .lane = LANE_ANSWERS,
                                  .answer = ANSWER_DATA,
                                  .done = request_complete,
                                  .owner = request});
    yd_status_t status = request_conclude(request, NULL);

    if (status == YD_ERR_BOUNDS)
        error_describe("the last of %zu bytes is out of bounds: %s", transfer->total,
                       error_detail());
    return status;
}

/* The detour that sent it here may have ended since. */
static bool was_diverted(const transfer_t *transfer, const peer_t *peer, const order_t *order)
{
    return head_is_within_reach(transfer, peer) && order->head.header.kind != RECORD_NOTICE &&
           !settings.check;
}

static yd_status_t run(const transfer_t *transfer, int rank, order_t *order, yd_req_t *req)
{
    bool deferred = !req && transfer->flags & YD_DEFER;
    peer_t *peer = peer_get(rank);
    yd_status_t status = YD_OK;
    request_t local;

    if (!req && !deferred && order->answer != ANSWER_NONE)
        status = wait_check_allowed();
    if (UNLIKELY(peer->congested) && transfer->polled && !engine_in_method)
        wait_until_over(&(wait_t){transfer->call, is_relieved, describe_congestion, peer, 0});
    if (UNLIKELY(order->total > HUGE_BYTES) && !transfer->method && !engine_in_method)
        status = check_far_end(transfer, peer);
    if (status == YD_OK)
        status = errand_admit(peer, transfer->call);
    if (status != YD_OK)
        return status;
    order->lane = is_unordered(transfer) ? LANE_LOOSE : LANE_ORDERED;
    order->flushed = true;
    order->copy_source |= engine_in_method && !transfer->source_lasts;
    request_t *request = deferred ? NULL : request_begin(&local, req, transfer->call);

    if (request) {
        request_attach(request, &peer_request, peer);
        order->done = request_complete;
        order->owner = request;
    }
    errand_start(peer, order);
    if (UNLIKELY(was_diverted(transfer, peer, order)) && !peer->detour)
        flush_fence(rank);
    if (UNLIKELY(settings.check) && order->source && !order->copy_source &&
        !order->source_on_device && (req || deferred))
        audit_source(transfer, rank, request);
    return request ? request_conclude(request, req) : YD_OK;
}

__attribute__((noinline)) static yd_status_t start_errand(const transfer_t *transfer, int rank,
                                                          yd_req_t *req)
{
    bool deferred = !req && transfer->flags & YD_DEFER;
    char operands[2 * ELEMENT_MAX_BYTES];
    order_t order;

    memset(&order.head, 0, sizeof order.head);
    head_write(&order.head, transfer, record_kind(transfer));
    order.total = transfer->total;
    order.element = transfer->operation ? transfer->operation->element : 1;
    order.remote_layout = transfer->remote_layout;
    order.source_layout = transfer->source_layout;
    order.result_layout = transfer->result_layout;
    order.source = transfer->source;
    order.scale = transfer->scale;
    order.result = transfer->result;
    order.reply_bytes = transfer->reply_bytes;
    order.answer = head_answer(transfer, req);
    order.copy_source = transfer->kind == YD_XFER_ATOMIC || transfer->kind == YD_XFER_CAS;
    order.source_on_device = transfer->on_device & SOURCE_ON_DEVICE;
    order.result_on_device = transfer->on_device & RESULT_ON_DEVICE;
    order.done = NULL;
    order.owner = NULL;
    if (transfer->kind == YD_XFER_CAS) {
        memcpy(operands, transfer->source, order.total);
        memcpy(operands + order.total, transfer->expected, order.total);
        order.source = operands;
        order.total *= 2;
    }
    /* So that a call that overruns its allocation is the one that fails. */
    if (UNLIKELY(settings.check) && order.answer == ANSWER_NONE && !transfer->method && !deferred &&
        !engine_in_method)
        order.answer = ANSWER_STATUS;
    return run(transfer, rank, &order, req);
}

yd_status_t message_start(const transfer_t *transfer, int rank, yd_req_t *req)
{
    yd_status_t status;

    engine_lock();
    if (UNLIKELY(settings.check) || !express_transfer(transfer, rank, req, &status))
        status = start_errand(transfer, rank, req);
    engine_unlock();
    return status;
}

static yd_status_t start_notice(const transfer_t *transfer, int rank, yd_req_t *req)
{
    order_t order = {0};

    head_write(&order.head, transfer, RECORD_NOTICE);
    /* A method that made the transfer directly mustn't fail now for want of an answer. */
    if (transfer->flags & YD_REMOTE && (req || !(transfer->flags & YD_DEFER || engine_in_method)))
        order.answer = ANSWER_STATUS;
    return run(transfer, rank, &order, req);
}

yd_status_t message_notify(const transfer_t *transfer, yd_req_t *req)
{
    int rank = ptr_rank(transfer->remote);
    yd_status_t status = YD_OK;

    engine_lock();
    peer_t *peer = peer_get(rank);

    if (peer->index >= 0 && errand_lane_is_clear(peer) &&
        (!(transfer->flags & YD_REMOTE) || outbox_in_flight(peer) == 0))
        express_notice(peer, transfer->remote, transfer->total, transfer->tag);
    else
        status = start_notice(transfer, rank, req);
    engine_unlock();
    return status;
}
