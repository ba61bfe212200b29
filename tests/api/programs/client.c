/* The other ranks of server.c's job. */
#include "tests/api/support/support.h"

static void never_runs(void *inout, const void *in, size_t count, void *user)
{
    (void)inout, (void)in, (void)count, (void)user;
    FAIL("an operation on exposed memory ran at its origin");
}

int main(void)
{
    int64_t reply = 0;
    yd_ptr_t ptr;
    yd_op_t op;

    job_start();
    yd_method_t square = method_define("square", NULL, NULL, 0);

    CHECK_OK(yd_op_register("append", never_runs, sizeof(int64_t), NULL, &op));
    CHECK_OK(yd_broadcast(YD_WORLD, &ptr, sizeof ptr, 0, NULL));
    CHECK_OK(yd_call(0, square, &(int64_t){me}, 8, &reply, &(size_t){8}, NULL, NULL));
    CHECK_EQ(reply, me * me);
    CHECK_OK(yd_acc(ptr, &(int64_t){7}, 1, YD_INT64, op, NULL, NULL));
    settle();
    return job_end();
}
