/* Locks, at the rank that takes them and at the rank that has their memory. */
#ifndef RUNTIME_LOCK_H
#define RUNTIME_LOCK_H

#include <yonder/lock.h>

void lock_home_start(void);
void lock_home_stop(void);
void lock_stop(void);

/* These take the engine's lock. With `acquired`, the request is only a try. */
yd_status_t lock_acquire(yd_ptr_t lock, yd_lock_mode_t mode, bool *acquired, yd_req_t *req);
yd_status_t lock_release(yd_ptr_t lock, yd_req_t *req);

#endif
