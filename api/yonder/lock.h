/* Locks. Include <yonder.h>.
 *
 * A lock is 8 aligned bytes of global memory that start as zeros, and that only these calls touch.
 * It is granted in the order in which requests reach its rank, and a waiter sends nothing while it
 * waits. It is held by a rank, so any thread may release it; it is not recursive, and a rank's
 * second request queues like anyone's. When a holder dies, the lock passes on.
 */
#ifndef YONDER_LOCK_H
#define YONDER_LOCK_H

#include <yonder/types.h>

YD_BEGIN_DECLS

typedef enum { YD_LOCK_EXCLUSIVE, YD_LOCK_SHARED } yd_lock_mode_t;

/**
 * Completes when this rank holds the lock. It then sees all that earlier holders did under it, by
 * transfers and by plain loads and stores on memory within reach.
 */
yd_status_t yd_lock(yd_ptr_t lock, yd_lock_mode_t mode, yd_req_t *req);

/** Takes the lock only if that needs no queueing. It waits for the answer: not inside a method. */
yd_status_t yd_trylock(yd_ptr_t lock, yd_lock_mode_t mode, bool *acquired);

/**
 * Completes this rank's transfers, as yd_flush_all does, and then releases the lock.
 * @return YD_ERR_STATE if this rank doesn't hold it. After a transfer's error it is still released.
 */
yd_status_t yd_unlock(yd_ptr_t lock, yd_req_t *req);

YD_END_DECLS

#endif
