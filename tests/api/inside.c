/* What a method may do, and what it may not. */
#include "tests/api/support/support.h"

enum { BURST = 40, PIECE = 50 * 1024, LAPS = 20 };

static region_t region, exposed;
static yd_method_t relay, nothing;
static uint64_t laps_done;

static void nothing_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
}

static void run_at_next(const char *name, yd_method_fn *fn, void *user)
{
    yd_method_t method = method_define(name, fn, user, 0);

    settle();
    CHECK_OK(yd_send(next, method, NULL, 0, NULL, NULL));
    settle();
}

static void refusals_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    uint64_t word = 0;
    yd_team_t team;
    yd_ptr_t ptr;
    yd_req_t req;
    bool flag = true;

    (void)call, (void)args, (void)bytes, (void)user;
    CHECK_REFUSED(yd_call(next, nothing, NULL, 0, NULL, NULL, NULL, NULL), YD_ERR_STATE, "method");
    CHECK_REFUSED(yd_flush(next), YD_ERR_STATE, "yd_flush");
    CHECK_STATUS(yd_flush_all(), YD_ERR_STATE);
    CHECK_STATUS(yd_complete(YD_WORLD), YD_ERR_STATE);
    CHECK_STATUS(yd_alloc(YD_WORLD, 8, NULL, &ptr), YD_ERR_STATE);
    CHECK_STATUS(yd_team_split(YD_WORLD, 0, 0, &team), YD_ERR_STATE);
    CHECK_STATUS(yd_notice_take(next, 99, NULL, NULL), YD_ERR_STATE);
    CHECK_STATUS(yd_wait_until(&word, YD_NE, &word, YD_UINT64, NULL), YD_ERR_STATE);
    CHECK_STATUS(yd_finalize(), YD_ERR_STATE);
    CHECK_STATUS(yd_resign(), YD_ERR_STATE);
    if (ranks > 1) {
        CHECK_STATUS(yd_barrier(YD_WORLD, NULL), YD_ERR_STATE);
        CHECK_STATUS(yd_trylock(exposed.at[next], YD_LOCK_SHARED, &flag), YD_ERR_STATE);
        CHECK_STATUS(yd_get(&word, exposed.at[next], 8, NULL, NULL), YD_ERR_STATE);
        CHECK_STATUS(yd_put(exposed.at[next], &(uint64_t){1}, 8, FLAGS(YD_REMOTE), NULL),
                     YD_ERR_STATE);
    }
    CHECK_OK(yd_notice_take(next, 99, NULL, &req));
    CHECK_STATUS(yd_wait(&req), YD_ERR_STATE);
    CHECK_OK(yd_test(&req, &flag));
    CHECK(!flag);
    CHECK_OK(yd_cancel(&req, NULL));
    CHECK_OK(yd_poll(PATIENCE_SECONDS));
}

static void test_refusals(void)
{
    run_at_next("refusals", refusals_fn, NULL);
    settle();
    CHECK(all_bytes_are(exposed.mine, 8, 0));
}

/* Every rank's method floods another at once, far past any window, from a buffer that it reuses. */
static void burst_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    char *piece = zeros(PIECE);

    (void)args, (void)bytes;
    for (size_t i = 0; i < BURST; i++) {
        pattern_fill(piece, PIECE, i);
        CHECK_OK(yd_put(region_at(user, yd_call_source(call), i * PIECE), piece, PIECE,
                        NOTIFY(i % 2 ? YD_DEFER : 0, 1), NULL));
    }
    free(piece);
}

static void test_burst(const char *name, region_t *target)
{
    run_at_next(name, burst_fn, target);
    for (size_t i = 0; i < BURST; i++) {
        CHECK_OK(yd_notice_take(next, 1, NULL, NULL));
        CHECK(pattern_holds((char *)target->mine + i * PIECE, PIECE, i));
    }
}

typedef struct {
    yd_req_t reqs[4];
    yd_ptr_t lock;
    char fetched[PIECE];
    int sum;
} started_t;

static void starter_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    static const int one = 1;
    started_t *started = user;

    (void)call, (void)args, (void)bytes;
    CHECK_OK(yd_alloc_local(8, &(yd_mem_attr_t){.flags = YD_MEM_ZERO}, &started->lock));
    CHECK_OK(yd_lock(started->lock, YD_LOCK_EXCLUSIVE, &started->reqs[0]));
    CHECK_OK(yd_get(started->fetched, exposed.at[next], PIECE, NULL, &started->reqs[1]));
    CHECK_OK(yd_call(next, nothing, NULL, 0, NULL, NULL, NULL, &started->reqs[2]));
    CHECK_OK(yd_allreduce(YD_NODE, &started->sum, &one, 1, YD_INT32, YD_SUM, &started->reqs[3]));
}

static void test_requests_outlive_their_method(void)
{
    static started_t started;

    run_at_next("starter", starter_fn, &started);
    CHECK_OK(yd_wait_all(started.reqs, COUNT(started.reqs), PATIENCE_SECONDS));
    CHECK(pattern_holds(started.fetched, PIECE, 0));
    CHECK_EQ(started.sum, yd_team_size(YD_NODE));
    CHECK_OK(yd_unlock(started.lock, NULL));
    CHECK_OK(yd_free_local(started.lock));
}

static void relay_fn(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    static bool running;
    int hops = *(const int *)args - 1;

    (void)call, (void)bytes, (void)user;
    CHECK(!running);
    running = true;
    if (hops > 0)
        CHECK_OK(yd_send(next, relay, &hops, sizeof hops, NULL, NULL));
    running = false;
    __atomic_fetch_add(&laps_done, 1, __ATOMIC_RELEASE);
}

/* Methods pass a token round the ring, while no rank's program is in Yonder. */
static void test_relay(void)
{
    if (me == 0)
        CHECK_OK(yd_send(next, relay, &(int){LAPS * ranks}, sizeof(int), NULL, NULL));
    await_word(&laps_done, LAPS);
}

int main(void)
{
    job_start();
    relay = method_define("relay", relay_fn, NULL, 0);
    nothing = method_define("nothing", nothing_fn, NULL, 0);
    region = region_make(REGION_SYMMETRIC, BURST * PIECE);
    exposed = region_make(REGION_EXPOSED, BURST * PIECE);
    test_refusals();
    test_burst("burst", &region);
    test_burst("burst to exposed memory", &exposed);
    test_requests_outlive_their_method();
    test_relay();
    region_free(&region);
    region_free(&exposed);
    return job_end();
}
