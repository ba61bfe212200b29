#include "runtime/stream/outbox.h"

#include <stdlib.h>

/* A frame starts small, because many may wait for a slow peer. The medium size holds a ring's
 * batch, and the large size the network's or the largest record. Beyond its room a frame has space
 * for a word of padding. */
enum { SMALL_ROOM = 448, MEDIUM_ROOM = 6400, LARGE_ROOM = 96 * 1024 };
enum { PADDING = 8, SPARES = 8, AWAITED_EXTRA = 3 };

typedef struct {
    frame_t *frames[SPARES];
    unsigned count;
} spares_t;

static spares_t spares_by_size[3];
static list_t open_peers = LIST_INIT(open_peers);

static spares_t *spares_for(size_t room)
{
    return &spares_by_size[(room > SMALL_ROOM) + (room > MEDIUM_ROOM)];
}

static frame_t *new_frame(size_t room)
{
    spares_t *spares = spares_for(room);
    frame_t *frame = LIKELY(spares->count) ? spares->frames[--spares->count]
                                           : must_alloc(sizeof *frame + room + PADDING);

    frame->room = room;
    frame->used = FRAME_HEADER_BYTES;
    frame->urgent = false;
    frame->payload = NULL;
    frame->payload_bytes = frame->owner = 0;
    return frame;
}

void outbox_recycle(frame_t *frame)
{
    spares_t *spares = spares_for(frame->room);

    if (spares->count < SPARES)
        spares->frames[spares->count++] = frame;
    else
        free(frame);
}

static size_t room_for(const peer_t *peer, size_t bytes)
{
    if (bytes <= SMALL_ROOM)
        return SMALL_ROOM;
    bool will_grow = peer->batching && peer->transport->batch_bytes > MEDIUM_ROOM;

    return bytes <= MEDIUM_ROOM && !will_grow ? MEDIUM_ROOM : LARGE_ROOM;
}

void outbox_make_room(peer_t *peer, size_t bytes)
{
    if (peer->open && peer->open->used + bytes > LARGE_ROOM)
        outbox_send(peer);
    frame_t *old = peer->open;

    peer->open = new_frame(room_for(peer, (old ? old->used : FRAME_HEADER_BYTES) + bytes));
    if (old) {
        memcpy(peer->open->data, old->data, old->used);
        peer->open->used = old->used;
        peer->open->urgent = old->urgent;
        outbox_recycle(old);
    } else {
        list_append(&open_peers, &peer->open_link);
        engine_set_busy(SERVICE_OUTBOX);
    }
}

void outbox_send_payload(peer_t *peer, record_t *record, const void *payload, uint64_t owner)
{
    if (peer->open && peer->open->used > FRAME_HEADER_BYTES)
        outbox_send(peer);
    record->header.flags |= RECORD_OUTSIDE;
    outbox_commit(peer, record_write(outbox_reserve(peer, RECORD_MAX_FIELD_BYTES), record));
    peer->open->payload = payload;
    peer->open->payload_bytes = record->header.bytes;
    peer->open->owner = owner;
    peer->written += record->header.bytes;
    /* Beside so much data, an acknowledgement that saves a flush its round trip costs nothing. */
    peer->want_ack = true;
    outbox_send(peer);
}

/* A bare acknowledgement isn't counted: it answers a frame that its receiver has counted. */
static void count_held(peer_t *peer, const frame_t *frame)
{
    if (frame->used > FRAME_HEADER_BYTES)
        peer->held += frame->room + FRAME_OVERHEAD;
    if (LIKELY(peer->held < HELD_BYTES / 2) || peer->releasing)
        return;
    peer->releasing = peer->held;
    peer->released_at = peer->written;
    peer->want_ack = true;
}

bool outbox_send(peer_t *peer)
{
    if (!peer->open)
        outbox_touch(peer);
    frame_t *frame = peer->open;
    uint64_t header = peer->served << FRAME_ACK_SHIFT;

    count_held(peer, frame);
    if (peer->want_ack || peer->written - peer->asked >= WINDOW_BYTES / 4) {
        header |= FRAME_ACK_WANTED;
        peer->asked = peer->written;
        peer->want_ack = false;
        frame->urgent = true;
    }
    if (UNLIKELY(peers.congested))
        header |= FRAME_CONGESTED;
    peer->told_congested = peers.congested;
    record_write_word(frame->data, header);
    peer->open = NULL;
    peer->last_put.piece = 0;
    peer->batching = false;
    list_remove(&peer->open_link);
    if (list_is_empty(&open_peers))
        engine_set_idle(SERVICE_OUTBOX);
    if (frame->urgent && peer->index >= 0)
        list_add_once(&peers.expected, &peer->expected_link);
    if (LIKELY(peer->link) || (!peer->dead && peer_must_connect(peer) == YD_OK))
        return peer->transport->send(peer->link, frame);
    outbox_recycle(frame);
    return false;
}

/* A flush would cost a second message, so a lone operation asks for its acknowledgement itself if
 * the last one was flushed. */
static void guess_flush(peer_t *peer)
{
    if (peer->needed != peer->written)
        return;
    peer->flush_expected &= !peer->ack_unused;
    peer->want_ack |= peer->flush_expected;
    peer->ack_unused = peer->flush_expected;
}

/* An operation is alone unless several have gone out since the last poll, and only just. */
static bool is_alone(peer_t *peer, bool awaited)
{
    const transport_t *transport = peer->transport;

    if (peer->lone_poll == engine.polls &&
        peer->lone_count >= transport->lone_frames + (awaited ? AWAITED_EXTRA : 0)) {
        if (clock_rough() - peer->lone_time < transport->lone_gap)
            return false;
        peer->lone_count = 0;
    } else if (peer->lone_poll != engine.polls) {
        peer->lone_poll = engine.polls;
        peer->lone_count = 0;
    }
    return true;
}

void outbox_dispatch(peer_t *peer, bool awaited)
{
    frame_t *frame = peer->open;

    if (!frame)
        return;
    if (frame->used < peer->transport->batch_bytes) {
        if (peer->batching && !awaited)
            return;
        if (!is_alone(peer, awaited)) {
            peer->batching = true;
            thread_hand_over();
            return;
        }
        guess_flush(peer);
    }
    outbox_send(peer);
    if (++peer->lone_count >= peer->transport->lone_frames)
        peer->lone_time = clock_rough();
}

void outbox_ask(peer_t *peer)
{
    peer->ack_unused = false;
    if (peer->asked >= peer->needed || peer->acked >= peer->needed)
        return;
    peer->flush_expected = !peer->open;
    peer->want_ack = true;
    outbox_send(peer);
}

void outbox_send_all(void)
{
    while (!list_is_empty(&open_peers))
        outbox_send(CONTAINER_OF(open_peers.next, peer_t, open_link));
}

static bool poll_outbox(void)
{
    outbox_send_all();
    return true;
}

static uint64_t doze_outbox(void) { return list_is_empty(&open_peers) ? NEVER : 0; }

/* A neighbour that has just stopped waiting is deaf until its progress thread's next tick. */
static void hurry_neighbours(void)
{
    LIST_FOR_EACH (link, &peers.expected) {
        peer_t *peer = CONTAINER_OF(link, peer_t, expected_link);
        node_rank_t *part = &node.parts[peer->index];

        list_remove(link);
        if ((peer->acked < peer->asked || peer->unanswered) && !part->spinning && !part->asleep)
            bell_wake_thread(peer->index);
    }
}

void outbox_start(void)
{
    engine_set_service(
        SERVICE_OUTBOX,
        &(service_t){.poll = poll_outbox, .doze = doze_outbox, .hurry = hurry_neighbours});
}

void outbox_stop(void)
{
    list_init(&open_peers);
    for (size_t i = 0; i < COUNT_OF(spares_by_size); i++)
        while (spares_by_size[i].count)
            free(spares_by_size[i].frames[--spares_by_size[i].count]);
}
