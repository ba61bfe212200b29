/* A polled method runs only on the program's own threads, inside its calls, and holds nothing back.
 */
#include "tests/api/support/support.h"

#include <pthread.h>

enum { QUEUED = 500, FLOOD = 4000 };

static yd_method_t polled;
static region_t region;
static pthread_t program;
static atomic_bool computing;
static int runs, sent;

static void polled_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)bytes, (void)user;
    CHECK(pthread_equal(pthread_self(), program) && !computing);
    CHECK_EQ(*(const int *)args, runs++);
    CHECK_OK(yd_reply(call, &runs, sizeof runs));
}

static void eager_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes;
    __atomic_store_n((uint64_t *)user, 1, __ATOMIC_RELEASE);
}

static void send_polled(int count, size_t bytes)
{
    int args[1024] = {0};

    for (int i = 0; i < count; i++) {
        args[0] = sent++;
        CHECK_OK(yd_send(next, polled, args, bytes, NULL, NULL));
    }
}

/* Rank 1 stays out of Yonder until rank 0 has flushed its polled methods and run another. */
static void test_queued_while_the_target_computes(void)
{
    static uint64_t released;
    yd_method_t eager = method_define("eager", eager_fn, &released, 0);

    settle();
    if (me == 1) {
        CHECK_OK(yd_atomic(region.at[0], &(uint64_t){1}, NULL, YD_UINT64, YD_SUM, NULL, NULL));
        computing = true;
        await_word(&released, 1);
        CHECK_EQ(runs, 0);
        computing = false;
        while (runs < QUEUED)
            CHECK_OK(yd_poll(PATIENCE_SECONDS));
    } else {
        if (me == 0) {
            await_word(region.mine, 1);
            pause_for(0.005);
        }
        send_polled(me == 0 ? QUEUED : 0, sizeof(int));
        CHECK_OK(yd_flush(next));
        if (me == 0)
            CHECK_OK(yd_call(1, eager, NULL, 0, NULL, NULL, NULL, NULL));
    }
    settle();
    runs = sent = 0;
    settle();
}

/* Each rank is blocked in its own call, which must serve the call from its neighbour. */
static void test_a_wait_runs_them(void)
{
    size_t room = sizeof(int);
    int reply = 0;

    CHECK_OK(yd_call(next, polled, &(int){sent++}, sizeof(int), &reply, &room, NULL, NULL));
    CHECK_EQ(reply, sent);
}

/* Ranks that flood each other and never poll must not wait for each other for ever. */
static void test_mutual_flood(void)
{
    send_polled(FLOOD, 4096);
    while (runs < sent)
        CHECK_OK(yd_poll(PATIENCE_SECONDS));
}

static void send_back(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    static const char large[MIB];

    (void)args, (void)bytes;
    CHECK_OK(yd_send(yd_call_source(call), *(yd_method_t *)user, large, sizeof large, NULL, NULL));
}

static void count_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes;
    ++*(size_t *)user;
}

/* One poll of rank 1 finds requests that send back more than YD_MAX_QUEUED_BYTES in all. */
static void test_small_requests_large_answers(void)
{
    const size_t count = YD_MAX_QUEUED_BYTES / MIB * 5 / 4;
    size_t answers = 0;
    yd_method_t answer = method_define("answer", count_fn, &answers, YD_METHOD_POLLED);
    yd_method_t request = method_define("request", send_back, &answer, YD_METHOD_POLLED);

    settle();
    if (me == 0) {
        await_word(region.mine, 1);
        for (size_t i = 0; i < count; i++)
            CHECK_OK(yd_send(1, request, NULL, 0, NULL, NULL));
        CHECK_OK(yd_flush(1));
        CHECK_OK(yd_put(region.at[1], &(uint64_t){1}, 8, NULL, NULL));
        while (answers < count)
            CHECK_OK(yd_poll(PATIENCE_SECONDS));
    } else {
        CHECK_OK(yd_put(region.at[0], &(uint64_t){1}, 8, NULL, NULL));
        await_word(region.mine, 1);
    }
    settle();
}

/* Rank 1 comes last, so its yd_finalize has nobody to wait for. */
static void test_none_is_dropped_at_the_end(void)
{
    int expected = runs + (me == 1 ? QUEUED : 0);

    settle();
    if (me == 0 && ranks > 1) {
        pause_for(0.005);
        send_polled(QUEUED, sizeof(int));
    }
    if (me == 1)
        pause_for(0.05);
    CHECK_OK(yd_finalize());
    CHECK_EQ(runs, expected);
}

int main(int argc, char **argv)
{
    program = pthread_self();
    job_start();
    polled = method_define("polled", polled_fn, NULL, YD_METHOD_POLLED);
    region = region_make(REGION_SYMMETRIC, 8);
    if (argc > 1 && strcmp(argv[1], "backlog") == 0) {
        test_small_requests_large_answers();
        return job_end();
    }
    if (ranks > 1)
        test_queued_while_the_target_computes();
    test_a_wait_runs_them();
    test_mutual_flood();
    settle();
    CHECK_OK(yd_poll(0));
    CHECK_OK(yd_poll(0.002));
    region_free(&region);
    test_none_is_dropped_at_the_end();
    return EXIT_SUCCESS;
}
