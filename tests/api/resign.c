/* The last rank resigns, holding a lock, and the others go on without it. */
#include "tests/api/support/support.h"

enum { LONG = 512 * 1024, LAST_WORDS = 1, READY = 2 };

static region_t region, exposed;
static yd_method_t hold;

static void hold_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)args, (void)bytes, (void)user;
    CHECK_OK(yd_call_keep(call));
}

static void leave(void)
{
    static char data[LONG];

    CHECK_OK(yd_notice_take_many(YD_ANY_RANK, READY, (size_t)ranks - 1, NULL, NULL));
    pattern_fill(data, LONG, 1);
    for (int rank = 0; rank < me; rank++)
        CHECK_OK(yd_put(exposed.at[rank], data, LONG, NOTIFY(YD_DEFER, LAST_WORDS), NULL));
    CHECK_OK(yd_resign());
    CHECK_EQ(yd_rank(), -1);
    CHECK_STATUS(yd_init(), YD_ERR_STATE);
}

static void check_pending_requests(int gone)
{
    yd_req_t take, call, barrier, lock, its_lock;

    CHECK_OK(yd_notice_take(gone, 99, NULL, &take));
    CHECK_OK(yd_call(gone, hold, NULL, 0, NULL, NULL, NULL, &call));
    CHECK_OK(yd_barrier(YD_WORLD, &barrier));
    CHECK_OK(yd_lock(region.at[0], YD_LOCK_EXCLUSIVE, &lock));
    CHECK_OK(yd_lock(region.at[gone], YD_LOCK_SHARED, &its_lock));
    CHECK_OK(yd_put(region.at[gone], NULL, 0, NOTIFY(0, READY), NULL));
    CHECK_STATUS(yd_wait(&take), YD_ERR_PEER);
    CHECK_STATUS(yd_wait(&call), YD_ERR_PEER);
    CHECK_STATUS(yd_wait(&barrier), YD_ERR_PEER);
    CHECK_STATUS(yd_wait(&its_lock), YD_ERR_PEER);
    CHECK_OK(yd_wait(&lock));
    yd_status_t status = yd_unlock(region.at[0], NULL);

    CHECK(status == YD_OK || status == YD_ERR_PEER);
}

static void check_later_calls(int gone)
{
    uint64_t word = 0;
    size_t count = 0;
    int dead[2] = {-1, -1};
    char name[32];

    CHECK_OK(yd_dead_ranks(dead, 2, &count));
    CHECK(count == 1 && dead[0] == gone && yd_size() == ranks);
    CHECK_OK(yd_notice_take(gone, LAST_WORDS, NULL, NULL));
    CHECK(pattern_holds(exposed.mine, LONG, 1));
    snprintf(name, sizeof name, "rank %d", gone);
    CHECK_REFUSED(yd_get(&word, region.at[gone], 8, NULL, NULL), YD_ERR_PEER, name);
    CHECK_STATUS(yd_put(region.at[gone], &word, 8, NULL, NULL), YD_ERR_PEER);
    CHECK_STATUS(yd_atomic(exposed.at[gone], &word, &word, YD_UINT64, YD_SUM, NULL, NULL),
                 YD_ERR_PEER);
    CHECK_STATUS(yd_send(gone, hold, NULL, 0, NULL, NULL), YD_ERR_PEER);
    CHECK_STATUS(yd_notice_take(gone, YD_ANY_TAG, NULL, NULL), YD_ERR_PEER);
    CHECK_STATUS(yd_flush(gone), YD_ERR_PEER);
    CHECK_OK(yd_flush_all());
    CHECK_STATUS(yd_barrier(YD_WORLD, NULL), YD_ERR_PEER);
    if (ranks == 2)
        CHECK_STATUS(yd_notice_take(YD_ANY_RANK, YD_ANY_TAG, NULL, NULL), YD_ERR_PEER);
}

static void check_survivors_team(int survivors)
{
    int *list = zeros((size_t)survivors * sizeof *list), sum = 1;
    yd_team_t team;
    yd_ptr_t ptr;

    for (int rank = 0; rank < survivors; rank++)
        list[rank] = rank;
    CHECK_OK(yd_team_create(list, survivors, 0, &team));
    CHECK_OK(yd_allreduce(team, &sum, &sum, 1, YD_INT32, YD_SUM, NULL));
    CHECK_EQ(sum, survivors);
    CHECK_OK(yd_alloc(team, 64, NULL, &ptr));
    CHECK_OK(yd_free(team, ptr));
    CHECK_OK(yd_team_free(&team));
    free(list);
}

int main(void)
{
    job_start();
    int gone = ranks - 1;

    hold = method_define("hold", hold_fn, NULL, 0);
    region = region_make(REGION_SYMMETRIC, 8);
    exposed = region_make(REGION_EXPOSED, LONG);
    if (me == gone) {
        CHECK_OK(yd_lock(region.at[0], YD_LOCK_EXCLUSIVE, NULL));
        if (gone > 0)
            CHECK_OK(yd_lock(region.at[gone], YD_LOCK_EXCLUSIVE, NULL));
    }
    settle();
    if (me == gone) {
        leave();
        return EXIT_SUCCESS;
    }
    check_pending_requests(gone);
    check_later_calls(gone);
    check_survivors_team(gone);
    return job_end();
}
