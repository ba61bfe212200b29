/* Rank 0 of a job whose other ranks run client.c: they share nothing but names. */
#include "tests/api/support/support.h"

static void square(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    int64_t value = *(const int64_t *)args;

    CHECK_EQ(bytes, sizeof value);
    ++*(int *)user;
    CHECK_OK(yd_reply(call, &(int64_t){value * value}, sizeof value));
}

static void append_digit(void *inout, const void *in, size_t count, void *user)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        ((int64_t *)inout)[i] = ((int64_t *)inout)[i] * 10 + ((const int64_t *)in)[i];
}

int main(void)
{
    int64_t digits = 0, wanted = 0;
    int calls = 0;
    yd_ptr_t ptr;
    yd_op_t op;

    job_start();
    CHECK(me == 0 && ranks > 1);
    method_define("the clients never name this", square, NULL, 0);
    method_define("square", square, &calls, 0);
    CHECK_OK(yd_op_register("nor this", append_digit, 16, NULL, &op));
    CHECK_OK(yd_op_register("append", append_digit, sizeof digits, NULL, &op));
    CHECK_OK(yd_expose(&digits, sizeof digits, NULL, &ptr));
    CHECK_OK(yd_broadcast(YD_WORLD, &ptr, sizeof ptr, 0, NULL));
    settle();
    for (int rank = 1; rank < ranks; rank++)
        wanted = wanted * 10 + 7;
    CHECK_EQ(digits, wanted);
    CHECK_EQ(calls, ranks - 1);
    return job_end();
}
