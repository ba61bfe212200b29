/* Operations go to a target that is held up, a few at a time, so that every message is nearly
 * empty: nothing is lost, and memory stays as bounded as with full messages. */
#include "tests/api/support/support.h"

enum { OPERATIONS = 90000 };

static void hold_up(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
    pause_for(0.25);
}

static void trickle(yd_ptr_t counter, yd_method_t method, int burst)
{
    static const uint64_t one = 1;

    CHECK_OK(yd_send(next, method, NULL, 0, NULL, NULL));
    for (int done = 1; done <= OPERATIONS; done++) {
        CHECK_OK(yd_atomic(counter, &one, NULL, YD_UINT64, YD_SUM, NULL, NULL));
        if (done % burst == 0)
            CHECK_OK(yd_poll(0));
    }
}

int main(void)
{
    static const int bursts[] = {1, 30};

    job_start();
    yd_method_t method = method_define("hold_up", hold_up, NULL, 0);
    region_t region = region_make(REGION_EXPOSED, sizeof(uint64_t));

    settle();
    size_t before = peak_resident_bytes();

    for (size_t i = 0; i < COUNT(bursts); i++) {
        if (me == 0)
            trickle(region.at[next], method, bursts[i]);
        settle();
    }
    size_t growth = peak_resident_bytes() - before;

    printf("rank %d: the peak of resident memory rose by %zu KiB\n", me, growth / KIB);
    CHECK_EQ(*(const uint64_t *)region.mine, previous == 0 ? COUNT(bursts) * OPERATIONS : 0);
    CHECK(SANITIZED || growth < GROWTH_PER_PEER);
    region_free(&region);
    return job_end();
}
