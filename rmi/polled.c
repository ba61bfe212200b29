#include "rmi/polled.h"

#include "runtime/stream/errand.h"
#include "runtime/stream/inbox.h"
#include "runtime/stream/outbox.h"

#include <stdlib.h>

#define BLOCK_BYTES (64 * KIB)
/* Callers are told to slow down from the first size until the queue is back at the second. */
#define CONGESTED_BYTES (16 * MIB)
#define RELIEVED_BYTES (4 * MIB)
/* Methods pause whenever what waits to go out has grown by this much. */
#define BACKLOG_BYTES (32 * MIB)
#define STALL (100 * MILLISECOND)

/* Holds invocations, each followed by its arguments. */
typedef struct {
    list_t link;
    size_t room, used, taken;
    alignas(8) char bytes[];
} block_t;

static list_t blocks = LIST_INIT(blocks);
static size_t queued_bytes;
static bool pausing;

static size_t entry_bytes(const invocation_t *invocation)
{
    return sizeof *invocation + round_up(invocation->bytes, 8);
}

static block_t *block_with_room(size_t bytes)
{
    block_t *last = CONTAINER_OF(blocks.previous, block_t, link);

    if (!list_is_empty(&blocks) && last->room - last->used >= bytes)
        return last;
    size_t room = max_size(bytes, BLOCK_BYTES);

    last = malloc(sizeof *last + room);
    if (last) {
        last->room = room;
        last->used = last->taken = 0;
        list_append(&blocks, &last->link);
    }
    return last;
}

yd_status_t polled_add(const invocation_t *invocation, const void *args)
{
    size_t bytes = entry_bytes(invocation);
    block_t *block = queued_bytes > YD_MAX_QUEUED_BYTES ? NULL : block_with_room(bytes);

    if (!block)
        return ERROR(YD_ERR_NOMEM,
                     "rank %d has %zu bytes of polled methods waiting, and no room for more; the "
                     "limit is %zu. Have it call yd_poll.",
                     job.rank, queued_bytes, YD_MAX_QUEUED_BYTES);
    memcpy(block->bytes + block->used, invocation, sizeof *invocation);
    copy_small(block->bytes + block->used + sizeof *invocation, args, invocation->bytes);
    block->used += bytes;
    queued_bytes += bytes;
    peers.congested |= queued_bytes > CONGESTED_BYTES;
    engine_set_busy(SERVICE_POLLED_METHODS);
    return YD_OK;
}

static void announce_relief(void)
{
    peers.congested = false;
    LIST_FOR_EACH (link, &peers.all) {
        peer_t *peer = CONTAINER_OF(link, peer_t, all_link);

        if (peer->told_congested)
            outbox_touch(peer);
    }
}

/* One ordinary block stays, so that a steady trickle allocates nothing. */
static void drop_if_spent(block_t *block)
{
    if (block->taken < block->used)
        return;
    block->taken = block->used = 0;
    if (block->link.next != &blocks || block->room > BLOCK_BYTES) {
        list_remove(&block->link);
        free(block);
    }
}

static size_t run_first(void)
{
    block_t *block = CONTAINER_OF(blocks.next, block_t, link);

    /* The block that stayed may have been too small for what came next. */
    if (block->used == 0) {
        free(CONTAINER_OF(list_pop(&blocks), block_t, link));
        return 0;
    }
    const invocation_t *invocation = (const void *)(block->bytes + block->taken);
    size_t bytes = entry_bytes(invocation);

    invoke(invocation, invocation + 1);
    block->taken += bytes;
    queued_bytes -= bytes;
    drop_if_spent(block);
    return bytes;
}

static bool may_run(void)
{
    return queued_bytes && !on_progress_thread && !peers.method_running && !pausing;
}

/* A method can't be slowed down, so small requests with large replies are slowed between methods.
 * The receivers may be pausing too, or computing, so this gives up at a stall. */
COLD static void await_backlog(void)
{
    uint64_t moved_at = clock_now();

    pausing = true;
    for (size_t least = errands_backlog();
         peers.method_running || (least > BACKLOG_BYTES / 4 && clock_now() - moved_at < STALL);) {
        if (!engine_poll()) {
            engine_unlock();
            nanosleep(&(struct timespec){.tv_nsec = 20 * MICROSECOND}, NULL);
            engine_lock();
        }
        if (errands_backlog() < least) {
            least = errands_backlog();
            moved_at = clock_now();
        }
        engine_share();
    }
    pausing = false;
}

/* It runs those that were there when it began, so that it ends. */
static bool poll_queue(void)
{
    static size_t allowed = BACKLOG_BYTES;

    if (!may_run())
        return false;
    allowed = min_size(allowed, errands_backlog() + BACKLOG_BYTES);
    for (size_t left = queued_bytes; left;) {
        left -= run_first();
        if (UNLIKELY(errands_backlog() > allowed)) {
            await_backlog();
            allowed = errands_backlog() + BACKLOG_BYTES;
        }
    }
    if (peers.congested && queued_bytes < RELIEVED_BYTES)
        announce_relief();
    if (!queued_bytes)
        engine_set_idle(SERVICE_POLLED_METHODS);
    inbox_resume();
    return true;
}

static uint64_t doze_queue(void) { return may_run() ? 0 : NEVER; }

void polled_start(void)
{
    engine_set_service(SERVICE_POLLED_METHODS,
                       &(service_t){.poll = poll_queue, .doze = doze_queue});
}

void polled_stop(void)
{
    for (list_t *link; (link = list_pop(&blocks));)
        free(CONTAINER_OF(link, block_t, link));
    queued_bytes = 0;
}
