/* The state of each rank, and the rules that turn their endings into the job's. Main thread only.
 */
#ifndef TOOLS_RUN_RANKS_H
#define TOOLS_RUN_RANKS_H

#include "tools/run/news.h"
#include "tools/run/plan.h"

#include <stdint.h>
#include <sys/types.h>

void ranks_start(const plan_t *plan);
void ranks_spawn(int rank);

void ranks_hear(const news_t *news);
/* `pid` may be any child. */
void ranks_ended(pid_t pid, int wait_status);
/* Does what is due, and returns when something next will be. */
uint64_t ranks_act_on_time(void);

void ranks_signal(int number);
/* Ends the job because the launcher got a signal. */
void ranks_interrupt(int number, bool ranks_have_it);

int ranks_running(void);
bool ranks_ending(void);

/* Once no rank runs: prints why the job ended, if it ended early. */
void ranks_give_verdict(void);
int ranks_status(void);

#endif
