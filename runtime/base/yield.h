/* Giving the core to the holder of a lock. */
#ifndef RUNTIME_YIELD_H
#define RUNTIME_YIELD_H

/* From now on this thread naps where it would yield. Behind a program that goes on to compute, a
 * thread that has yielded waits for the kernel's next tick, whereas one that wakes preempts. */
void yield_by_napping(void);

void yield_core(void);

#endif
