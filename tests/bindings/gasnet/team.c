#include "tests/bindings/gasnet/client.h"

#include <gasnet_coll.h>

/* The team has the ranks of one parity, from the highest down. */
static void check_members(gex_TM_t team)
{
    gex_Rank_t size = (ranks + 1 - me % 2) / 2, highest = me % 2 + 2 * (size - 1),
               rank = (highest - me) / 2;
    gex_Rank_t target = (rank + 1) % size, sum;

    CHECK_EQ(gex_TM_QuerySize(team), size);
    CHECK_EQ(gex_TM_QueryRank(team), rank);
    for (gex_Rank_t i = 0; i < size; i++) {
        CHECK_EQ(gex_TM_TranslateRankToJobrank(team, i), highest - 2 * i);
        CHECK_EQ(gex_TM_TranslateRankToEP(team, i, 0).gex_rank, highest - 2 * i);
        CHECK_EQ(gex_TM_TranslateJobrankToRank(team, highest - 2 * i), i);
    }
    CHECK(ranks == 1 || gex_TM_TranslateJobrankToRank(team, 1 - me % 2) == GEX_RANK_INVALID);
    CHECK(!gex_TM_QueryCData(team));
    gex_TM_SetCData(team, &me);
    CHECK(gex_TM_QueryCData(team) == &me);

    *(gex_Rank_t *)mine = GEX_RANK_INVALID;
    gex_Coll_BarrierBlocking(team, 0);
    gex_RMA_PutBlockingVal(team, target, segment_of(highest - 2 * target), target, sizeof target,
                           0);
    gex_Event_Wait(gex_Coll_ReduceToAllNB(team, &sum, &me, GEX_DT_U32, sizeof me, 1, GEX_OP_ADD,
                                          NULL, NULL, 0));
    CHECK_EQ(sum, size * (me % 2 + highest) / 2);
    CHECK_EQ(*(gex_Rank_t *)mine, rank);
}

static void check_split(void)
{
    gex_TM_t team, alone = world;
    gex_Memvec_t scratch;

    size_t bytes = gex_TM_Split(&team, world, 0, 0, NULL, 0, GEX_FLAG_TM_SCRATCH_SIZE_RECOMMENDED);
    CHECK(bytes > 0);
    gex_TM_Split(&team, world, (int)me % 2, -(int)me, mine + 64, bytes, 0);
    check_members(team);

    gex_TM_Split(gex_TM_QueryRank(team) ? NULL : &alone, team, 0, 0, NULL, 0,
                 GEX_FLAG_TM_NO_SCRATCH);
    CHECK_EQ(alone != world, gex_TM_QueryRank(team) == 0);
    if (alone != world) {
        CHECK(gex_TM_QuerySize(alone) == 1 && gex_TM_QueryFlags(alone) == GEX_FLAG_TM_NO_SCRATCH);
        CHECK_EQ(gex_TM_Destroy(alone, &scratch, 0), 0);
    }
    CHECK(gex_TM_Destroy(team, &scratch, 0) != 0);
    CHECK(scratch.gex_addr == mine + 64 && scratch.gex_len == bytes);
}

/* The parent's ranks run backwards, so the two ways of naming members differ. */
static void check_create(gex_Flags_t naming)
{
    gex_EP_Location_t members[16];
    gex_TM_t parent, team;
    size_t count = 0;

    gex_TM_Split(&parent, world, 0, -(int)me, NULL, 0, GEX_FLAG_TM_NO_SCRATCH);
    for (gex_Rank_t rank = ranks; rank-- > 0 && count < LENGTH(members);)
        if (rank % 2 == me % 2)
            members[count++] = (gex_EP_Location_t){naming ? rank : ranks - 1 - rank, 0};
    gex_TM_Create(&team, 1, parent, members, count, NULL, 0, GEX_FLAG_TM_NO_SCRATCH | naming);
    check_members(team);
    gex_TM_Destroy(team, NULL, 0);
    gex_TM_Destroy(parent, NULL, 0);
}

void test_team(void)
{
    join(NULL, 0);
    check_split();
    check_create(0);
    check_create(GEX_FLAG_RANK_IS_JOBRANK);

    gex_TM_t pair = gex_TM_Pair(endpoint, 0);
    CHECK(pair != world && pair == gex_TM_Pair(endpoint, 0));
    gex_RMA_PutBlockingVal(pair, next, theirs + 8, me, 1, 0);
    barrier();
    CHECK_EQ(mine[8], previous);
}
