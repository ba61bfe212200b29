/* An errand is a message of any size, and the answer that it may need. It goes out in parts, as the
 * window allows, so memory stays bounded at both ends. */
#ifndef RUNTIME_ERRAND_H
#define RUNTIME_ERRAND_H

#include "runtime/layout/layout.h"
#include "runtime/stream/outbox.h"

typedef enum {
    ANSWER_NONE,
    ANSWER_STATUS,
    ANSWER_DATA, /* `total` bytes, part by part; half as many for a compare-and-swap */
    ANSWER_REPLY /* up to `head.extra` bytes, whenever the target likes */
} answer_t;

/* What to send. A NULL layout is contiguous. Nothing here is used once errand_start returns, except
 * the memory at `source`, `result` and `reply_bytes`. */
typedef struct {
    record_t head; /* the header's kind, flags, type and op, the subject, and `tag` and `extra` */
    size_t total;
    size_t element; /* parts hold whole ones; 0 = 1 */
    const layout_t *remote_layout, *source_layout, *result_layout;
    const void *source; /* NULL if the message has no data */
    const void *scale;  /* applied to the source, whose type is the header's */
    void *result;
    size_t *reply_bytes;
    lane_t lane;
    answer_t answer;
    bool flushed;     /* a flush waits until it has taken effect */
    bool copy_source; /* the source won't last */
    bool source_on_device, result_on_device;
    /* Called once, perhaps at once, with the detail text set on an error. If it is NULL, the next
     * flush waits for the answer and gets the error. */
    void (*done)(void *owner, yd_status_t status);
    void *owner;
} order_t;

void errands_start(void);
void errands_stop(void);

/* The memory that unfinished errands take up. */
size_t errands_backlog(void);

/* Before an operation of the program: connects, and slows a thread that has outrun its target, for
 * which it drops the lock. Inside a method it checks YD_MAX_QUEUED_BYTES instead. */
yd_status_t errand_admit(peer_t *peer, const char *call);

/* Whether a small record may go straight into the batch, with nothing that it must follow. */
static inline bool errand_lane_is_clear(const peer_t *peer)
{
    return peer->link && !peer->cause && !peer->queued && list_is_empty(&peer->streaming) &&
           outbox_has_room(peer);
}

/* It never waits. Errors, such as a dead peer, go to `done`. */
void errand_start(peer_t *peer, const order_t *order);

/* Whether an errand that a flush covers, with a ticket up to `ticket`, hasn't gone out in full; and
 * whether one hasn't finished. */
bool errands_unsent(const peer_t *peer, uint64_t ticket);
bool errands_unfinished(const peer_t *peer, uint64_t ticket);

/* The transport has finished with a payload. */
void errand_payload_sent(uint64_t token);
/* Fails every errand of a dead peer. */
void errands_fail(peer_t *peer);

/* A RECORD_ANSWER: where its payload can go, or NULL; and serving it, false if it is malformed. */
void *errand_place_answer(peer_t *peer, const record_t *record);
bool errand_take_answer(peer_t *peer, const record_t *record);

#endif
