/* Matching of notices: order, wildcards, posted takes, probes, cancelling, and many untaken. */
#include "tests/api/support/support.h"

enum { UNTAKEN = 60000, THREADS = 3, EACH = 200 };

static region_t region;

/* The pointer's offset numbers the notice. */
static void notify(int rank, uint64_t tag, size_t number)
{
    CHECK_OK(yd_put(region_at(&region, rank, number), NULL, 0, NOTIFY(0, tag), NULL));
}

static size_t number_of(const yd_notice_t *notice)
{
    CHECK_EQ(yd_ptr_rank(notice->ptr), me);
    return (size_t)((char *)yd_ptr_local(notice->ptr) - (char *)region.mine);
}

static size_t take(int source, uint64_t tag)
{
    yd_notice_t notice;

    CHECK_OK(yd_notice_take(source, tag, &notice, NULL));
    CHECK(source == YD_ANY_RANK || notice.source == source);
    CHECK(tag == YD_ANY_TAG || notice.tag == tag);
    return number_of(&notice);
}

static bool is_queued(int source, uint64_t tag)
{
    bool found = false;

    CHECK_OK(yd_notice_probe(source, tag, NULL, &found));
    return found;
}

static void check_none_left(void)
{
    settle();
    CHECK(!is_queued(YD_ANY_RANK, YD_ANY_TAG));
    settle();
}

static void test_matching(void)
{
    const uint64_t tags[] = {7, 0, 7, UINT64_MAX - 1, 0, 7};
    yd_notice_t notice;
    bool found = false;

    for (size_t i = 0; i < COUNT(tags); i++)
        notify(next, tags[i], i);
    settle();
    CHECK(!is_queued(previous, 8));
    CHECK(ranks == 1 || !is_queued(me, YD_ANY_TAG));
    CHECK_OK(yd_notice_probe(YD_ANY_RANK, 0, &notice, &found));
    CHECK(found && notice.source == previous && notice.bytes == 0 && number_of(&notice) == 1);
    CHECK_EQ(take(previous, UINT64_MAX - 1), 3);
    CHECK_EQ(take(YD_ANY_RANK, 0), 1);
    CHECK_EQ(take(previous, YD_ANY_TAG), 0);
    CHECK_EQ(take(YD_ANY_RANK, YD_ANY_TAG), 2);
    CHECK_EQ(take(previous, 7), 5);
    CHECK_EQ(take(previous, YD_ANY_TAG), 4);
}

static void test_oldest_take_wins(void)
{
    const int sources[] = {YD_ANY_RANK, previous, previous, YD_ANY_RANK, previous};
    const uint64_t tags[] = {3, YD_ANY_TAG, 3, YD_ANY_TAG, 3};
    yd_notice_t notices[COUNT(tags)];
    yd_req_t reqs[COUNT(tags)];

    for (size_t i = 0; i < COUNT(tags); i++)
        CHECK_OK(yd_notice_take(sources[i], tags[i], &notices[i], &reqs[i]));
    settle();
    for (size_t i = 0; i < COUNT(tags); i++)
        notify(next, 3, i);
    CHECK_OK(yd_wait_all(reqs, COUNT(reqs), PATIENCE_SECONDS));
    for (size_t i = 0; i < COUNT(tags); i++)
        CHECK_EQ(number_of(&notices[i]), i);
}

static void test_many_from_everyone(void)
{
    size_t total = 3 * (size_t)ranks, *counts = zeros((size_t)ranks * sizeof *counts);
    yd_notice_t *notices = zeros(total * sizeof *notices);

    for (size_t i = 0; i < total; i++)
        notify((int)(i % (size_t)ranks), 4, i / (size_t)ranks);
    CHECK_OK(yd_notice_take_many(YD_ANY_RANK, 4, 0, NULL, NULL));
    CHECK_OK(yd_notice_take_many(YD_ANY_RANK, 4, total, notices, NULL));
    for (size_t i = 0; i < total; i++)
        CHECK_EQ(number_of(&notices[i]), counts[notices[i].source]++);
    free(notices);
    free(counts);
}

static void test_cancel(void)
{
    yd_notice_t notices[3] = {0};
    size_t taken = 0;
    yd_req_t req;

    notify(next, 5, 0);
    settle();
    CHECK_OK(yd_notice_take_many(previous, 5, 3, notices, &req));
    notify(next, 5, 1);
    settle();
    CHECK(!is_queued(previous, 5));
    CHECK_OK(yd_cancel(&req, &taken));
    CHECK(req == NULL && taken == 2 && number_of(&notices[1]) == 1);
    CHECK_REFUSED(yd_cancel(&req, &taken), YD_ERR_ARG, "yd_cancel");
    settle();
    notify(next, 5, 2);
    CHECK_EQ(take(previous, 5), 2);
    CHECK_EQ(notices[2].ptr.bits, 0);
}

/* A flush completes though nothing is taken. The last comes first, the worst order for a scan. */
static void test_many_untaken(void)
{
    const uint64_t count = UNTAKEN / (uint64_t)ranks;

    for (uint64_t tag = 0; tag < count; tag++)
        notify(next, tag, tag % EACH);
    settle();
    for (uint64_t tag = count; tag-- > 0;)
        CHECK_EQ(take(tag % 2 ? previous : YD_ANY_RANK, tag), tag % EACH);
}

static void send_and_take(int thread, void *user)
{
    atomic_int *taken = user;

    for (size_t i = 0; i < EACH; i++) {
        notify(next, (uint64_t)thread, i);
        taken[take(YD_ANY_RANK, YD_ANY_TAG)]++;
    }
}

static void test_threads_take_each_once(void)
{
    static atomic_int taken[EACH];

    threads_run(THREADS, send_and_take, taken);
    for (size_t i = 0; i < EACH; i++)
        CHECK_EQ(taken[i], THREADS);
}

int main(void)
{
    void (*const tests[])(void) = {test_matching,           test_oldest_take_wins,
                                   test_many_from_everyone, test_cancel,
                                   test_many_untaken,       test_threads_take_each_once};

    job_start();
    region = region_make(REGION_SYMMETRIC, EACH);
    for (size_t i = 0; i < COUNT(tests); i++) {
        tests[i]();
        check_none_left();
    }
    region_free(&region);
    return job_end();
}
