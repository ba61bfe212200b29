/* The facts about the job that PMIx hands to each rank. Yonder reads only the size; the rest is for
 * MPI. */
#ifndef TOOLS_RUN_DESCRIBE_H
#define TOOLS_RUN_DESCRIBE_H

#include "tools/run/plan.h"

#include <pmix.h>

/* Fills `out` with an array of pmix_info_t, which the caller destructs. */
pmix_status_t describe_job(const plan_t *plan, pmix_data_array_t *out);

#endif
