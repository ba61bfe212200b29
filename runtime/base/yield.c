#include "runtime/base/yield.h"

#include "runtime/base/base.h"

#include <sched.h>

static THREAD_LOCAL bool naps;

void yield_by_napping(void) { naps = true; }

void yield_core(void)
{
    if (naps)
        nanosleep(&(struct timespec){.tv_nsec = 20 * MICROSECOND}, NULL);
    else
        sched_yield();
}
