/* Starting a rank's process. */
#ifndef TOOLS_RUN_SPAWN_H
#define TOOLS_RUN_SPAWN_H

#include "tools/run/plan.h"

#include <sys/types.h>

/* Makes sure of descriptors for `size` ranks. */
void spawn_prepare(int size);

/* -1, with errno set, if there is no process. A program that can't be run is reported as news. */
pid_t spawn_rank(const plan_t *plan, int rank);

#endif
