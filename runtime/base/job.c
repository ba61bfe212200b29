#include "runtime/base/job.h"

job_t job;
THREAD_LOCAL bool on_progress_thread;

void job_describe_phase(void)
{
    if (job.phase == JOB_NEW)
        error_describe("Yonder isn't running yet. Call yd_init first.");
    else
        error_describe("Yonder has ended and can't start again. Make this call before the last "
                       "yd_finalize.");
}
