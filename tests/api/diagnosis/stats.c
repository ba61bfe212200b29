/* A job of three ranks whose YONDER_STATS are known in advance: tests.cmake has them. */
#include "tests/api/support/support.h"

static void nothing(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
}

int main(void)
{
    static char buffer[1000];

    job_start();
    CHECK_EQ(ranks, 3);
    yd_method_t method = method_define("nothing", nothing, NULL, 0);
    region_t region = region_make(REGION_SYMMETRIC, sizeof buffer);

    for (int i = 0; i < 100 && me == 2; i++)
        CHECK_OK(yd_put(region.at[0], buffer, sizeof buffer, NULL, NULL));
    settle();
    for (int i = 0; i < 7; i++)
        CHECK_OK(yd_atomic(region.at[me], &i, NULL, YD_INT32, YD_SUM, NULL, NULL));
    if (me == 0) {
        CHECK_OK(yd_send(1, method, buffer, 24, NULL, NULL));
        CHECK_OK(yd_call(1, method, buffer, 16, NULL, NULL, NULL, NULL));
    }
    region_free(&region);
    return job_end();
}
