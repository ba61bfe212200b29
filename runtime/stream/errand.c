/* An errand's life, from its order to its end. */
#include "runtime/stream/errand_state.h"

#include "runtime/base/handle.h"
#include "runtime/device/copy.h"

#include <stdlib.h>
#include <yonder/method.h>

/* A source up to this size is copied if it has to queue, so that its caller needn't wait. */
enum { COPY_BYTES = 4096, MAX_QUEUED = 1024, SPARES = 64 };

static handles_t errands;
static errand_t *spares[SPARES];
static unsigned spare_count;
static size_t copied_bytes;

errand_t *errand_find(uint64_t token) { return handle_find(&errands, token); }

static side_t *copy_side(const layout_t *layout, const void *base)
{
    size_t blocks = layout->kind == YD_LAYOUT_INDEXED ? layout->blocks : 0;
    size_t array_bytes = blocks * sizeof(size_t);
    side_t *side = must_alloc(sizeof *side + 2 * array_bytes);

    side->layout = *layout;
    side->on_device = false;
    if (blocks) {
        side->layout.offset = memcpy(side->arrays, layout->offset, array_bytes);
        if (layout->bytes)
            side->layout.bytes = memcpy(side->arrays + blocks, layout->bytes, array_bytes);
    }
    cursor_init(&side->cursor, &side->layout, base, 0);
    return side;
}

ALWAYS_INLINE side_t *make_side(const layout_t *layout, const void *base)
{
    return layout && layout->kind != YD_LAYOUT_CONTIGUOUS ? copy_side(layout, base) : NULL;
}

COLD static void move_side_to_device(side_t **side, const void *base, size_t bytes)
{
    if (!*side) {
        *side = must_alloc(sizeof **side);
        layout_contiguous(&(*side)->layout, bytes);
        cursor_init(&(*side)->cursor, &(*side)->layout, base, 0);
    }
    (*side)->on_device = true;
}

static errand_t *create(peer_t *peer, const order_t *order)
{
    errand_t *errand = spare_count ? spares[--spare_count] : must_alloc(sizeof *errand);
    const layout_t *remote = order->remote_layout;

    /* Field by field: clearing the whole of it first is a tenth of a small call's time. */
    list_init(&errand->lane_link);
    list_init(&errand->pending_link);
    errand->peer = peer;
    errand->token = handle_new(&errands, errand);
    errand->ticket = ++peers.tickets;
    errand->epoch = peer->epoch;
    errand->head = order->head;
    errand->total = order->total;
    errand->result_bytes = order->head.header.kind == RECORD_CAS ? order->total / 2 : order->total;
    errand->element = max_size(order->element, 1);
    errand->low = remote ? remote->low : 0;
    errand->high = remote ? remote->high : (ptrdiff_t)order->total;
    errand->emitted = errand->received = errand->credit = errand->payloads = 0;
    errand->lane = order->lane;
    errand->answer = order->answer;
    errand->flushed = order->flushed;
    errand->sent = false;
    errand->answered = order->answer == ANSWER_NONE;
    errand->scaled = order->scale;
    errand->borrows = !order->copy_source;
    errand->source = order->source;
    errand->result = order->result;
    errand->reply_bytes = order->reply_bytes;
    errand->remote_side = make_side(remote, (void *)(uintptr_t)order->head.subject);
    errand->source_side = make_side(order->source_layout, order->source);
    errand->result_side = make_side(order->result_layout, order->result);
    if (UNLIKELY(order->source_on_device))
        move_side_to_device(&errand->source_side, order->source, order->total);
    if (UNLIKELY(order->result_on_device))
        move_side_to_device(&errand->result_side, order->result,
                            order->answer == ANSWER_REPLY ? order->head.extra
                                                          : errand->result_bytes);
    errand->copy = errand->error = NULL;
    errand->status = YD_OK;
    errand->done = order->done;
    errand->owner = order->owner;
    if (order->scale)
        memcpy(errand->scale, order->scale, errand->element);
    if (order->lane == LANE_LOOSE)
        errand->head.header.flags |= RECORD_LOOSE;
    if (!errand->answered) {
        errand->head.header.flags |= RECORD_HAS_TOKEN;
        errand->head.token = errand->token;
        peer->unanswered++;
    }
    return errand;
}

static void release(void *object)
{
    errand_t *errand = object;

    if (errand->copy)
        copied_bytes -= errand->total;
    if (errand->remote_side || errand->source_side || errand->result_side || errand->copy ||
        errand->error) {
        free(errand->remote_side);
        free(errand->source_side);
        free(errand->result_side);
        free(errand->copy);
        free(errand->error);
    }
    if (spare_count < SPARES)
        spares[spare_count++] = errand;
    else
        free(errand);
}

static void report(peer_t *peer, void (*done)(void *, yd_status_t), void *owner, bool flushed,
                   yd_status_t status)
{
    if (done)
        done(owner, status);
    else if (UNLIKELY(status != YD_OK) && flushed)
        peer_defer_error(peer, status);
}

static void finish(errand_t *errand)
{
    peer_t *peer = errand->peer;

    lanes_remove(errand);
    list_remove(&errand->pending_link);
    handle_drop(&errands, errand->token);
    peer->awaited -= errand->credit;
    peer->unanswered -= errand->answer != ANSWER_NONE;
    if (UNLIKELY(errand->error))
        error_describe("%s", errand->error);
    report(peer, errand->done, errand->owner, errand->flushed, errand->status);
    release(errand);
    peer_settle(peer);
}

void errand_finish_if_over(errand_t *errand)
{
    if (errand->sent && errand->answered && !errand->payloads)
        finish(errand);
}

void errand_note_error(errand_t *errand, yd_status_t status)
{
    if (errand->status != YD_OK)
        return;
    errand->status = status;
    errand->error = must_strdup(error_detail());
}

void errand_pack(errand_t *errand, char *to, size_t bytes)
{
    if (!errand->source_side)
        memcpy(to, errand->source + errand->emitted, bytes);
    else if (LIKELY(!errand->source_side->on_device))
        cursor_pack(to, &errand->source_side->cursor, bytes);
    else if (device_pack(to, &errand->source_side->cursor, bytes) != YD_OK)
        /* Earlier parts may have gone out, and this one can't be called back. */
        error_fatal("a transfer to rank %d can't read its source: %s", errand->peer->rank,
                    error_detail());
    if (errand->scaled)
        apply_scale(errand->head.header.type, to, errand->scale, bytes / errand->element);
}

static bool copy_source(errand_t *errand)
{
    errand->copy = malloc(errand->total);
    if (!errand->copy) {
        errand_note_error(errand, ERROR(YD_ERR_NOMEM,
                                        "no memory for a copy of %zu bytes. Send less at a time "
                                        "from a method.",
                                        errand->total));
        return false;
    }
    copied_bytes += errand->total;
    errand_pack(errand, errand->copy, errand->total);
    free(errand->source_side);
    errand->source_side = NULL;
    errand->source = errand->copy;
    errand->scaled = false;
    errand->borrows = true;
    return true;
}

/* One that needs neither its caller's memory nor an answer is complete for its caller already. */
static void enqueue(errand_t *errand, bool must_copy)
{
    bool has_data = errand->source && errand->total;

    if (has_data && (must_copy || errand->total <= COPY_BYTES) && !copy_source(errand)) {
        finish(errand);
        return;
    }
    if ((!has_data || errand->copy) && errand->answer == ANSWER_NONE && errand->done) {
        errand->done(errand->owner, YD_OK);
        errand->done = NULL;
    }
    lanes_enqueue(errand);
}

static bool is_one_part(const errand_t *errand)
{
    return errand->total + errand->element <= errand->peer->transport->chunk_bytes &&
           !(errand->remote_side && errand->remote_side->layout.kind == YD_LAYOUT_INDEXED);
}

void errand_start(peer_t *peer, const order_t *order)
{
    yd_status_t status = order->lane == LANE_ANSWERS ? peer_must_connect(peer) : peer_ready(peer);

    if (UNLIKELY(status != YD_OK)) {
        report(peer, order->done, order->owner, order->flushed, status);
        return;
    }
    errand_t *errand = create(peer, order);

    if (errand->flushed) {
        list_append(&peer->pending, &errand->pending_link);
        peer_mark_dirty(peer);
    }
    if (is_one_part(errand) && lanes_let_pass(errand)) {
        bool awaited = !errand->answered || errand->head.header.flags & RECORD_HAS_TAG ||
                       errand->lane == LANE_ANSWERS;

        lanes_emit(errand);
        outbox_dispatch(peer, awaited);
    } else {
        enqueue(errand, order->copy_source);
    }
}

static bool has_caught_up(void *subject)
{
    const peer_t *peer = subject;

    if (peer->queued)
        return peer->queued <= MAX_QUEUED / 2;
    return peer->dead || outbox_has_room(peer);
}

static void describe_slow_peer(void *subject, text_t *text)
{
    const peer_t *peer = subject;

    text_add(text, "rank %d to catch up with %zu bytes of messages", peer->rank,
             outbox_in_flight(peer));
}

size_t errands_backlog(void) { return copied_bytes + errands.live * sizeof(errand_t); }

yd_status_t errand_admit(peer_t *peer, const char *call)
{
    if (LIKELY(errand_lane_is_clear(peer)))
        return YD_OK;
    if (engine_in_method) {
        size_t waiting = errands_backlog() + outbox_in_flight(peer);

        if (waiting > YD_MAX_QUEUED_BYTES)
            return ERROR(YD_ERR_NOMEM,
                         "%zu bytes of transfers are waiting to go out, and a method can't be "
                         "slowed down; the limit is %zu. Start fewer to rank %d from methods.",
                         waiting, YD_MAX_QUEUED_BYTES, peer->rank);
    } else if (!peer->queued || peer->queued >= MAX_QUEUED) {
        wait_until_over(&(wait_t){call, has_caught_up, describe_slow_peer, peer, 0});
    }
    return peer_ready(peer);
}

bool errands_unsent(const peer_t *peer, uint64_t ticket)
{
    for (int lane = 0; peer->queued && lane < LANE_ANSWERS; lane++)
        if (!list_is_empty(&peer->lanes[lane]) &&
            CONTAINER_OF(peer->lanes[lane].next, errand_t, lane_link)->ticket <= ticket)
            return true;
    return false;
}

bool errands_unfinished(const peer_t *peer, uint64_t ticket)
{
    return !list_is_empty(&peer->pending) &&
           CONTAINER_OF(peer->pending.next, errand_t, pending_link)->ticket <= ticket;
}

void errand_payload_sent(uint64_t token)
{
    errand_t *errand = errand_find(token);

    if (errand) {
        errand->payloads--;
        errand_finish_if_over(errand);
    }
}

void errands_fail(peer_t *peer)
{
    for (uint32_t i = 0; i < errands.room; i++) {
        errand_t *errand = errands.slots[i].object;

        if (errand && errand->peer == peer) {
            peer_describe_death(peer);
            errand_note_error(errand, YD_ERR_PEER);
            finish(errand);
        }
    }
}

void errands_start(void) { lanes_start(); }

void errands_stop(void)
{
    lanes_stop();
    handles_clear(&errands, release);
    while (spare_count)
        free(spares[--spare_count]);
}
