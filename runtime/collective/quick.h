/* The short cut of a blocking barrier or a short allreduce among a few neighbours: it posts its
 * ballot, and watches the others' for a moment with nothing else in the loop. */
#ifndef RUNTIME_QUICK_H
#define RUNTIME_QUICK_H

#include "runtime/collective/collective.h"

typedef enum {
    QUICK_DECLINED,
    QUICK_POSTED, /* a member is late or disagrees, so the general path has to go on from here */
    QUICK_DONE
} quick_t;

quick_t quick_collective(team_t *team, const collective_args_t *args);

#endif
