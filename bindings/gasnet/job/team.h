#ifndef BINDINGS_GASNET_TEAM_H
#define BINDINGS_GASNET_TEAM_H

#include "bindings/gasnet/base/context.h"

typedef struct {
    struct gexy_team head;
    uint32_t magic;
    yd_team_t yonder; /* NULL in a pair, which has no collectives */
    gex_Rank_t rank;
    gex_Flags_t flags;
    gex_Memvec_t scratch;
    const void *cdata;
} team_t;

enum { TEAM_MAGIC = 0x7465616d };

/* Every rank of the job, in order. */
extern struct gexy_peer *peers;

void team_start(const char *call);

/* Refuses a pair. */
team_t *checked_team(const char *call, gex_TM_t tm);

_Noreturn void fail_member(const char *call, gex_TM_t tm, gex_Rank_t rank);

/* Takes a pair too. */
static inline const struct gexy_peer *checked_member(const char *call, gex_TM_t tm, gex_Rank_t rank)
{
    if (!tm || ((team_t *)tm)->magic != TEAM_MAGIC || rank >= tm->size)
        fail_member(call, tm, rank);
    return tm->members[rank];
}

#endif
