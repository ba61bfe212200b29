/* The locks that make accumulates atomic with each other. Each STRIPE_BYTES of a rank's global
 * memory has one of the rank's NODE_STRIPES locks. Any thread of any neighbour writes a lock;
 * taking it is an acquire and giving it back a release, which orders the data under it. */
#ifndef RUNTIME_APPLY_STRIPES_H
#define RUNTIME_APPLY_STRIPES_H

#include "runtime/apply/apply.h"
#include "runtime/node/node.h"

#define STRIPE_BYTES (64 * KIB)

/* The one or two locks that a thread holds. They are taken in the order of their addresses. */
typedef struct {
    atomic_uint *first, *second;
} stripes_t;

/* Takes a lock that was found held. */
void stripe_wait(atomic_uint *lock);

/* Hashed, so that arrays which lie a power of two apart don't share all their locks. */
static inline atomic_uint *stripe_of(apply_target_t target, ptrdiff_t offset)
{
    const uint64_t place = ((uint64_t)1 << YD_ABI_RANK_SHIFT) - 1;
    uint64_t number = ((target.ptr.bits + (uint64_t)offset) & place) / STRIPE_BYTES;
    uint64_t hash = (number * 0x9e3779b97f4a7c15U >> 32) * NODE_STRIPES >> 32;

    return &node.parts[target.index].stripes[hash].holder;
}

/* The locks of [low, high) from the target's pointer, a range of 1 to STRIPE_BYTES bytes. */
static inline stripes_t stripes_of(apply_target_t target, ptrdiff_t low, ptrdiff_t high)
{
    atomic_uint *a = stripe_of(target, low), *b = stripe_of(target, high - 1);
    return a < b ? (stripes_t){a, b} : (stripes_t){b, a};
}

static inline size_t magnitude(ptrdiff_t stride) { return (size_t)(stride < 0 ? -stride : stride); }

/* Whether `rows` blocks of `bytes` span and move at most STRIPE_BYTES. */
static inline bool stripe_fits(ptrdiff_t stride, size_t bytes, size_t rows)
{
    return (rows - 1) * max_size(magnitude(stride), bytes) + bytes <= STRIPE_BYTES;
}

/* The locks of such blocks, the first of which is at `offset` from the target's pointer. */
static inline stripes_t stripes_of_rows(apply_target_t target, ptrdiff_t offset, ptrdiff_t stride,
                                        size_t bytes, size_t rows)
{
    ptrdiff_t reach = (ptrdiff_t)(rows - 1) * stride;

    return stripes_of(target, offset + (reach < 0 ? reach : 0),
                      offset + (reach > 0 ? reach : 0) + (ptrdiff_t)bytes);
}

static inline void stripe_lock(atomic_uint *lock)
{
    unsigned holder = 0;

    if (UNLIKELY(!atomic_compare_exchange_strong_explicit(
            lock, &holder, (unsigned)node.index + 1, memory_order_acquire, memory_order_relaxed)))
        stripe_wait(lock);
}

static inline void stripes_lock(stripes_t stripes)
{
    stripe_lock(stripes.first);
    if (stripes.second != stripes.first)
        stripe_lock(stripes.second);
}

static inline void stripes_unlock(stripes_t stripes)
{
    if (stripes.second != stripes.first)
        atomic_store_explicit(stripes.second, 0, memory_order_release);
    atomic_store_explicit(stripes.first, 0, memory_order_release);
}

#endif
