/* The leaders of a team's groups fold their ballots by recursive doubling, over messages. Each
 * keeps a place for every round of two collectives, since none runs further ahead than that. */
#ifndef RUNTIME_RELAY_H
#define RUNTIME_RELAY_H

#include "runtime/collective/team.h"

/* One leader's way through the rounds. A zeroed one is at the start. */
typedef struct {
    int round;
    bool sent;
} relay_t;

void relay_start(void);
void relay_stop(void);

/* Says whether `ballot`, whose sequence is set, has become the whole team's. */
bool relay_advance(relay_t *relay, team_t *team, ballot_t *ballot, tally_rule_t *rule);

#endif
