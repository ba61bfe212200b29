/* Giving the core to the holder of a lock. */
#ifndef RUNTIME_YIELD_H
#define RUNTIME_YIELD_H

/* The progress thread naps instead. Behind a program that goes on to compute, a thread that has
 * yielded waits for the kernel's next tick, whereas one that wakes preempts. */
void yield_core(void);

#endif
