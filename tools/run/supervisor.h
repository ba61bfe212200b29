/* The process that starts the ranks and waits for what happens to them. */
#ifndef TOOLS_RUN_SUPERVISOR_H
#define TOOLS_RUN_SUPERVISOR_H

#include "tools/run/plan.h"

/* What the guard writes to the lifeline, a pipe that closes if the guard is killed. */
typedef struct {
    int number;
    int ranks_have_it;
} relayed_signal_t;

/* Exits with the job's status, or by SIGINT if that ended the job. */
_Noreturn void supervisor_run(const plan_t *plan, int lifeline, void (*clean_up)(const plan_t *));

#endif
