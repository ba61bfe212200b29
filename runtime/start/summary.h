/* YONDER_STATS: the job's totals, which rank 0 prints at the end. */
#ifndef RUNTIME_SUMMARY_H
#define RUNTIME_SUMMARY_H

#include "runtime/collective/team.h"

/* Collective, with the engine's lock. */
void summary_print(team_t *world);

#endif
