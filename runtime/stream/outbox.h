/* Batching. Records gather in a peer's open frame. A lone operation goes out at once; a batch goes
 * out when it is full, at the next poll, or at the progress thread's next tick. */
#ifndef RUNTIME_OUTBOX_H
#define RUNTIME_OUTBOX_H

#include "runtime/stream/peer.h"
#include "runtime/transport/ring.h"

/* How many bytes may be on their way to or from one peer before large messages pause. Small ones go
 * on to twice that, so that they can overtake. */
#define WINDOW_BYTES (2 * MIB)
/* A frame that waits takes its whole room, however little it carries, and a request of the
 * transport's or a parcel of the target's besides. So the memory has a limit of its own. */
#define HELD_BYTES (8 * MIB)
enum { FRAME_OVERHEAD = 384 };

void outbox_start(void);
void outbox_stop(void);
void outbox_recycle(frame_t *frame);

void outbox_make_room(peer_t *peer, size_t bytes);

/* Where a record of at most `bytes` can be written; outbox_commit is then given its end. */
static inline char *outbox_reserve(peer_t *peer, size_t bytes)
{
    if (!peer->open || UNLIKELY(peer->open->used + bytes > peer->open->room))
        outbox_make_room(peer, bytes);
    return peer->open->data + peer->open->used;
}

/* Padding goes out as zeros and not as whatever the buffer held. */
static inline void outbox_commit(peer_t *peer, char *end)
{
    frame_t *frame = peer->open;
    size_t used = round_up((size_t)(end - frame->data), 8);

    memset(end, 0, 8);
    peer->written += used - frame->used;
    peer->last_put.piece = 0;
    frame->used = used;
}

/* Copies a record, with header.bytes of data, into the batch. With none, `data` is NULL. */
ALWAYS_INLINE void outbox_add(peer_t *peer, const record_t *record, const void *data)
{
    size_t bytes = record->header.bytes;
    char *at = record_write(outbox_reserve(peer, RECORD_MAX_FIELD_BYTES + bytes), record);

    if (data)
        copy_small(at, data, bytes);
    outbox_commit(peer, at + bytes);
    peer->open->urgent = true;
}

/* Writes a record with no data, that fits a slot, straight into a neighbour's ring, and wakes no
 * progress thread. False if the frame would have to carry more, or to wait. */
ALWAYS_INLINE bool outbox_post_quietly(peer_t *peer, const record_t *record)
{
    ring_sender_t *sender = peer->link;

    if (peer->open || peer->written - peer->asked >= WINDOW_BYTES / 4 ||
        peer->held >= HELD_BYTES / 2 || peers.congested || !ring_is_open(sender))
        return false;
    ring_slot_t *slot = ring_next_slot(&sender->end);
    char *end =
        record_write(record_write_word(slot->data, peer->served << FRAME_ACK_SHIFT), record);

    ring_publish(sender, slot, (size_t)(end - slot->data));
    peer->written += (size_t)(end - slot->data) - FRAME_HEADER_BYTES;
    peer->held += FRAME_OVERHEAD;
    ring_alert(sender, false);
    return true;
}

/* Sends a record whose data is read where it lies. The transport's `sent` gets `owner` back. */
void outbox_send_payload(peer_t *peer, record_t *record, const void *payload, uint64_t owner);

/* Sends the batch, or an empty frame. True if the peer can already see it. */
bool outbox_send(peer_t *peer);
void outbox_send_all(void);

/* Makes sure that the next poll sends a frame, if only to acknowledge. */
static inline void outbox_touch(peer_t *peer)
{
    outbox_reserve(peer, 0);
    peer->open->urgent = true;
}

static inline void outbox_send_if_full(peer_t *peer)
{
    if (peer->open && peer->open->used >= peer->transport->batch_bytes)
        outbox_send(peer);
}

/* After an operation of the program: sends it if it is alone, and otherwise leaves it in the batch.
 * One that somebody `awaits` counts as alone for longer. */
void outbox_dispatch(peer_t *peer, bool awaited);

/* The same, for one that a flush must hear of, and with no call while a batch is filling. */
static inline void outbox_end_operation(peer_t *peer)
{
    peer_note_needed(peer);
    if (!peer->batching || peer->open->used >= peer->transport->batch_bytes)
        outbox_dispatch(peer, false);
}

/* Asks for an acknowledgement of all that a flush needs, unless one is on its way. */
void outbox_ask(peer_t *peer);

static inline size_t outbox_in_flight(const peer_t *peer)
{
    return peer->written - peer->acked + peer->awaited;
}

/* Whether an operation of the program may add to what is on its way. */
static inline bool outbox_has_room(const peer_t *peer)
{
    return outbox_in_flight(peer) < 2 * WINDOW_BYTES && peer->held < HELD_BYTES;
}

/* After an acknowledgement. If much is still held, the next frame asks for another. */
static inline void outbox_release_held(peer_t *peer)
{
    if (LIKELY(!peer->releasing) || peer->acked < peer->released_at)
        return;
    peer->held -= peer->releasing;
    peer->releasing = 0;
    if (peer->held >= HELD_BYTES / 2)
        outbox_touch(peer);
}

/* Appends a put with no options. If it is of whole words, `op` holds their number, so that the
 * target can refuse it and those that join it one by one. */
static inline void outbox_add_put(peer_t *peer, uint64_t subject, const void *data, size_t bytes)
{
    char *start = outbox_reserve(peer, RECORD_MIN_BYTES + bytes);
    uint8_t words = bytes % 8 || bytes / 8 > UINT8_MAX ? 0 : (uint8_t)(bytes / 8);
    char *at = record_write(
        start, &(record_t){{RECORD_PUT, .op = words, .bytes = (uint32_t)bytes}, subject});

    copy_small(at, data, bytes);
    outbox_commit(peer, at + bytes);
    peer->open->urgent = true;
    peer->last_put =
        (open_put_t){(size_t)words * 8, subject + bytes, (size_t)(start - peer->open->data)};
}

/* Adds only the data, if the put continues the last record with the same size, and leaves the batch
 * short of full. That record has done all else that a flush needs. */
ALWAYS_INLINE bool outbox_join_put(peer_t *peer, uint64_t subject, const void *data, size_t bytes)
{
    frame_t *frame = peer->open;
    uint32_t joined;

    if (peer->last_put.piece != bytes || peer->last_put.next != subject ||
        frame->used + bytes >= min_size(frame->room, peer->transport->batch_bytes))
        return false;
    char *length = frame->data + peer->last_put.start + offsetof(record_header_t, bytes);

    memcpy(&joined, length, sizeof joined);
    joined += (uint32_t)bytes;
    memcpy(length, &joined, sizeof joined);
    copy_small(frame->data + frame->used, data, bytes);
    frame->used += bytes;
    peer->last_put.next += bytes;
    peer->needed = peer->written += bytes;
    return true;
}

#endif
