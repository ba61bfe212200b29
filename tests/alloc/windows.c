/* The inline paths' windows open for memory within reach, except under YONDER_CHECK and
 * YONDER_STATS, which have to see every transfer. */
#include "tests/alloc/support.h"

static int open_windows(void)
{
    int count = 0;

    for (int i = 0; i < YD_ABI_WINDOWS; i++)
        count += yd_abi_v1.span[i] != 0;
    return count;
}

static void test_misuse(bool symmetric, const yd_mem_attr_t *attr)
{
    yd_ptr_t ptr = allocate(symmetric, 64, attr), after = allocate(symmetric, 64, attr);
    yd_ptr_t theirs = from_next(ptr);
    uint64_t word = 0;

    CHECK_REFUSED(yd_put(yd_ptr_add(theirs, 60), &word, 8, NULL, NULL), YD_ERR_BOUNDS, "overrun");
    CHECK_REFUSED(yd_put(yd_ptr_add(theirs, 64), &word, 8, NULL, NULL), YD_ERR_BOUNDS,
                  "(64 bytes at");
    settle();
    release(symmetric, ptr);
    ptr = allocate(symmetric, 64, attr);
    settle();
    CHECK_REFUSED(yd_get(&word, theirs, 8, NULL, NULL), YD_ERR_BOUNDS, "use after free");
    settle();
    release(symmetric, ptr);
    release(symmetric, after);
}

int main(void)
{
    bool checks = getenv("YONDER_CHECK"), watched = checks || getenv("YONDER_STATS");

    job_start();
    for (int symmetric = 0; symmetric < 2; symmetric++) {
        yd_ptr_t ptr = allocate(symmetric, 100, NULL);

        check_usable(ptr, 100);
        CHECK_OK(yd_fence(YD_ANY_RANK));
        CHECK(yd_ptr_local(ptr) != NULL);
        CHECK_EQ(open_windows() == 0, watched);
        release(symmetric, ptr);
        if (checks) {
            test_misuse(symmetric, NULL);
            test_misuse(symmetric, ATTR(.space = YD_SPACE_INTERLEAVED));
        }
    }
    CHECK_OK(yd_finalize());
    CHECK_EQ(open_windows(), 0);
    return 0;
}
