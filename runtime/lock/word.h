/* A lock's word. It is 0 while the lock is free. A sole holder that nobody waits for is named in
 * the word, so that a neighbour takes and releases it with one instruction. As soon as a second
 * rank wants it, the lock's own rank marks the word as managed and keeps a queue; only that rank
 * changes a managed word. */
#ifndef RUNTIME_LOCK_WORD_H
#define RUNTIME_LOCK_WORD_H

#include "runtime/base/base.h"

#include <yonder/lock.h>

/* Unlikely to be there by accident. */
#define WORD_HELD ((uint64_t)0x4c6b0001 << 32)
#define WORD_MANAGED ((uint64_t)0x4c6b0002 << 32)
#define WORD_SHARED ((uint64_t)1 << 31)

static inline uint64_t word_held_by(int rank, yd_lock_mode_t mode)
{
    return WORD_HELD | (mode == YD_LOCK_SHARED ? WORD_SHARED : 0) | (uint64_t)rank;
}

static inline bool word_swap(void *word, uint64_t from, uint64_t to)
{
    return atomic_compare_exchange_strong((_Atomic uint64_t *)word, &from, to);
}

#endif
