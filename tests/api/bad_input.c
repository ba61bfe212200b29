/* Bad arguments of the named calls: each gets its error, changes no data, and leaves the job
 * usable. */
#include "tests/api/support/support.h"

enum { BYTES = 4096 };

static const size_t far_away = (size_t)1 << 38;
static region_t region;
static uint64_t words[BYTES / 8];

/* An error that only the target can see may come from the flush, and then comes once. */
static yd_status_t flushed(yd_status_t status)
{
    status = status == YD_OK ? yd_flush(next) : status;
    CHECK_OK(yd_flush(next));
    return status;
}

static void check_every_call_refuses(yd_ptr_t ptr, yd_status_t wanted)
{
    const yd_strided_t shape = {8, 1, &(size_t){2}, &(ptrdiff_t){16}, &(ptrdiff_t){16}};
    yd_req_t req = NULL;

    CHECK_STATUS(flushed(yd_put(ptr, words, 8, NOTIFY(0, 1), NULL)), wanted);
    CHECK_REFUSED(yd_put(ptr, words, BYTES, FLAGS(YD_REMOTE), NULL), wanted, "yd_put");
    CHECK_REFUSED(yd_get(words, ptr, 8, NULL, NULL), wanted, "yd_get");
    CHECK_STATUS(flushed(yd_get(words, ptr, 8, FLAGS(YD_DEFER), NULL)), wanted);
    CHECK_STATUS(flushed(yd_acc(ptr, words, 1, YD_INT64, YD_SUM, NULL, NULL)), wanted);
    CHECK_STATUS(yd_atomic(ptr, words, words, YD_INT64, YD_SUM, NULL, NULL), wanted);
    CHECK_STATUS(yd_cas(ptr, words, words, words, YD_INT64, NULL, NULL), wanted);
    CHECK_STATUS(flushed(yd_put_strided(ptr, words, &shape, NULL, NULL)), wanted);
    CHECK_STATUS(yd_get_strided(words, ptr, &shape, NULL, NULL), wanted);
    yd_status_t status = yd_get(words, ptr, BYTES, NULL, &req);

    CHECK_STATUS(status == YD_OK ? yd_wait(&req) : status, wanted);
    CHECK(req == NULL);
    CHECK_OK(yd_flush_all());
}

static void test_pointers(void)
{
    yd_ptr_t there = region.at[next];
    const yd_ptr_t refused[] = {{0},
                                yd_ptr_add((yd_ptr_t){0}, 64),
                                yd_ptr_on(there, ranks),
                                yd_ptr_on(there, -1),
                                yd_ptr_add(there, PTRDIFF_MAX),
                                yd_ptr_add(there, PTRDIFF_MIN),
                                {UINT64_MAX - 7}};

    for (size_t i = 0; i < COUNT(refused); i++) {
        CHECK(yd_ptr_rank(refused[i]) == -1 && yd_ptr_local(refused[i]) == NULL);
        check_every_call_refuses(refused[i], YD_ERR_ARG);
    }
    check_every_call_refuses(region_at(&region, next, far_away), YD_ERR_BOUNDS);
    CHECK_STATUS(yd_put(there, NULL, 8, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_get(NULL, there, 8, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_acc(there, NULL, 1, YD_INT64, YD_SUM, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_atomic(there, NULL, words, YD_INT64, YD_SUM, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_cas(there, NULL, words, words, YD_INT64, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_cas(there, words, NULL, words, YD_INT64, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_put((yd_ptr_t){0}, NULL, 0, NOTIFY(0, 1), NULL), YD_ERR_ARG);
}

static void test_sizes(void)
{
    yd_ptr_t there = region.at[next];

    CHECK_STATUS(yd_put(there, words, SIZE_MAX, NULL, NULL), YD_ERR_BOUNDS);
    CHECK_STATUS(yd_put(there, words, PTRDIFF_MAX, NULL, NULL), YD_ERR_BOUNDS);
    CHECK_STATUS(yd_get(words, there, SIZE_MAX - 7, NULL, NULL), YD_ERR_BOUNDS);
    CHECK_STATUS(yd_get(words, there, far_away, NULL, NULL), YD_ERR_BOUNDS);
    CHECK_STATUS(flushed(yd_put(there, words, far_away, NULL, NULL)), YD_ERR_BOUNDS);
    CHECK_STATUS(yd_acc(there, words, SIZE_MAX / 8 + 2, YD_INT64, YD_SUM, NULL, NULL),
                 YD_ERR_BOUNDS);
}

static void test_arithmetic(void)
{
    yd_ptr_t there = region.at[next], odd = yd_ptr_add(there, 4);

    CHECK_REFUSED(yd_atomic(odd, words, words, YD_INT64, YD_SUM, NULL, NULL), YD_ERR_ARG, "align");
    CHECK_REFUSED(yd_cas(odd, words, words, words, YD_DOUBLE, NULL, NULL), YD_ERR_ARG, "align");
    CHECK_STATUS(yd_acc(odd, words, 2, YD_INT64, YD_SUM, FLAGS(YD_AS_ATOMICS), NULL), YD_ERR_ARG);
    CHECK_REFUSED(yd_atomic(there, words, NULL, YD_DOUBLE, YD_XOR, NULL, NULL), YD_ERR_ARG,
                  "YD_XOR");
    CHECK_STATUS(yd_acc(there, words, 1, (yd_type_t)99, YD_SUM, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_acc(there, words, 1, YD_INT8, (yd_op_t)99, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_acc(there, words, 1, YD_INT8, YD_USER_OP_LAST, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_atomic(there, words, NULL, (yd_type_t)-1, YD_SUM, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_atomic(there, words, NULL, YD_INT64, (yd_op_t)-1, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_cas(there, words, words, NULL, (yd_type_t)99, NULL, NULL), YD_ERR_ARG);
}

static void test_attributes(void)
{
    yd_ptr_t there = region.at[next];

    CHECK_REFUSED(yd_put(there, words, 8, FLAGS(1U << 20), NULL), YD_ERR_ARG, "flag");
    CHECK_REFUSED(yd_put(there, words, 8, NOTIFY(0, YD_ANY_TAG), NULL), YD_ERR_ARG, "tag");
    CHECK_STATUS(yd_put(there, words, 8, FLAGS(YD_AS_ATOMICS), NULL), YD_ERR_ARG);
}

static void test_ranks_and_handles(void)
{
    yd_method_t lacking = method_define("nobody has this", NULL, NULL, 0);
    yd_req_t made_up = (yd_req_t)words;
    const int bad[] = {ranks, YD_NO_RANK, INT32_MAX, INT32_MIN};
    bool flag;

    for (size_t i = 0; i < COUNT(bad); i++) {
        CHECK_REFUSED(yd_flush(bad[i]), YD_ERR_ARG, "yd_flush");
        CHECK_STATUS(yd_send(bad[i], lacking, NULL, 0, NULL, NULL), YD_ERR_ARG);
        CHECK_STATUS(yd_notice_take(bad[i], 0, NULL, NULL), YD_ERR_ARG);
        CHECK_STATUS(yd_notice_probe(bad[i], 0, NULL, &flag), YD_ERR_ARG);
    }
    CHECK_REFUSED(yd_call(next, lacking, NULL, 0, NULL, NULL, NULL, NULL), YD_ERR_ARG,
                  "nobody has this");
    CHECK_REFUSED(flushed(yd_send(next, lacking, words, BYTES, NOTIFY(0, 1), NULL)), YD_ERR_ARG,
                  "nobody has this");
    CHECK_STATUS(yd_send(next, NULL, NULL, 0, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_send(next, (yd_method_t)words, NULL, 0, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_send(next, lacking, NULL, 8, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_reply(NULL, NULL, 0), YD_ERR_ARG);
    CHECK_STATUS(yd_call_keep((yd_call_t *)words), YD_ERR_ARG);
    CHECK_STATUS(yd_wait(&made_up), YD_ERR_ARG);
    CHECK_STATUS(yd_test_all(&made_up, 1, &flag), YD_ERR_ARG);
    CHECK_STATUS(yd_wait(NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_test(&(yd_req_t){NULL}, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_wait_all(NULL, 1, 0), YD_ERR_ARG);
    CHECK_STATUS(yd_notice_probe(next, 0, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_wait_until(words, YD_EQ, words, YD_DOUBLE, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_wait_until((char *)words + 1, YD_EQ, words, YD_INT32, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_wait_until(words, (yd_compare_t)6, words, YD_INT32, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_wait_until(NULL, YD_EQ, words, YD_INT32, NULL), YD_ERR_ARG);
}

static void test_allocation(void)
{
    yd_ptr_t ptr;

    CHECK_REFUSED(yd_alloc(YD_WORLD, (size_t)1 << 50, NULL, &ptr), YD_ERR_NOMEM, "yd_alloc");
    CHECK_STATUS(yd_alloc_local(SIZE_MAX, NULL, &ptr), YD_ERR_NOMEM);
    if (ranks > 1)
        CHECK_STATUS(yd_alloc(YD_WORLD, me == 0 ? 64 : 128, NULL, &ptr), YD_ERR_MISMATCH);
    CHECK_OK(yd_alloc(YD_WORLD, 64, NULL, &ptr));
    CHECK_OK(yd_free(YD_WORLD, ptr));
    CHECK_REFUSED(yd_free(YD_WORLD, ptr), YD_ERR_ARG, "yd_free");
    CHECK_OK(yd_alloc_local(64, NULL, &ptr));
    CHECK_OK(yd_free_local(ptr));
    CHECK_REFUSED(yd_free_local(ptr), YD_ERR_ARG, "yd_free_local");
}

static void check_nothing_changed(void)
{
    bool found = true;

    settle();
    CHECK(pattern_holds(region.mine, BYTES, 1) && pattern_holds(words, BYTES, 2));
    CHECK_OK(yd_notice_probe(YD_ANY_RANK, YD_ANY_TAG, NULL, &found));
    CHECK(!found);
}

int main(void)
{
    void (*const tests[])(void) = {test_pointers,   test_sizes,      test_arithmetic,
                                   test_attributes, test_allocation, test_ranks_and_handles};

    job_start();
    pattern_fill(words, BYTES, 2);
    region = region_make(REGION_SYMMETRIC, BYTES);
    pattern_fill(region.mine, BYTES, 1);
    settle();
    for (size_t i = 0; i < COUNT(tests); i++) {
        tests[i]();
        check_nothing_changed();
    }
    region_free(&region);
    return job_end();
}
