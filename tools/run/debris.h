/* The files that killed ranks can leave behind. */
#ifndef TOOLS_RUN_DEBRIS_H
#define TOOLS_RUN_DEBRIS_H

#include "tools/run/plan.h"

/* Before the first rank starts. */
void debris_start(void);
/* After the last has ended. */
void debris_remove(const plan_t *plan);

#endif
