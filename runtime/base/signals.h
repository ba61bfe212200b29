/* The program's signals go to the program's threads. A new thread inherits its creator's mask, so
 * whatever may start one, in Yonder or in a library, runs between these two calls. */
#ifndef RUNTIME_SIGNALS_H
#define RUNTIME_SIGNALS_H

#include "runtime/base/base.h"

#include <signal.h>

/* Gives the mask to restore. A fault is still the thread's own to take. */
static inline sigset_t signals_block(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    sigset_t blocked, previous;

    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    return previous;
}

static inline void signals_restore(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

#endif
