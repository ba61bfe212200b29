/* Notices. Include <yonder.h>.
 *
 * A transfer with YD_NOTIFY queues a notice at its target once it, and its thread's earlier ordered
 * transfers to that rank, have taken effect. Each notice is delivered once, to the oldest take that
 * matches; those from one source that match arrive in order. Taking one doesn't scan the others.
 */
#ifndef YONDER_NOTICE_H
#define YONDER_NOTICE_H

#include <yonder/types.h>

YD_BEGIN_DECLS

/** A rank keeps this many notices untaken. Past it, a transfer with YD_NOTIFY is YD_ERR_NOMEM. */
#define YD_MAX_NOTICES (1 << 24)

typedef struct {
    int source;
    uint64_t tag;
    yd_ptr_t ptr; /**< the transfer's pointer into this rank's memory; null for a method */
    size_t bytes; /**< moved in all; for a method, the size of its arguments */
} yd_notice_t;

/**
 * Takes the oldest notice from `source` with `tag`, either of which may be YD_ANY_RANK or
 * YD_ANY_TAG, waiting for one if need be. `out` may be NULL, or must last until completion.
 * @return YD_ERR_PEER if the source, or for YD_ANY_RANK every other rank, has died and left none.
 */
yd_status_t yd_notice_take(int source, uint64_t tag, yd_notice_t *out, yd_req_t *req);

/** The same for `count` notices. */
yd_status_t yd_notice_take_many(int source, uint64_t tag, size_t count, yd_notice_t *out,
                                yd_req_t *req);

/** Says whether a take would complete at once, and with which notice, without taking it. */
yd_status_t yd_notice_probe(int source, uint64_t tag, yd_notice_t *out, bool *found);

YD_END_DECLS

#endif
