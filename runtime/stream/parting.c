#include "runtime/stream/parting.h"

#include "runtime/stream/death.h"
#include "runtime/stream/inbox.h"
#include "runtime/stream/outbox.h"

/* The subject of a RECORD_PARTING. */
enum { PARTING_FINALIZING, PARTING_LEAVING };
/* A peer that closes may take the last acknowledgement with it. */
#define FAREWELL_LIMIT (3 * SECOND)

static served_t serve_parting(peer_t *peer, const record_t *record)
{
    peer->finalizing = true;
    peer->left |= record->subject == PARTING_LEAVING;
    return SERVED;
}

void parting_start(void) { inbox_set_handler(RECORD_PARTING, (handler_t){.serve = serve_parting}); }

static bool has_left(const peer_t *peer)
{
    return peer->dead || peer->rank == job.rank ||
           (peer->index >= 0 && node.parts[peer->index].left);
}

static bool is_finalizing(const peer_t *peer) { return peer->finalizing || has_left(peer); }

static bool has_heard(const peer_t *peer)
{
    return has_left(peer) || peer->left || peer->acked >= peer->written || !peer->link;
}

typedef bool peer_test_t(const peer_t *peer);

static const peer_t *first_failing(peer_test_t *const *test)
{
    LIST_FOR_EACH (link, &peers.all)
        if (!(*test)(CONTAINER_OF(link, peer_t, all_link)))
            return CONTAINER_OF(link, peer_t, all_link);
    return NULL;
}

static bool all_pass(void *test) { return !first_failing(test); }

static void describe_first(void *test, text_t *text)
{
    text_add(text, "rank %d", first_failing(test)->rank);
}

static void wait_for_all(peer_test_t *test, const char *call, uint64_t deadline)
{
    wait_until_over(&(wait_t){call, all_pass, describe_first, &test, deadline});
}

/* Over the network, one that only sends to this rank would otherwise wait for an acknowledgement.
 */
static bool expects_farewell(peer_t *peer)
{
    if (peer->cause || peer->rank == job.rank)
        return false;
    return peer->link || (peer->index < 0 && peer->frames && peer_ready(peer) == YD_OK);
}

void parting_finalize(bool barrier_passed, const char *call)
{
    /* The ranks may not agree on who lives, so each hears from every other itself. */
    if (!barrier_passed) {
        for (int rank = 0; rank < job.size; rank++)
            death_tell(peer_get(rank), RECORD_PARTING, 0, PARTING_FINALIZING);
        wait_for_all(is_finalizing, call, 0);
    }
    peers.leaving = true;
    /* What lies in a ring outlives its sender, so only a backlog has to be waited for. */
    LIST_FOR_EACH (link, &peers.all) {
        peer_t *peer = CONTAINER_OF(link, peer_t, all_link);

        if (expects_farewell(peer)) {
            outbox_add(peer, &(record_t){.header.kind = RECORD_PARTING, .subject = PARTING_LEAVING},
                       NULL);
            peer->want_ack = peer->index < 0;
            if (outbox_send(peer))
                peer->acked = peer->written;
            else if (peer->index >= 0)
                death_tell(peer, RECORD_PARTING, 0, PARTING_LEAVING);
        }
    }
    wait_for_all(has_heard, call, clock_now() + FAREWELL_LIMIT);
    outbox_send_all();
    node_own_part()->left = true;
}

void parting_resign(const char *call)
{
    peers.leaving = true;
    for (int rank = 0; rank < job.size; rank++)
        death_tell(peer_get(rank), RECORD_DEATH, DEATH_RESIGNED, (uint64_t)job.rank);
    wait_for_all(has_heard, call, clock_now() + FAREWELL_LIMIT);
    node_own_part()->dead = true;
}
