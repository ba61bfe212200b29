/* One ring for each ordered pair of neighbours that talk, so that a sender needs no atomic
 * instruction and its death blocks nobody. The ends are here, so that a lone notice can be written
 * straight into its slot, and taken from it. */
#ifndef RUNTIME_RING_H
#define RUNTIME_RING_H

#include "runtime/node/bell.h"
#include "runtime/transport/transport.h"

enum { RING_SLOTS = 512, RING_LINE = 64, RING_SLOT_BYTES = RING_LINE - 8 };
enum { RING_BULK_BYTES = 128 * 1024 };

typedef struct {
    alignas(RING_LINE) _Atomic uint32_t sequence; /* the frame's number, from 1 */
    uint32_t bytes;
    char data[RING_SLOT_BYTES];
} ring_slot_t;

/* A frame takes one slot, and lies in it if it fits, or else next in `bulk`. The sender releases
 * `sequence` last; the receiver releases the two counts once it has finished with the frame. */
typedef struct {
    ring_slot_t slots[RING_SLOTS];
    alignas(CACHE_PAIR) _Atomic uint32_t slots_freed;
    _Atomic uint32_t bulk_freed;
    alignas(CACHE_PAIR) char bulk[RING_BULK_BYTES];
} ring_t;

/* Either end's view. The counts only grow, and wrap. */
typedef struct {
    ring_t *ring;
    int index;
    uint32_t slots, bulk;
} ring_end_t;

/* The transport's link. */
typedef struct {
    ring_end_t end;
    uint32_t slots_freed, bulk_freed; /* as last read */
    list_t backlog;                   /* frames that found the ring full */
    list_t blocked_link;
} ring_sender_t;

extern const transport_t ring_transport;
void ring_start(const transport_client_t *given);
void ring_stop(void);

static inline ring_slot_t *ring_next_slot(const ring_end_t *end)
{
    return &end->ring->slots[end->slots % RING_SLOTS];
}

/* The receiving end of a neighbour's ring, or NULL if it has sent nothing. Valid until a poll. */
ring_end_t *ring_from(int index);

static inline bool ring_has_frame(const ring_end_t *end)
{
    return atomic_load_explicit(&ring_next_slot(end)->sequence, memory_order_acquire) ==
           end->slots + 1;
}

static inline void ring_free_slot(ring_end_t *end)
{
    atomic_store_explicit(&end->ring->slots_freed, ++end->slots, memory_order_release);
}

/* Whether the next slot is known to be free, with no frame waiting for it. */
static inline bool ring_is_open(const ring_sender_t *sender)
{
    return sender->end.slots - sender->slots_freed < RING_SLOTS && list_is_empty(&sender->backlog);
}

static inline void ring_publish(ring_sender_t *sender, ring_slot_t *slot, size_t bytes)
{
    slot->bytes = (uint32_t)bytes;
    atomic_store_explicit(&slot->sequence, ++sender->end.slots, memory_order_release);
}

/* After publishing. */
static inline void ring_alert(const ring_sender_t *sender, bool urgent)
{
    bell_fence();
    bell_ring(sender->end.index, urgent);
}

#endif
