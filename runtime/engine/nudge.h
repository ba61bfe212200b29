/* A thread that does nothing but wake. The kernel lets the progress thread preempt a computing
 * program only if it hasn't just had its share of the core; otherwise it waits for the scheduler's
 * next look, which may be a tick of 4 ms away. Any thread's waking is such a look. */
#ifndef RUNTIME_NUDGE_H
#define RUNTIME_NUDGE_H

/* For the progress thread alone. Has the scheduler look every half millisecond, for a few more. */
void nudge_keep_going(void);
void nudge_stop(void);

#endif
