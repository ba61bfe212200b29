/* One ring for each ordered pair of neighbours that talk, so that a sender needs no atomic
 * instruction and its death blocks nobody. */
#include "runtime/engine/thread.h"
#include "runtime/transport/transport.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 512, LINE = 64, SLOT_DATA = LINE - 8, BULK_BYTES = 128 * 1024 };
#define RETRY_INTERVAL (250 * MICROSECOND)

/* A frame takes one slot, and lies in it if it fits, or else next in `bulk`. The sender releases
 * `sequence` last; the receiver releases the two counts after it has served the frame. */
typedef struct {
    struct {
        alignas(LINE) _Atomic uint32_t sequence; /* the frame's number, from 1 */
        uint32_t bytes;
        char data[SLOT_DATA];
    } slots[SLOTS];
    alignas(CACHE_PAIR) _Atomic uint32_t slots_freed;
    _Atomic uint32_t bulk_freed;
    alignas(CACHE_PAIR) char bulk[BULK_BYTES];
} ring_t;

_Static_assert(sizeof(ring_t) <= NODE_LINK_BYTES, "a ring fits in a link");

/* Either end's view. The counts only grow, and wrap. */
typedef struct {
    ring_t *ring;
    int index;
    uint32_t slots, bulk;
} end_t;

typedef struct {
    end_t end;
    uint32_t slots_freed, bulk_freed; /* as last read */
    list_t backlog;                   /* frames that found the ring full */
    list_t blocked_link;
} sender_t;

static const transport_client_t *client;
static end_t *receivers;
static unsigned receiver_count, callers_seen;
static uint64_t known_callers[NODE_MAX_RANKS / 64];
static list_t blocked = LIST_INIT(blocked);

/* Where a frame starts in the bulk area. None wraps around. */
static uint32_t bulk_start(uint32_t position, size_t bytes)
{
    uint32_t left = BULK_BYTES - position % BULK_BYTES;
    return bytes > left ? position + left : position;
}

/* An empty area takes any frame, though it and the gap that it skips may exceed the area. */
static bool has_room(const sender_t *sender, uint32_t bulk_end)
{
    return sender->end.slots - sender->slots_freed < SLOTS &&
           (bulk_end - sender->bulk_freed <= BULK_BYTES || sender->bulk_freed == sender->end.bulk);
}

static bool write_frame(sender_t *sender, const frame_t *frame)
{
    end_t *end = &sender->end;
    ring_t *ring = end->ring;
    bool small = frame->used <= SLOT_DATA;
    uint32_t start = bulk_start(end->bulk, frame->used);
    uint32_t bulk_end = small ? end->bulk : start + (uint32_t)round_up(frame->used, LINE);

    if (!has_room(sender, bulk_end)) {
        sender->slots_freed = atomic_load_explicit(&ring->slots_freed, memory_order_acquire);
        sender->bulk_freed = atomic_load_explicit(&ring->bulk_freed, memory_order_acquire);
        if (!has_room(sender, bulk_end))
            return false;
    }
    unsigned at = end->slots++ % SLOTS;

    /* Every frame has room for a whole slot's data, and a copy of a fixed size is quicker. */
    if (small)
        memcpy(ring->slots[at].data, frame->data, SLOT_DATA);
    else
        memcpy(ring->bulk + start % BULK_BYTES, frame->data, frame->used);
    ring->slots[at].bytes = (uint32_t)frame->used;
    atomic_store_explicit(&ring->slots[at].sequence, end->slots, memory_order_release);
    end->bulk = bulk_end;
    return true;
}

static bool send_frame(void *link, frame_t *frame)
{
    sender_t *sender = link;
    bool written = list_is_empty(&sender->backlog) && write_frame(sender, frame);
    bool urgent = frame->urgent || !written;

    if (LIKELY(written)) {
        client->sent(frame);
    } else {
        list_append(&sender->backlog, &frame->link);
        list_add_once(&blocked, &sender->blocked_link);
        thread_hand_over();
    }
    bell_fence();
    bell_ring(sender->end.index, urgent);
    return written;
}

static bool drain_backlog(sender_t *sender)
{
    bool advanced = false;

    LIST_FOR_EACH (link, &sender->backlog) {
        frame_t *frame = CONTAINER_OF(link, frame_t, link);

        if (!write_frame(sender, frame))
            break;
        list_remove(link);
        client->sent(frame);
        advanced = true;
    }
    if (list_is_empty(&sender->backlog))
        list_remove(&sender->blocked_link);
    bell_fence();
    bell_ring(sender->end.index, true);
    return advanced;
}

static yd_status_t connect_ring(int rank, void **link)
{
    int index = node_index_of(rank);
    node_rank_t *part = &node.parts[index];
    void *ring;
    yd_status_t status = node_map_link(node.index, index, &ring);

    if (status != YD_OK)
        return status;
    sender_t *sender = must_calloc(1, sizeof *sender);

    sender->end = (end_t){.ring = ring, .index = index};
    list_init(&sender->backlog);
    list_init(&sender->blocked_link);
    atomic_fetch_or(&part->callers[node.index / 64], (uint64_t)1 << node.index % 64);
    atomic_fetch_add(&part->caller_count, 1);
    *link = sender;
    return YD_OK;
}

static void disconnect_ring(void *link)
{
    sender_t *sender = link;

    for (list_t *unsent; (unsent = list_pop(&sender->backlog));)
        client->sent(CONTAINER_OF(unsent, frame_t, link));
    list_remove(&sender->blocked_link);
    node_unmap_link(sender->end.ring);
    free(sender);
}

static void accept_callers(void)
{
    node_rank_t *part = node_own_part();

    callers_seen = atomic_load(&part->caller_count);
    for (int index = 0; index < node.count; index++) {
        uint64_t bit = (uint64_t)1 << index % 64;
        void *ring;

        if (known_callers[index / 64] & bit || !(part->callers[index / 64] & bit))
            continue;
        if (node_map_link(index, node.index, &ring) != YD_OK)
            error_fatal("%s", error_detail());
        known_callers[index / 64] |= bit;
        receivers = must_realloc(receivers, (receiver_count + 1) * sizeof *receivers);
        receivers[receiver_count++] = (end_t){.ring = ring, .index = index};
    }
}

static bool has_new_callers(void)
{
    return atomic_load_explicit(&node_own_part()->caller_count, memory_order_relaxed) !=
           callers_seen;
}

static bool has_frame(const end_t *end)
{
    return atomic_load_explicit(&end->ring->slots[end->slots % SLOTS].sequence,
                                memory_order_acquire) == end->slots + 1;
}

static void read_frame(end_t *end)
{
    ring_t *ring = end->ring;
    unsigned at = end->slots++ % SLOTS;
    arrival_t arrival = {.source = node.ranks[end->index],
                         .data = ring->slots[at].data,
                         .bytes = min_size(ring->slots[at].bytes, BULK_BYTES)};

    if (arrival.bytes > SLOT_DATA) {
        uint32_t start = bulk_start(end->bulk, arrival.bytes);

        arrival.data = ring->bulk + start % BULK_BYTES;
        end->bulk = start + (uint32_t)round_up(arrival.bytes, LINE);
    }
    client->arrived(&arrival);
    atomic_store_explicit(&ring->bulk_freed, end->bulk, memory_order_release);
    atomic_store_explicit(&ring->slots_freed, end->slots, memory_order_release);
}

/* It takes all that was in each ring when it began, which flushes and the bell rely on. */
static bool poll_rings(void)
{
    bool advanced = false;

    if (UNLIKELY(has_new_callers()))
        accept_callers();
    for (unsigned i = 0; i < receiver_count; i++) {
        for (int frames = 0; frames < SLOTS && has_frame(&receivers[i]); frames++) {
            read_frame(&receivers[i]);
            advanced = true;
        }
    }
    LIST_FOR_EACH (link, &blocked)
        advanced |= drain_backlog(CONTAINER_OF(link, sender_t, blocked_link));
    return advanced;
}

static uint64_t doze_rings(void)
{
    for (unsigned i = 0; i < receiver_count; i++)
        if (has_frame(&receivers[i]))
            return 0;
    if (has_new_callers())
        return 0;
    return list_is_empty(&blocked) ? NEVER : RETRY_INTERVAL;
}

const transport_t ring_transport = {
    .batch_bytes = 4 * KIB,
    .chunk_bytes = 16 * KIB,
    .payload_min = SIZE_MAX,
    .lone_frames = 4,
    .lone_gap = 4 * MICROSECOND,
    .connect = connect_ring,
    .send = send_frame,
    .disconnect = disconnect_ring,
};

void ring_start(const transport_client_t *given)
{
    client = given;
    engine_set_service(SERVICE_RINGS, &(service_t){.poll = poll_rings, .doze = doze_rings});
    engine_set_busy(SERVICE_RINGS);
}

void ring_stop(void)
{
    while (receiver_count)
        node_unmap_link(receivers[--receiver_count].ring);
    free(receivers);
    receivers = NULL;
}
