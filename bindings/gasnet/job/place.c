#include "bindings/gasnet/job/place.h"

#include "bindings/gasnet/job/job.h"

/* This rank's neighbourhood, or its host. */
typedef struct {
    struct gexy_rank_info *members;
    gex_Rank_t size, my_index;
    gex_Rank_t number, total; /* which one it is, and of how many */
} group_t;

static group_t neighbourhood, host;

static void consider(const char *call, group_t *group, int rank, int number)
{
    if ((gex_Rank_t)number >= group->total)
        group->total = (gex_Rank_t)number + 1;
    if ((gex_Rank_t)number != group->number)
        return;
    if (rank == yd_rank())
        group->my_index = group->size;
    group->members =
        must_have(call, realloc(group->members, (group->size + 1) * sizeof *group->members));
    group->members[group->size++].gex_jobrank = (gex_Rank_t)rank;
}

void place_start(const char *call)
{
    yd_place_t place;

    CHECK(call, yd_rank_place(yd_rank(), &place));
    neighbourhood.number = (gex_Rank_t)place.node;
    host.number = (gex_Rank_t)place.machine;
    for (int rank = 0; rank < yd_size(); rank++) {
        CHECK(call, yd_rank_place(rank, &place));
        consider(call, &neighbourhood, rank, place.node);
        consider(call, &host, rank, place.machine);
    }
}

static void give(gex_Rank_t *out, gex_Rank_t value)
{
    if (out)
        *out = value;
}

static void describe(const char *call, const group_t *group, gex_RankInfo_t **info_p,
                     gex_Rank_t *count_p, gex_Rank_t *index_p)
{
    check_started(call);
    if (info_p)
        *info_p = group->members;
    give(count_p, group->size);
    give(index_p, group->my_index);
}

void gex_System_QueryNbrhdInfo(gex_RankInfo_t **info_p, gex_Rank_t *count_p, gex_Rank_t *index_p)
{
    describe(__func__, &neighbourhood, info_p, count_p, index_p);
}

void gex_System_QueryHostInfo(gex_RankInfo_t **info_p, gex_Rank_t *count_p, gex_Rank_t *index_p)
{
    describe(__func__, &host, info_p, count_p, index_p);
}

void gex_System_QueryMyPosition(gex_Rank_t *nbrhd_count_p, gex_Rank_t *nbrhd_index_p,
                                gex_Rank_t *host_count_p, gex_Rank_t *host_index_p)
{
    check_started(__func__);
    give(nbrhd_count_p, neighbourhood.total);
    give(nbrhd_index_p, neighbourhood.number);
    give(host_count_p, host.total);
    give(host_index_p, host.number);
}
