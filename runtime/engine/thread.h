/* The progress thread. It is *armed* when it sleeps until a neighbour rings or the network has
 * news. While the program polls, it *stands by* instead: nothing wakes it but a tick, at which it
 * looks whether the program has gone back to computing. So a wait begins and ends with no system
 * call. */
#ifndef RUNTIME_THREAD_H
#define RUNTIME_THREAD_H

#include "runtime/engine/engine.h"

typedef struct {
    atomic_bool armed; /* set with the engine's lock held, cleared by anyone */
    atomic_bool owed;  /* work was left that no message will announce */
    atomic_uint tests; /* calls that polled once and returned */
    atomic_bool watch_now; /* set by anyone, before thread_wake */
    atomic_bool stopping;
} progress_thread_t;

extern progress_thread_t progress_thread;

/* These three need no lock. */
yd_status_t thread_start(void);
void thread_stop(void);
void thread_wake(void);

/* Makes an armed thread look again. */
static inline void thread_disarm(void)
{
    if (atomic_load_explicit(&progress_thread.armed, memory_order_relaxed))
        thread_wake();
}

/* The caller returns to the program and leaves work behind: somebody must poll within a tick. */
static inline void thread_hand_over(void)
{
    atomic_store_explicit(&progress_thread.owed, true, memory_order_relaxed);
    thread_disarm();
}

#endif
