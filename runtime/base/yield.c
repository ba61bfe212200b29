#include "runtime/base/yield.h"

#include "runtime/base/job.h"

#include <sched.h>

void yield_core(void)
{
    if (on_progress_thread)
        nanosleep(&(struct timespec){.tv_nsec = 20 * MICROSECOND}, NULL);
    else
        sched_yield();
}
