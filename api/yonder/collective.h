/* Collectives. Include <yonder.h>.
 *
 * A team's collectives match in the order in which each member starts them, blocking or not. Any
 * number may be in flight; they finish in that order, even while their callers compute. None
 * completes before every member has started it, because the members first compare their arguments:
 * if those differ, or one member's are bad, all get an error and no data changes. A team with a
 * dead member gives YD_ERR_PEER.
 *
 * Reductions combine in rank order, in a fixed grouping: every member gets the same bits, and so
 * does every run with the same placement of ranks. They take every operation but YD_REPLACE and
 * YD_NO_OP. `dst` may be `src`, but must not overlap it otherwise. A root is a rank in the team.
 */
#ifndef YONDER_COLLECTIVE_H
#define YONDER_COLLECTIVE_H

#include <yonder/types.h>

YD_BEGIN_DECLS

/** Completes when every member has started it. It does not complete transfers. */
yd_status_t yd_barrier(yd_team_t team, yd_req_t *req);

/** yd_flush_all, then a barrier. A transfer's error is returned after the barrier. */
yd_status_t yd_complete(yd_team_t team);
yd_status_t yd_complete_start(yd_team_t team, yd_req_t *req);

yd_status_t yd_broadcast(yd_team_t team, void *data, size_t bytes, int root, yd_req_t *req);

/** `dst` is used at the root only. */
yd_status_t yd_reduce(yd_team_t team, void *dst, const void *src, size_t count, yd_type_t type,
                      yd_op_t op, int root, yd_req_t *req);
yd_status_t yd_allreduce(yd_team_t team, void *dst, const void *src, size_t count, yd_type_t type,
                         yd_op_t op, yd_req_t *req);
/** Member i gets the reduction over members 0 to i. */
yd_status_t yd_scan(yd_team_t team, void *dst, const void *src, size_t count, yd_type_t type,
                    yd_op_t op, yd_req_t *req);

/** Block i of `dst` is member i's `src`. Each has `bytes`; `src` may be the caller's own block. */
yd_status_t yd_allgather(yd_team_t team, void *dst, const void *src, size_t bytes, yd_req_t *req);
/** Block i of member j's `dst` is block j of member i's `src`. Each block has `bytes`. */
yd_status_t yd_alltoall(yd_team_t team, void *dst, const void *src, size_t bytes, yd_req_t *req);

YD_END_DECLS

#endif
