/* The files and memory that killed ranks can leave behind. */
#ifndef TOOLS_RUN_DEBRIS_H
#define TOOLS_RUN_DEBRIS_H

#include "tools/run/plan.h"

#include <sys/types.h>

/* Before the first rank starts. */
void debris_start(void);
/* A rank has failed or been killed. */
void debris_suspect(pid_t pid);
/* After the last has ended. */
void debris_remove(const plan_t *plan);

#endif
