/* What a program can ask about its job: where the ranks run, and what carries out a transfer. */
#include "tests/api/support/element.h"

static yd_agent_t agent(yd_ptr_t target, yd_xfer_kind_t kind, yd_type_t type, yd_op_t op)
{
    yd_agent_t out = (yd_agent_t)-1;

    CHECK_OK(yd_xfer_query(target, kind, type, op, &out));
    return out;
}

static void test_places(const region_t *heap)
{
    yd_place_t own, place;
    int nodes = 0, neighbours = 0;

    CHECK_OK(yd_rank_place(me, &own));
    for (int rank = 0; rank < ranks; rank++) {
        CHECK_OK(yd_rank_place(rank, &place));
        CHECK(place.node >= 0 && place.node <= nodes);
        nodes += place.node == nodes;
        CHECK_EQ(place.machine, 0);
        CHECK_EQ(yd_ptr_local(heap->at[rank]) != NULL, place.node == own.node);
        CHECK_EQ(yd_team_translate(YD_WORLD, rank, YD_NODE),
                 place.node == own.node ? neighbours++ : YD_NO_RANK);
    }
    CHECK_EQ(yd_team_size(YD_NODE), neighbours);
    CHECK_REFUSED(yd_rank_place(ranks, &place), YD_ERR_ARG, "yd_rank_place");
}

static void test_agents(yd_ptr_t target)
{
    bool direct = yd_ptr_local(target) != NULL;

    CHECK_EQ(agent(target, YD_XFER_PUT, 0, 0) == YD_BY_CPU, direct);
    CHECK_EQ(agent(target, YD_XFER_GET, 0, 0) == YD_BY_CPU, direct);
    CHECK_EQ(agent(target, YD_XFER_ATOMIC, YD_INT64, YD_SUM) == YD_BY_CPU, direct);
    CHECK_EQ(agent(target, YD_XFER_CAS, YD_UINT32, 0) == YD_BY_CPU, direct);
    CHECK_EQ(agent(target, YD_XFER_ATOMIC, YD_COMPLEX_DOUBLE, YD_SUM), YD_BY_SOFTWARE);
    CHECK(direct || agent(target, YD_XFER_ACC, YD_DOUBLE, YD_SUM) == YD_BY_SOFTWARE);
}

static void test_nobody_means_refused(yd_ptr_t target)
{
    const yd_ptr_t odd = yd_ptr_add(target, 1);

    for (yd_type_t type = 0; (int)type < TYPES; type++) {
        for (yd_op_t op = 0; (int)op < OPS; op++) {
            bool defined = element_takes(type, op);

            CHECK_EQ(agent(target, YD_XFER_ATOMIC, type, op) != YD_BY_NOBODY, defined);
            CHECK_EQ(agent(odd, YD_XFER_GET_ACC, type, op) != YD_BY_NOBODY, defined);
        }
        CHECK_EQ(agent(odd, YD_XFER_CAS, type, 0) != YD_BY_NOBODY, element_bytes(type) == 1);
    }
}

int main(void)
{
    size_t dead = 1;

    job_start();
    for (region_kind_t kind = 0; kind < REGION_KINDS; kind++) {
        region_t region = region_make(kind, 64);

        if (kind != REGION_EXPOSED)
            test_places(&region);
        for (int rank = 0; rank < ranks; rank++) {
            CHECK(kind != REGION_EXPOSED || rank == me || !yd_ptr_local(region.at[rank]));
            test_agents(region.at[rank]);
            test_nobody_means_refused(region.at[rank]);
        }
        region_free(&region);
    }
    CHECK_OK(yd_dead_ranks(NULL, 0, &dead));
    CHECK_EQ(dead, 0);
    return job_end();
}
