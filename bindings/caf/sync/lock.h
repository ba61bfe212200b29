#ifndef CAF_LOCK_H
#define CAF_LOCK_H

#include "bindings/caf/memory/coarray.h"

/* Leaves word, on each lock that this image holds, that it has stopped or failed. */
void caf_locks_abandon(caf_stat_t status);

/* The two ends of a CRITICAL construct. */
void caf_critical_enter(const caf_coarray_t *coarray, const caf_report_t *report);
void caf_critical_leave(const caf_coarray_t *coarray, const caf_report_t *report);

/* The `note` of the caf_lock_t at `lock`. */
static inline yd_ptr_t caf_lock_note(yd_ptr_t lock)
{
    return yd_ptr_add(lock, offsetof(caf_lock_t, note));
}

#endif
