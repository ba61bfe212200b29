/* Locks: exclusion, sharing, the order of grants, and what an unlock completes. */
#include "tests/api/support/support.h"

enum { THREADS = 2, JOB_ROUNDS = 150, LONG = 300 * 1024 };

static region_t locks, data;

static bool try_lock(yd_ptr_t lock, yd_lock_mode_t mode)
{
    bool acquired = false;

    CHECK_OK(yd_trylock(lock, mode, &acquired));
    return acquired;
}

static bool is_granted(yd_req_t *req)
{
    bool done = false;

    CHECK_OK(yd_test(req, &done));
    return done;
}

/* The counter is on another rank than the lock, and is reached by plain stores where it can be. */
static void count_under_lock(int thread, void *user)
{
    yd_ptr_t counter = data.at[ranks - 1];
    uint64_t *within_reach = thread == 0 ? yd_ptr_local(counter) : NULL, value = 0;

    (void)user;
    for (int round = 0; round < JOB_ROUNDS / ranks; round++) {
        CHECK_OK(yd_lock(locks.at[0], YD_LOCK_EXCLUSIVE, NULL));
        if (within_reach) {
            ++*within_reach;
        } else {
            CHECK_OK(yd_get(&value, counter, sizeof value, NULL, NULL));
            CHECK_OK(yd_put(counter, &(uint64_t){value + 1}, sizeof value, NULL, NULL));
        }
        CHECK_OK(yd_unlock(locks.at[0], NULL));
    }
}

static void test_exclusion(void)
{
    threads_run(THREADS, count_under_lock, NULL);
    settle();
    CHECK(me != ranks - 1 || *(int64_t *)data.mine == JOB_ROUNDS / ranks * ranks * THREADS);
}

static void test_readers_see_whole_writes(void)
{
    char *buffer = zeros(LONG);
    yd_req_t req;

    memset(data.mine, 0, LONG);
    settle();
    for (int round = 0; round < 4; round++) {
        bool writes = (round + me) % 2;

        CHECK_OK(yd_lock(locks.at[0], writes ? YD_LOCK_EXCLUSIVE : YD_LOCK_SHARED, NULL));
        memset(buffer, me + round, LONG);
        if (writes)
            CHECK_OK(yd_put(data.at[ranks - 1], buffer, LONG, FLAGS(YD_DEFER), NULL));
        else
            CHECK_OK(yd_get(buffer, data.at[ranks - 1], LONG, FLAGS(YD_DEFER), NULL));
        CHECK_OK(yd_unlock(locks.at[0], &req));
        CHECK_OK(yd_wait(&req));
        CHECK(all_bytes_are(buffer, LONG, buffer[0]));
    }
    free(buffer);
}

static void test_all_share(void)
{
    CHECK_OK(yd_lock(locks.at[0], YD_LOCK_SHARED, NULL));
    settle();
    CHECK(!try_lock(locks.at[0], YD_LOCK_EXCLUSIVE));
    CHECK(try_lock(locks.at[0], YD_LOCK_SHARED));
    CHECK_OK(yd_unlock(locks.at[0], NULL));
    settle();
    CHECK_OK(yd_unlock(locks.at[0], NULL));
}

/* Returns once the request is in the lock's queue: a try from this thread is answered after it. */
static void queue_for(yd_ptr_t lock, yd_lock_mode_t mode, yd_req_t *req)
{
    CHECK_OK(yd_lock(lock, mode, req));
    CHECK(!try_lock(lock, YD_LOCK_EXCLUSIVE));
    CHECK(!is_granted(req));
}

/* While rank 0 reads, the ranks queue from the last down, writers and readers in turn. No reader
 * may pass a writer that waits, so the grants come in just that order. */
static void test_fairness(void)
{
    yd_ptr_t lock = locks.at[ranks / 2];
    int64_t place = ranks - 1 - me, turn = -1;
    yd_req_t req = NULL;

    *(int64_t *)data.mine = 0;
    if (me == 0)
        CHECK_OK(yd_lock(lock, YD_LOCK_SHARED, NULL));
    for (int i = 0; i < ranks; i++) {
        settle();
        if (i == place)
            queue_for(lock, place % 2 ? YD_LOCK_SHARED : YD_LOCK_EXCLUSIVE, &req);
    }
    settle();
    CHECK(!try_lock(lock, YD_LOCK_SHARED));
    settle();
    if (me == 0)
        CHECK_OK(yd_unlock(lock, NULL));
    CHECK_OK(yd_wait_for(&req, PATIENCE_SECONDS));
    CHECK_OK(yd_atomic(data.at[0], &(int64_t){1}, &turn, YD_INT64, YD_SUM, NULL, NULL));
    CHECK_EQ(turn, place);
    CHECK_OK(yd_unlock(lock, NULL));
}

static void unlock_from_a_thread(int thread, void *user)
{
    (void)thread;
    CHECK_OK(yd_unlock(*(yd_ptr_t *)user, NULL));
}

static void test_ownership(void)
{
    CHECK_REFUSED(yd_unlock(locks.at[next], NULL), YD_ERR_STATE, "yd_unlock");
    CHECK(try_lock(locks.at[next], YD_LOCK_EXCLUSIVE));
    settle();
    if (ranks > 1)
        CHECK_STATUS(yd_unlock(locks.at[me], NULL), YD_ERR_STATE);
    CHECK(!try_lock(locks.at[me], YD_LOCK_SHARED));
    settle();
    threads_run(1, unlock_from_a_thread, &locks.at[next]);
    CHECK_STATUS(yd_unlock(locks.at[next], NULL), YD_ERR_STATE);
    CHECK_REFUSED(yd_lock(region_at(&locks, next, 4), YD_LOCK_SHARED, NULL), YD_ERR_ARG, "yd_lock");
    CHECK_STATUS(yd_lock((yd_ptr_t){0}, YD_LOCK_SHARED, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_lock(locks.at[next], (yd_lock_mode_t)2, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_lock(region_at(&locks, next, (size_t)1 << 38), YD_LOCK_SHARED, NULL),
                 YD_ERR_BOUNDS);
}

int main(void)
{
    void (*const tests[])(void) = {test_exclusion, test_readers_see_whole_writes, test_all_share,
                                   test_fairness, test_ownership};

    job_start();
    for (region_kind_t kind = REGION_LOCAL; kind < REGION_KINDS; kind++) {
        locks = region_make(kind, 16);
        data = region_make(REGION_SYMMETRIC, LONG);
        for (size_t i = 0; i < COUNT(tests); i++) {
            tests[i]();
            settle();
        }
        region_free(&locks);
        region_free(&data);
    }
    return job_end();
}
