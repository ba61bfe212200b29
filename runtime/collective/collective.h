/* Running collectives. With the engine's lock. */
#ifndef RUNTIME_COLLECTIVE_H
#define RUNTIME_COLLECTIVE_H

#include "runtime/base/job.h"
#include "runtime/collective/team.h"

/* A member's checked arguments. */
typedef struct {
    const char *call;
    collective_kind_t kind;
    collective_kind_t does; /* a barrier to an all-to-all: how the data moves */
    bool flushes;           /* first completes this rank's transfers */
    yd_status_t verdict;    /* an error of this member, with the detail text set */
    void *dst;
    const void *src;
    size_t count, bytes; /* `bytes` is one member's share */
    int root;
    const operation_t *operation;
} collective_args_t;

static inline intent_t collective_intent(const collective_args_t *args)
{
    bool computes = args->operation && args->verdict == YD_OK;

    return (intent_t){.count = args->count,
                      .root = args->root,
                      .operation = computes ? ballot_name_operation(args->operation) : 0,
                      .rank = job.rank,
                      .kind = args->kind};
}

/* A member with a bad verdict still takes part, so that the others don't wait for ever. It gets its
 * error at once. */
yd_status_t collective_run(team_t *team, const collective_args_t *args, yd_req_t *req);

/* Frees those that never finished. */
void collectives_stop(void);

#endif
