/* What piles up while a target is held up is all served, and answered, once it goes on. */
#include "tests/api/support/support.h"

enum { ROUNDS = 8, BURST = 3000, NOTICES = 400 };

static void dawdle(void *inout, const void *in, size_t count, void *user)
{
    (void)inout, (void)in, (void)count, (void)user;
    pause_for(0.003);
}

/* The target answers a whole burst at once. Its errors make the largest messages that there are. */
static void test_bursts_of_answers(void)
{
    region_t region = region_make(REGION_EXPOSED, 16);
    uint64_t *old = zeros(BURST * sizeof *old), count = 0;
    yd_op_t op;

    CHECK_OK(yd_op_register("dawdle", dawdle, 8, NULL, &op));
    settle();
    for (size_t round = 0; round < ROUNDS && me == 0; round++) {
        size_t burst = BURST - 333 * round;

        CHECK_OK(yd_acc(region_at(&region, next, 8), &count, 1, YD_UINT64, op, NULL, NULL));
        for (size_t i = 0; i < burst; i++) {
            CHECK_OK(yd_atomic(region.at[next], &(uint64_t){1}, &old[i], YD_UINT64, YD_SUM,
                               FLAGS(YD_DEFER), NULL));
            CHECK_OK(yd_put(region_at(&region, next, 12), &count, 8, NULL, NULL));
        }
        CHECK_STATUS(yd_flush(next), YD_ERR_BOUNDS);
        for (size_t i = 0; i < burst; i++)
            CHECK_EQ(old[i], count++);
    }
    region_free(&region);
    free(old);
}

static void slow_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
    pause_for(0.002);
}

/* A flush covers notices too, though they wait behind a method whose end it has heard of. */
static void test_notices_behind_a_method(void)
{
    region_t region = region_make(REGION_SYMMETRIC, 8);
    yd_method_t slow = method_define("slow", slow_fn, NULL, 0);
    bool found = false;

    for (int round = 0; round < ROUNDS; round++) {
        yd_req_t req = NULL;

        settle();
        if (me == 0)
            CHECK_OK(yd_send(next, slow, NULL, 0, FLAGS(round < ROUNDS / 2 ? 0 : YD_REMOTE), &req));
        for (uint64_t tag = 1; tag <= NOTICES && me == 0; tag++)
            CHECK_OK(yd_put(region.at[next], &tag, sizeof tag, NOTIFY(0, tag), NULL));
        settle();
        CHECK_OK(yd_wait(&req));
        if (previous != 0)
            continue;
        CHECK_OK(yd_notice_probe(0, NOTICES, NULL, &found));
        CHECK(found);
        CHECK_OK(yd_notice_take_many(0, YD_ANY_TAG, NOTICES, NULL, NULL));
    }
    region_free(&region);
}

int main(void)
{
    job_start();
    test_bursts_of_answers();
    test_notices_behind_a_method();
    return job_end();
}
