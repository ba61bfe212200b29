/* Cutting errands into records, and deciding whose turn it is. */
#include "runtime/stream/errand_state.h"

#include "runtime/base/pointer.h"
#include "runtime/wire/shape.h"

static list_t waiting_peers = LIST_INIT(waiting_peers);

static errand_t *first_in(const peer_t *peer, int lane)
{
    const list_t *list = &peer->lanes[lane];
    return list_is_empty(list) ? NULL : CONTAINER_OF(list->next, errand_t, lane_link);
}

/* Two exposures can be the same memory. */
static bool may_overlap(const errand_t *a, const errand_t *b)
{
    uint64_t x = a->head.subject, y = b->head.subject;

    return ptr_segment((yd_ptr_t){x}) == SEGMENT_EXPOSED ||
           ptr_segment((yd_ptr_t){y}) == SEGMENT_EXPOSED ||
           (x + (uint64_t)a->low < y + (uint64_t)b->high &&
            y + (uint64_t)b->low < x + (uint64_t)a->high);
}

/* The target reads a streamed get's memory after it has moved on to later records. So the origin
 * holds back those that must come after it; holding them at the target could deadlock two ranks
 * that get from each other. */
static bool must_follow(const errand_t *errand, const errand_t *get)
{
    const record_header_t *header = &errand->head.header;

    if (get->epoch < errand->epoch)
        return true;
    if (errand->lane != LANE_ORDERED || get->lane != LANE_ORDERED ||
        header->kind == RECORD_GET_STREAM)
        return false;
    return header->kind > RECORD_CAS || header->flags & RECORD_HAS_TAG || may_overlap(errand, get);
}

static bool may_go(const errand_t *errand, size_t window)
{
    const peer_t *peer = errand->peer;

    /* Answers that are awaited don't count here, or each rank's gets could block the other's. */
    if (errand->lane == LANE_ANSWERS)
        return peer->written - peer->acked < window;
    const errand_t *other = first_in(peer, errand->lane == LANE_LOOSE ? LANE_ORDERED : LANE_LOOSE);

    if (outbox_in_flight(peer) >= window || (other && other->epoch < errand->epoch))
        return false;
    LIST_FOR_EACH (link, &peer->streaming)
        if (must_follow(errand, CONTAINER_OF(link, errand_t, lane_link)))
            return false;
    return true;
}

/* With no queue, errand_admit has applied the limits, and a record in a batch takes less room than
 * an errand. With one, its latest part may have overshot the window by a whole payload. */
bool lanes_let_pass(const errand_t *errand)
{
    const peer_t *peer = errand->peer;
    const errand_t *first = first_in(peer, errand->lane);
    size_t window = peer->queued ? 2 * WINDOW_BYTES + peer->transport->payload_max : SIZE_MAX;

    return (!first || (errand->lane == LANE_LOOSE && first->epoch == errand->epoch)) &&
           may_go(errand, window);
}

static void charge(errand_t *errand, size_t bytes)
{
    errand->credit += bytes + ANSWER_OVERHEAD;
    errand->peer->awaited += bytes + ANSWER_OVERHEAD;
}

static size_t part_bytes(const errand_t *errand, bool outside)
{
    const transport_t *transport = errand->peer->transport;
    size_t left = errand->total - errand->emitted, most = transport->chunk_bytes;
    unsigned kind = errand->head.header.kind;

    if (kind == RECORD_GET_STREAM)
        return left;
    /* An accumulate can't land in place, so its parts are small enough to stay in the cache. */
    if (outside && kind != RECORD_ACC && kind != RECORD_GET_ACC)
        most = transport->payload_max;
    return left <= most ? left : most - most % errand->element;
}

static void write_part(errand_t *errand, record_t *record)
{
    peer_t *peer = errand->peer;
    size_t bytes = record->header.bytes;
    char *at = outbox_reserve(peer, RECORD_MAX_FIELD_BYTES + record->shape_bytes + bytes);

    at = record_write(at, record);
    if (bytes)
        errand_pack(errand, at, bytes);
    outbox_commit(peer, at + bytes);
    peer->open->urgent = true;
}

static void note_sent(errand_t *errand)
{
    peer_t *peer = errand->peer;

    lanes_remove(errand);
    errand->sent = true;
    if (errand->head.header.kind == RECORD_GET_STREAM)
        list_append(&peer->streaming, &errand->lane_link);
    /* A reply may come before its method has returned, or long after. */
    if (errand->flushed && (errand->answer == ANSWER_NONE || errand->answer == ANSWER_REPLY))
        peer_note_needed(peer);
    if (errand->answer == ANSWER_REPLY && errand->done)
        list_remove(&errand->pending_link);
    errand_finish_if_over(errand);
}

void lanes_emit(errand_t *errand)
{
    static uint64_t shape[SHAPE_MAX_WORDS];
    record_t *record = &errand->head;
    uint8_t flags = record->header.flags;
    bool outside = errand->total - errand->emitted >= errand->peer->transport->payload_min &&
                   errand->source && errand->borrows && !errand->source_side &&
                   !errand->remote_side && !errand->scaled;

    record->total = errand->total;
    record->position = errand->emitted;
    record->length = part_bytes(errand, outside);
    if (errand->remote_side)
        shape_write(record, &errand->remote_side->cursor, shape);
    record->header.bytes = errand->source ? (uint32_t)record->length : 0;
    if (record->header.bytes != record->total)
        record->header.flags |= RECORD_HAS_PART;
    if (errand->answer == ANSWER_DATA)
        charge(errand, min_size(record->length, WINDOW_BYTES / 2));
    if (outside) {
        errand->payloads++;
        outbox_send_payload(errand->peer, record, errand->source + errand->emitted, errand->token);
    } else {
        write_part(errand, record);
    }
    record->header.flags = flags;
    errand->emitted += record->length;
    if (errand->emitted == errand->total)
        note_sent(errand);
}

static bool pump(peer_t *peer)
{
    bool advanced = false, again = true, empty = false;

    while (again) {
        again = false;
        empty = true;
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            errand_t *errand = first_in(peer, lane);

            empty &= !errand;
            if (errand && may_go(errand, WINDOW_BYTES)) {
                lanes_emit(errand);
                outbox_send_if_full(peer);
                advanced = again = true;
            }
        }
    }
    if (empty)
        list_remove(&peer->lanes_link);
    return advanced;
}

void lanes_enqueue(errand_t *errand)
{
    peer_t *peer = errand->peer;

    list_append(&peer->lanes[errand->lane], &errand->lane_link);
    peer->queued += errand->lane != LANE_ANSWERS;
    list_add_once(&waiting_peers, &peer->lanes_link);
    engine_set_busy(SERVICE_LANES);
    if (pump(peer))
        outbox_dispatch(peer, true);
}

void lanes_remove(errand_t *errand)
{
    if (!list_is_linked(&errand->lane_link))
        return;
    list_remove(&errand->lane_link);
    errand->peer->queued -= !errand->sent && errand->lane != LANE_ANSWERS;
}

static bool poll_lanes(void)
{
    bool advanced = false;

    LIST_FOR_EACH (link, &waiting_peers)
        advanced |= pump(CONTAINER_OF(link, peer_t, lanes_link));
    if (list_is_empty(&waiting_peers))
        engine_set_idle(SERVICE_LANES);
    return advanced;
}

void lanes_start(void) { engine_set_service(SERVICE_LANES, &(service_t){.poll = poll_lanes}); }
void lanes_stop(void) { list_init(&waiting_peers); }
