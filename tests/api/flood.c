/* Every rank floods rank 0, which is slow, with small operations: nothing is lost, and nobody's
 * memory grows. The argument is the number of operations in the whole job. */
#include "tests/api/support/support.h"

static region_t region;
static uint64_t methods_run;

static void slow_method(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
    if (methods_run++ % 2048 == 0)
        pause_for(0.001);
}

/* Five operations a round, and nothing that waits for an answer. */
static void flood(yd_method_t method, uint64_t rounds)
{
    static const uint64_t one = 1, args[16];
    static uint64_t fetched;
    yd_ptr_t own = region_at(&region, 0, 16 + 8 * (size_t)me);

    for (uint64_t round = 1; round <= rounds; round++) {
        CHECK_OK(yd_send(0, method, args, sizeof args, NULL, NULL));
        CHECK_OK(yd_atomic(region.at[0], &one, NULL, YD_UINT64, YD_SUM, NULL, NULL));
        CHECK_OK(yd_acc(region_at(&region, 0, 8), &one, 1, YD_UINT64, YD_SUM, NULL, NULL));
        CHECK_OK(yd_put(own, &round, sizeof round, NULL, NULL));
        CHECK_OK(yd_get(&fetched, own, sizeof fetched, FLAGS(YD_DEFER), NULL));
    }
    settle();
    CHECK_EQ(fetched, rounds);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    job_start();
    yd_method_t method = method_define("slow", slow_method, NULL, 0);
    uint64_t rounds = strtoull(argv[1], NULL, 10) / 5 / (uint64_t)ranks;

    region = region_make(REGION_EXPOSED, 16 + 8 * (size_t)ranks);
    flood(method, 1);
    size_t before = peak_resident_bytes();

    flood(method, rounds);
    size_t growth = peak_resident_bytes() - before;
    const uint64_t *words = region.mine, total = (rounds + 1) * (uint64_t)ranks;

    printf("rank %d: the peak of resident memory rose by %zu KiB\n", me, growth / KIB);
    CHECK(me > 0 || (methods_run == total && words[0] == total && words[1] == total));
    CHECK(SANITIZED || growth < GROWTH_PER_PEER * (size_t)(me == 0 ? ranks : 1));
    region_free(&region);
    return job_end();
}
