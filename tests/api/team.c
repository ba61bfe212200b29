/* Teams: splitting, making one from a list, translation, and independence from each other. */
#include "tests/api/support/support.h"

enum { THREADS = 3, ROUNDS = 15 };

/* The members are `count` world ranks, from `first` in steps of `step`. */
static void check_members(yd_team_t team, int first, int step, int count)
{
    int *members = zeros((size_t)count * sizeof *members);

    CHECK_EQ(yd_team_size(team), count);
    CHECK_EQ(first + step * yd_team_rank(team), me);
    CHECK_OK(yd_allgather(team, members, &me, sizeof me, NULL));
    for (int i = 0; i < count; i++) {
        CHECK_EQ(members[i], first + step * i);
        CHECK_EQ(yd_team_translate(team, i, YD_WORLD), members[i]);
        CHECK_EQ(yd_team_translate(YD_WORLD, members[i], team), i);
    }
    CHECK_EQ(yd_team_translate(team, count, YD_WORLD), YD_NO_RANK);
    CHECK_EQ(yd_team_translate(team, -1, YD_WORLD), YD_NO_RANK);
    free(members);
}

/* The halves make different numbers of allocations, of different sizes. */
static void check_own_memory(yd_team_t team)
{
    int size = yd_team_size(team), rank = yd_team_rank(team);
    int after = yd_team_translate(team, (rank + 1) % size, YD_WORLD);

    for (int round = 0; round <= me % 2; round++) {
        yd_ptr_t own;

        CHECK_OK(yd_alloc(team, (size_t)(1 + me % 2) * 5000, NULL, &own));
        CHECK_OK(yd_put(yd_ptr_on(own, after), &rank, sizeof rank, NULL, NULL));
        CHECK_OK(yd_complete(team));
        CHECK_EQ(*(int *)yd_ptr_local(own), (rank + size - 1) % size);
        CHECK_REFUSED(yd_team_free(&team), YD_ERR_STATE, "yd_team_free");
        CHECK_OK(yd_free(team, own));
    }
}

static void test_split(void)
{
    int count = (ranks + 1 - me % 2) / 2, last = me % 2 + 2 * (count - 1);
    yd_team_t half, again, stale;

    CHECK_OK(yd_team_split(YD_WORLD, 1000 * (me % 2), -me, &half));
    check_members(half, last, -2, count);
    CHECK(ranks == 1 || yd_team_translate(YD_WORLD, me ^ 1, half) == YD_NO_RANK);
    CHECK_OK(yd_team_split(half, 0, 7, &again));
    stale = half;
    CHECK_OK(yd_team_free(&half));
    CHECK(half == NULL);
    check_members(again, last, -2, count);
    check_own_memory(again);
    CHECK_OK(yd_team_free(&again));
    CHECK(yd_team_rank(stale) == -1 && yd_team_size(stale) == -1);
    CHECK_REFUSED(yd_barrier(stale, NULL), YD_ERR_ARG, "team");
    CHECK_STATUS(yd_team_free(&stale), YD_ERR_ARG);
}

static void test_no_color(void)
{
    yd_team_t rest = YD_WORLD;

    CHECK_OK(yd_team_split(YD_WORLD, me == 0 ? YD_NO_COLOR : 0, 0, &rest));
    CHECK_EQ(rest == NULL, me == 0);
    if (rest) {
        check_members(rest, 1, 1, ranks - 1);
        CHECK_OK(yd_team_free(&rest));
    }
}

static yd_team_t create_backward(int count, uint64_t tag)
{
    int *list = zeros((size_t)count * sizeof *list);
    yd_team_t team = NULL;

    for (int i = 0; i < count; i++)
        list[i] = ranks - 1 - i;
    CHECK_OK(yd_team_create(list, count, tag, &team));
    free(list);
    return team;
}

/* Rank 0 makes no call until the others have made their team, used it and freed it. */
static void test_only_members_call(void)
{
    region_t done = region_make(REGION_SYMMETRIC, 8);

    for (int round = 0; round < 3 && me > 0; round++) {
        yd_team_t team = create_backward(ranks - 1, 5);

        check_members(team, ranks - 1, -1, ranks - 1);
        CHECK_OK(yd_team_free(&team));
    }
    CHECK_OK(yd_atomic(done.at[0], &(uint64_t){1}, NULL, YD_UINT64, YD_SUM, NULL, NULL));
    if (me == 0)
        await_word(done.mine, (uint64_t)ranks);
    region_free(&done);
}

static void use_own_team(int thread, void *user)
{
    yd_team_t team = create_backward(ranks, (uint64_t)thread);

    (void)user;
    for (int round = 0; round < ROUNDS; round++) {
        int sum = thread * 100 + round;

        CHECK_OK(yd_allreduce(team, &sum, &sum, 1, YD_INT32, YD_SUM, NULL));
        CHECK_EQ(sum, ranks * (thread * 100 + round));
    }
    CHECK_OK(yd_team_free(&team));
}

/* Ranks may start the collectives of different teams in different orders. */
static void test_teams_are_independent(void)
{
    yd_team_t teams[2] = {create_backward(ranks, 0), create_backward(ranks, 0)};
    int values[2] = {me, -me};
    yd_req_t reqs[2];

    for (int i = 0; i < 2; i++) {
        int which = (i + me) % 2;

        CHECK_OK(yd_broadcast(teams[which], &values[which], sizeof(int), 0, &reqs[which]));
    }
    CHECK_OK(yd_wait_all(reqs, 2, PATIENCE_SECONDS));
    CHECK(values[0] == ranks - 1 && values[1] == 1 - ranks);
    CHECK_OK(yd_team_free(&teams[0]));
    CHECK_OK(yd_team_free(&teams[1]));
}

static void test_misuse(void)
{
    yd_team_t team = YD_WORLD;

    CHECK_STATUS(yd_team_free(&team), YD_ERR_ARG);
    team = YD_NODE;
    CHECK_STATUS(yd_team_free(&team), YD_ERR_ARG);
    CHECK_STATUS(yd_team_create((int[]){me, me}, 2, 0, &team), YD_ERR_ARG);
    CHECK_STATUS(yd_team_create((int[]){me, ranks}, 2, 0, &team), YD_ERR_ARG);
    CHECK_STATUS(yd_team_create(&me, 0, 0, &team), YD_ERR_ARG);
    CHECK_STATUS(yd_team_create(NULL, 1, 0, &team), YD_ERR_ARG);
    if (ranks > 1)
        CHECK_STATUS(yd_team_create(&next, 1, 0, &team), YD_ERR_ARG);
    CHECK(yd_team_split(YD_WORLD, me == 0 ? -5 : 0, 0, &team) != YD_OK);
}

int main(void)
{
    job_start();
    check_members(YD_WORLD, 0, 1, ranks);
    test_split();
    test_no_color();
    test_only_members_call();
    threads_run(THREADS, use_own_team, NULL);
    test_teams_are_independent();
    test_misuse();
    return job_end();
}
