/* Progress needs no help. A rank that "computes" here makes no call until its memory shows that the
 * others are done, so an operation that needed it would never finish. */
#include "tests/api/support/support.h"

#include <sys/resource.h>

enum { LONG = 3 * 1024 * 1024 };

static region_t flags;
static uint64_t arrivals;

static void count_arrival(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)user;
    __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELEASE);
    CHECK_OK(yd_reply(call, args, bytes));
}

static void raise_flag(int rank)
{
    CHECK_OK(yd_atomic(flags.at[rank], &(uint64_t){1}, NULL, YD_UINT64, YD_SUM, NULL, NULL));
}

static void await_flag(int raises)
{
    static uint64_t total;

    await_word(flags.mine, total += (uint64_t)raises);
}

static void use_every_kind(const region_t *region, yd_method_t method, char *buffer)
{
    yd_ptr_t lock = region->at[0], data = region_at(region, 0, 8);
    const size_t bytes = LONG / (size_t)ranks;
    size_t room = bytes;

    CHECK_OK(yd_lock(lock, YD_LOCK_EXCLUSIVE, NULL));
    pattern_fill(buffer, bytes, 1);
    CHECK_OK(yd_put(data, buffer, bytes, NOTIFY(YD_REMOTE, 1), NULL));
    CHECK_OK(yd_acc(data, buffer, bytes, YD_UINT8, YD_OR, NULL, NULL));
    CHECK_OK(yd_atomic(data, NULL, buffer, YD_UINT64, YD_NO_OP, NULL, NULL));
    CHECK_OK(yd_get(buffer, data, bytes, NULL, NULL));
    CHECK_OK(yd_unlock(lock, NULL));
    CHECK_OK(yd_call(0, method, buffer, bytes, buffer + bytes, &room, NULL, NULL));
    CHECK(pattern_holds(buffer + bytes, bytes, 1));
}

static void test_target_computes(region_kind_t kind, yd_method_t method, char *buffer)
{
    region_t region = region_make(kind, LONG + 8);

    if (me > 0) {
        use_every_kind(&region, method, buffer);
        raise_flag(0);
    } else {
        await_flag(ranks - 1);
        CHECK_OK(yd_notice_take_many(YD_ANY_RANK, 1, (size_t)ranks - 1, NULL, NULL));
    }
    region_free(&region);
}

/* Every rank stops calling at once, with the tail of a burst still in a batch. */
static void test_origin_never_calls_again(yd_method_t method)
{
    settle();
    uint64_t before = __atomic_load_n(&arrivals, __ATOMIC_ACQUIRE);

    settle();
    for (int i = 0; i < 100; i++) {
        raise_flag(next);
        CHECK_OK(yd_send(next, method, NULL, 0, NULL, NULL));
    }
    await_flag(100);
    await_word(&arrivals, before + 100);
}

/* It races with the transfer on purpose: nothing else can show that the transfer goes on. */
__attribute__((no_sanitize("thread"))) static void await_data(const volatile uint64_t *word)
{
    double deadline = clock_seconds() + PATIENCE_SECONDS;

    while (*word == 0) {
        CHECK(clock_seconds() < deadline);
        pause_for(100e-6);
    }
}

/* Far more than one window, which only the library's own thread can keep feeding. */
static void test_long_transfer_left_alone(region_kind_t kind, char *buffer)
{
    region_t region = region_make(kind, LONG);
    uint64_t *fetched = zeros(LONG);
    yd_req_t reqs[2];

    memset(buffer, 1, LONG);
    CHECK_OK(yd_acc(region.at[next], buffer, LONG, YD_UINT8, YD_SUM, NULL, &reqs[0]));
    CHECK_OK(yd_get(fetched, region.at[next], LONG, NULL, &reqs[1]));
    await_data((uint64_t *)region.mine + LONG / 8 - 1);
    await_data(fetched + LONG / 8 - 1);
    CHECK_OK(yd_wait_all(reqs, 2, PATIENCE_SECONDS));
    CHECK(all_bytes_are(fetched, LONG, 1));
    region_free(&region);
    free(fetched);
}

/* One rank finishes a chain of collectives while all the others, having started it, compute. */
static void test_collectives_left_alone(int waiter, char *buffer)
{
    const size_t count = 200 * KIB;
    yd_req_t reqs[3];

    memset(buffer, 1, count);
    CHECK_OK(yd_allreduce(YD_WORLD, buffer, buffer, count, YD_UINT8, YD_SUM, &reqs[0]));
    CHECK_OK(yd_alltoall(YD_WORLD, buffer + count, buffer + 2 * count, 1000, &reqs[1]));
    CHECK_OK(yd_complete_start(YD_WORLD, &reqs[2]));
    if (me != waiter)
        await_flag(1);
    CHECK_OK(yd_wait_all(reqs, COUNT(reqs), PATIENCE_SECONDS));
    CHECK(all_bytes_are(buffer, count, ranks));
    for (int rank = 0; rank < ranks && me == waiter; rank++)
        if (rank != me)
            raise_flag(rank);
}

/* Rank 0 sleeps in the first of three barriers, and then computes. A thread that isn't told of the
 * other two finds them only at its next look around, a fifth of a second on, in every round. */
static void test_collectives_after_a_wait(void)
{
    yd_req_t reqs[3];
    int stalls = 0;

    for (int round = 0; round < 10; round++) {
        for (size_t i = 0; i < COUNT(reqs); i++) {
            if (me > 0)
                pause_for(0.003);
            CHECK_OK(yd_barrier(YD_WORLD, me > 0 ? NULL : &reqs[i]));
        }
        if (me > 0) {
            raise_flag(0);
        } else {
            pause_for(0.001);
            CHECK_OK(yd_wait(&reqs[0]));
            double began = clock_seconds();

            await_flag(ranks - 1);
            stalls += clock_seconds() - began > 0.15;
            CHECK_OK(yd_wait_all(reqs, COUNT(reqs), PATIENCE_SECONDS));
        }
    }
    CHECK(stalls < 7);
}

static double cpu_seconds(void)
{
    struct rusage usage;

    CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

/* Rank 0 sleeps outside Yonder, rank 1 in a take, and the others in a barrier. */
static void test_idle_ranks_use_no_core(double seconds)
{
    settle();
    double before = cpu_seconds();

    if (me == 0) {
        pause_for(seconds);
        CHECK_OK(yd_put(flags.at[next], NULL, 0, NOTIFY(0, 2), NULL));
    }
    if (previous == 0)
        CHECK_OK(yd_notice_take(0, 2, NULL, NULL));
    CHECK_OK(yd_barrier(YD_WORLD, NULL));
    double share = (cpu_seconds() - before) / seconds;

    if (share >= 0.02)
        FAIL("an idle rank used %.1f%% of a core", 100 * share);
}

int main(int argc, char **argv)
{
    char *buffer = zeros(2 * LONG);

    job_start();
    yd_method_t method = method_define("count", count_arrival, NULL, 0);

    flags = region_make(REGION_SYMMETRIC, 8);
    if (argc > 1 && strcmp(argv[1], "idle") == 0) {
        test_origin_never_calls_again(method);
        test_idle_ranks_use_no_core(1.0);
    } else {
        test_target_computes(REGION_SYMMETRIC, method, buffer);
        test_target_computes(REGION_EXPOSED, method, buffer);
        test_origin_never_calls_again(method);
        test_long_transfer_left_alone(REGION_SYMMETRIC, buffer);
        test_long_transfer_left_alone(REGION_EXPOSED, buffer);
        test_collectives_left_alone(0, buffer);
        test_collectives_left_alone(ranks - 1, buffer);
        test_collectives_after_a_wait();
    }
    region_free(&flags);
    free(buffer);
    return job_end();
}
