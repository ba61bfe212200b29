/* The collectives that move data, many of them in flight, and members that disagree. */
#include "tests/api/support/support.h"

enum { IN_FLIGHT = 200 };

static void test_broadcast(yd_team_t team, size_t bytes, int root)
{
    char *data = zeros(bytes + 1);

    if (yd_team_rank(team) == root)
        pattern_fill(data, bytes, bytes);
    CHECK_OK(yd_broadcast(team, data, bytes, root, NULL));
    CHECK(pattern_holds(data, bytes, bytes) && data[bytes] == 0);
    free(data);
}

static void test_exchanges(yd_team_t team, size_t bytes, bool in_place)
{
    size_t size = (size_t)yd_team_size(team), rank = (size_t)yd_team_rank(team);
    char *all = zeros(size * bytes + 1), *apart = zeros(size * bytes);
    char *source = in_place ? all : apart;

    pattern_fill(source + rank * bytes, bytes, rank);
    CHECK_OK(yd_allgather(team, all, source + rank * bytes, bytes, NULL));
    for (size_t i = 0; i < size; i++) {
        CHECK(pattern_holds(all + i * bytes, bytes, i));
        pattern_fill(source + i * bytes, bytes, rank * size + i);
    }
    CHECK_OK(yd_alltoall(team, all, source, bytes, NULL));
    for (size_t i = 0; i < size; i++)
        CHECK(pattern_holds(all + i * bytes, bytes, i * size + rank));
    CHECK_EQ(all[size * bytes], 0);
    free(all);
    free(apart);
}

static void test_sizes(yd_team_t team, size_t most)
{
    int turn = 0;

    for (size_t bytes = 0; bytes < most; bytes = 3 * bytes + 1, turn++) {
        test_broadcast(team, 3 * bytes, turn % yd_team_size(team));
        test_exchanges(team, bytes, turn % 2);
    }
}

/* No rank leaves a barrier before the slowest has counted itself in. */
static void test_barrier_waits(void)
{
    region_t counter = region_make(REGION_SYMMETRIC, 8);

    for (int round = 0; round < 2 * ranks; round++) {
        int64_t count = 0;

        pause_for(round % ranks == me ? 0.002 : 0);
        CHECK_OK(yd_atomic(counter.at[0], &(int64_t){1}, &count, YD_INT64, YD_SUM, NULL, NULL));
        CHECK_OK(yd_barrier(YD_WORLD, NULL));
        CHECK_OK(yd_atomic(counter.at[0], NULL, &count, YD_INT64, YD_NO_OP, NULL, NULL));
        CHECK(count >= (round + 1) * ranks);
    }
    region_free(&counter);
}

/* Rank 0 starts none until the last rank has started all. Some block on one rank alone. */
static void test_many_in_flight(void)
{
    static yd_req_t reqs[IN_FLIGHT];
    static int values[IN_FLIGHT];
    region_t region = region_make(REGION_SYMMETRIC, 8);
    size_t index = 0;

    if (me == 0 && ranks > 1)
        CHECK_OK(yd_notice_take(ranks - 1, 1, NULL, NULL));
    for (int i = 0; i < IN_FLIGHT; i++) {
        yd_req_t *req = me == 0 && i % 7 == 0 ? NULL : &reqs[i];

        values[i] = i + me;
        if (i % 4 == 0)
            CHECK_OK(yd_broadcast(YD_WORLD, &values[i], sizeof(int), i % ranks, req));
        else if (i % 4 == 1)
            CHECK_OK(yd_allreduce(YD_WORLD, &values[i], &values[i], 1, YD_INT32, YD_MIN, req));
        else if (i % 4 == 2)
            CHECK_OK(yd_barrier(YD_WORLD, req));
        else
            CHECK_OK(req ? yd_complete_start(YD_WORLD, req) : yd_complete(YD_WORLD));
    }
    if (me > 0 && me == ranks - 1) {
        CHECK_OK(yd_test_any(reqs, IN_FLIGHT, &index));
        CHECK_EQ(index, IN_FLIGHT);
        CHECK_OK(yd_put(region.at[0], NULL, 0, NOTIFY(0, 1), NULL));
    }
    CHECK_OK(yd_wait(&reqs[IN_FLIGHT - 1]));
    for (int i = 0; i < IN_FLIGHT; i++) {
        bool done = false;

        CHECK_OK(yd_test(&reqs[i], &done));
        CHECK(done);
        CHECK_EQ(values[i], i + (i % 4 == 0 ? i % ranks : i % 4 == 1 ? 0 : me));
    }
    region_free(&region);
}

/* One rank, `odd`, differs from the rest. */
static void test_disagreements(bool odd, size_t count)
{
    int32_t *data = zeros((count + 1) * sizeof *data * (size_t)ranks);
    size_t bytes = count * sizeof *data;
    yd_status_t bad = odd ? YD_ERR_ARG : YD_ERR_MISMATCH;
    yd_team_t all = YD_WORLD;
    yd_req_t req;

    pattern_fill(data, bytes, (uint64_t)me);
    CHECK_REFUSED(yd_allreduce(all, data, data, count + odd, YD_INT32, YD_SUM, NULL),
                  YD_ERR_MISMATCH, "yd_allreduce");
    CHECK_STATUS(yd_allreduce(all, data, data, count, odd ? YD_FLOAT : YD_INT32, YD_SUM, NULL),
                 YD_ERR_MISMATCH);
    CHECK_STATUS(yd_scan(all, data, data, count, YD_INT32, odd ? YD_MAX : YD_SUM, NULL),
                 YD_ERR_MISMATCH);
    CHECK_STATUS(yd_broadcast(all, data, bytes, odd, NULL), YD_ERR_MISMATCH);
    CHECK_STATUS(yd_alltoall(all, data, data, odd ? 0 : bytes, NULL), YD_ERR_MISMATCH);
    CHECK_STATUS(odd ? yd_barrier(all, NULL) : yd_broadcast(all, data, bytes, 0, NULL),
                 YD_ERR_MISMATCH);
    /* Every member can give the cause, since the first to print may end the job. */
    CHECK_REFUSED(yd_broadcast(all, odd ? NULL : data, bytes, 0, NULL), bad, "NULL");
    CHECK_REFUSED(yd_reduce(all, data, data, count, YD_INT32, YD_SUM, odd ? 4242 : 0, NULL), bad,
                  "4242");
    yd_status_t status = yd_broadcast(all, data, bytes - odd, 0, &req);

    CHECK_STATUS(status == YD_OK ? yd_wait(&req) : status, YD_ERR_MISMATCH);
    CHECK(pattern_holds(data, bytes, (uint64_t)me));
    test_broadcast(all, bytes, 0);
    free(data);
}

static void test_bad_everywhere(void)
{
    double data[4] = {0};
    yd_team_t all = YD_WORLD;

    CHECK_REFUSED(yd_broadcast(all, data, 8, -1, NULL), YD_ERR_ARG, "root");
    CHECK_STATUS(yd_barrier(NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_barrier((yd_team_t)data, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_allreduce(all, data, data, 1, YD_DOUBLE, YD_XOR, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_allreduce(all, data, data, 1, YD_DOUBLE, YD_REPLACE, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_allreduce(all, data, data, 1, YD_DOUBLE, YD_NO_OP, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_allreduce(all, data + 1, data, 2, YD_DOUBLE, YD_SUM, NULL), YD_ERR_ARG);
    CHECK(yd_allreduce(all, data, data, SIZE_MAX / 4, YD_DOUBLE, YD_SUM, NULL) != YD_OK);
    CHECK(yd_allgather(all, data, data, SIZE_MAX / 2 + 2, NULL) != YD_OK);
    CHECK_OK(yd_allreduce(all, NULL, NULL, 0, YD_DOUBLE, YD_SUM, NULL));
}

int main(void)
{
    yd_team_t shuffled;

    job_start();
    test_sizes(YD_WORLD, 300 * KIB);
    test_sizes(YD_NODE, 20 * KIB);
    CHECK_OK(yd_team_split(YD_WORLD, 0, me % 2, &shuffled));
    test_sizes(shuffled, 100 * KIB);
    CHECK_OK(yd_team_free(&shuffled));
    test_barrier_waits();
    test_many_in_flight();
    if (ranks > 1) {
        test_disagreements(me == 0, 1);
        test_disagreements(me == ranks - 1, 30000);
    }
    test_bad_everywhere();
    return job_end();
}
