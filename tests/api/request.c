/* Tests and waits on requests of every kind, and yd_wait_until. A take with no notice is the
 * request that is sure to be incomplete. */
#include "tests/api/support/support.h"

enum { MANY = 3000 };

static region_t region;

static void notify(int rank, uint64_t tag)
{
    CHECK_OK(yd_put(region.at[rank], NULL, 0, NOTIFY(0, tag), NULL));
}

static void test_one(void)
{
    yd_req_t req = NULL;
    bool done = false;

    CHECK_OK(yd_test(&req, &done));
    CHECK(done);
    CHECK_OK(yd_wait_for(&req, 0));
    CHECK_OK(yd_notice_take(previous, 1, NULL, &req));
    CHECK_OK(yd_test(&req, &done));
    CHECK(!done && req != NULL);

    yd_set_error_mode(YD_ERRORS_ABORT);
    double start = clock_seconds();
    CHECK_STATUS(yd_wait_for(&req, 0), YD_ERR_TIMEOUT);
    CHECK_STATUS(yd_wait_for(&req, 0.01), YD_ERR_TIMEOUT);
    CHECK(clock_seconds() - start >= 0.01);
    yd_set_error_mode(YD_ERRORS_RETURN);

    yd_req_t stale = req;
    settle();
    notify(next, 1);
    while (!done)
        CHECK_OK(yd_test(&req, &done));
    CHECK(req == NULL);
    CHECK_OK(yd_notice_take(previous, 2, NULL, &req));
    CHECK_REFUSED(yd_wait(&stale), YD_ERR_ARG, "yd_wait");
    CHECK_OK(yd_cancel(&req, NULL));
}

static void test_any_and_all(void)
{
    yd_req_t reqs[4] = {NULL};
    size_t index = 0;
    bool done = true;

    CHECK_OK(yd_wait_any(reqs, 4, &index, YD_FOREVER));
    CHECK_EQ(index, 4);
    CHECK_OK(yd_wait_all(NULL, 0, YD_FOREVER));
    for (uint64_t i = 1; i < 4; i++)
        CHECK_OK(yd_notice_take(previous, i, NULL, &reqs[i]));
    CHECK_OK(yd_test_any(reqs, 4, &index));
    CHECK_EQ(index, 4);
    CHECK_STATUS(yd_wait_any(reqs, 4, &index, 0.002), YD_ERR_TIMEOUT);
    CHECK_EQ(index, 4);
    settle();
    notify(next, 2);
    CHECK_OK(yd_wait_any(reqs, 4, &index, YD_FOREVER));
    CHECK(index == 2 && !reqs[2] && reqs[1] && reqs[3]);
    settle();
    notify(next, 3);
    while (reqs[3]) {
        CHECK_OK(yd_test_all(reqs, 4, &done));
        CHECK(!done);
    }
    CHECK_STATUS(yd_wait_all(reqs, 4, 0.002), YD_ERR_TIMEOUT);
    settle();
    notify(next, 1);
    CHECK_OK(yd_wait_all(reqs, 4, YD_FOREVER));
    CHECK_OK(yd_test_all(reqs, 4, &done));
    CHECK(done && !reqs[1]);
}

static void echo(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)user;
    CHECK_OK(yd_reply(call, args, bytes));
}

static void test_kinds_together(yd_method_t method)
{
    const uint64_t *words = region.mine, one = 1;
    uint64_t sum = 0, reply = 0;
    size_t room = sizeof reply;
    yd_req_t reqs[7];

    CHECK_OK(yd_wait_until(&words[1], YD_EQ, &one, YD_UINT64, &reqs[0]));
    CHECK_OK(yd_notice_take(previous, 5, NULL, &reqs[1]));
    CHECK_OK(yd_allreduce(YD_WORLD, &sum, &one, 1, YD_UINT64, YD_SUM, &reqs[2]));
    CHECK_OK(yd_lock(region.at[next], YD_LOCK_EXCLUSIVE, &reqs[3]));
    CHECK_OK(yd_call(next, method, &one, sizeof one, &reply, &room, NULL, &reqs[4]));
    CHECK_OK(yd_put(region_at(&region, next, 8), &one, 8, NOTIFY(YD_REMOTE, 5), &reqs[5]));
    CHECK_OK(yd_complete_start(YD_WORLD, &reqs[6]));
    CHECK_OK(yd_wait_all(reqs, COUNT(reqs), PATIENCE_SECONDS));
    CHECK(sum == (uint64_t)ranks && reply == 1 && words[1] == 1);
    CHECK_OK(yd_unlock(region.at[next], NULL));
}

static void test_many_in_flight(void)
{
    static yd_req_t reqs[MANY];
    static uint64_t old[MANY];

    for (size_t i = 0; i < MANY; i++)
        CHECK_OK(yd_atomic(region_at(&region, next, 16), &(uint64_t){1}, &old[i], YD_UINT64, YD_SUM,
                           NULL, &reqs[i]));
    for (size_t i = MANY; i-- > 0;) {
        CHECK_OK(yd_wait(&reqs[i]));
        CHECK_EQ(old[i], i);
    }
}

static bool is_met(const void *word, yd_compare_t compare, const void *value, yd_type_t type)
{
    yd_req_t req;
    bool done = false;
    size_t met = 1;

    CHECK_OK(yd_wait_until(word, compare, value, type, &req));
    CHECK_OK(yd_test(&req, &done));
    if (!done) {
        CHECK_OK(yd_cancel(&req, &met));
        CHECK(met == 0 && req == NULL);
    }
    return done;
}

static void test_comparisons(void)
{
    static const bool when_less[] = {[YD_NE] = true, [YD_LT] = true, [YD_LE] = true, [YD_GE] = 0};
    static const bool when_same[] = {[YD_EQ] = true, [YD_LE] = true, [YD_GE] = true};
    static const bool when_more[] = {[YD_NE] = true, [YD_GT] = true, [YD_GE] = true};
    static const yd_type_t pairs[][2] = {
        {YD_INT8, YD_UINT8}, {YD_INT16, YD_UINT16}, {YD_INT32, YD_UINT32}, {YD_INT64, YD_UINT64}};
    const int64_t ones = -1, zero = 0;

    for (size_t i = 0; i < COUNT(pairs); i++) {
        for (yd_compare_t compare = YD_EQ; compare <= YD_GE; compare++) {
            CHECK_EQ(is_met(&ones, compare, &zero, pairs[i][0]), when_less[compare]);
            CHECK_EQ(is_met(&ones, compare, &ones, pairs[i][0]), when_same[compare]);
            CHECK_EQ(is_met(&ones, compare, &zero, pairs[i][1]), when_more[compare]);
        }
    }
}

/* The write comes late, when the waiter has stopped spinning. */
static void wait_or_store(int thread, void *user)
{
    uint64_t *words = user;

    if (thread == 0) {
        CHECK_OK(yd_wait_until(&words[3], YD_GE, &(uint64_t){1}, YD_UINT64, NULL));
        CHECK_OK(yd_wait_until(&words[4], YD_NE, &(uint64_t){0}, YD_UINT64, NULL));
        CHECK(words[3] == 1 && words[4] == 9);
    } else {
        pause_for(0.01);
        __atomic_store_n(&words[3], 1, __ATOMIC_RELEASE);
        pause_for(0.01);
        CHECK_OK(yd_put(region_at(&region, next, 32), &(uint64_t){9}, 8, NULL, NULL));
    }
}

int main(void)
{
    job_start();
    yd_method_t method = method_define("echo", echo, NULL, 0);

    region = region_make(REGION_SYMMETRIC, 40);
    test_one();
    settle();
    test_any_and_all();
    test_kinds_together(method);
    test_many_in_flight();
    test_comparisons();
    threads_run(2, wait_or_store, region.mine);
    region_free(&region);
    return job_end();
}
