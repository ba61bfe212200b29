/* Past a stated limit the origin gets YD_ERR_NOMEM: nothing hangs, and nothing is dropped. The
 * argument names the limit, which the last rank then pushes at rank 0. */
#include "tests/api/support/support.h"

enum { BURST = 1 << 16, PIECE = 8 << 20 };

static region_t region;
static yd_method_t method;
static char *piece;
static uint64_t accepted, received, released;

static yd_status_t count_and_notify(uint32_t flags)
{
    return yd_atomic(region.at[0], &(uint64_t){1}, NULL, YD_UINT64, YD_SUM, NOTIFY(flags, 1), NULL);
}

static void fill_with_notices(void)
{
    yd_status_t status = YD_OK;

    for (uint64_t sent = 1; status == YD_OK; sent++) {
        CHECK(sent < YD_MAX_NOTICES + 4 * BURST);
        status = count_and_notify(0);
        if (status == YD_OK && sent % BURST == 0)
            status = yd_flush(0);
    }
    CHECK_REFUSED(status, YD_ERR_NOMEM, "16777216");
    status = yd_flush(0);
    CHECK(status == YD_OK || status == YD_ERR_NOMEM);
    CHECK_STATUS(count_and_notify(YD_REMOTE), YD_ERR_NOMEM);
    memset(piece, 1, PIECE);
    CHECK_STATUS(yd_put(region_at(&region, 0, 8), piece, PIECE, NOTIFY(YD_REMOTE, 1), NULL),
                 YD_ERR_NOMEM);
}

/* A refused transfer changes no data, so the counter says how many notices there must be. */
static void test_notices(void)
{
    const uint64_t *counter = region.mine;
    bool found = true;

    if (me == ranks - 1)
        fill_with_notices();
    settle();
    if (me == 0) {
        CHECK(*counter >= YD_MAX_NOTICES && all_bytes_are(counter + 1, PIECE, 0));
        CHECK_OK(yd_notice_take_many(ranks - 1, 1, *counter, NULL, NULL));
        CHECK_OK(yd_notice_probe(YD_ANY_RANK, YD_ANY_TAG, NULL, &found));
        CHECK(!found);
    }
    settle();
    if (me == ranks - 1)
        CHECK_OK(count_and_notify(YD_REMOTE));
    if (me == 0)
        CHECK_OK(yd_notice_take(ranks - 1, 1, NULL, NULL));
}

/* The first one stalls rank 0's methods until the origin has been refused. */
static void receive(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)user;
    CHECK_EQ(bytes, PIECE);
    await_word(region.mine, 1);
    received++;
}

static void overflow(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    yd_status_t status;

    (void)call, (void)args, (void)bytes, (void)user;
    while ((status = yd_send(0, method, piece, PIECE, NULL, NULL)) == YD_OK)
        CHECK(++accepted < 2 * YD_MAX_QUEUED_BYTES / PIECE);
    CHECK_REFUSED(status, YD_ERR_NOMEM, "yd_send");
    CHECK(accepted + 2 >= YD_MAX_QUEUED_BYTES / PIECE);
    __atomic_store_n(&released, 1, __ATOMIC_RELEASE);
}

static void test_queued_bytes(void)
{
    if (me == ranks - 1) {
        CHECK_OK(yd_send(me, method_define("overflow", overflow, NULL, 0), NULL, 0, NULL, NULL));
        await_word(&released, 1);
        CHECK(yd_ptr_local(region.at[0]) != NULL);
        __atomic_store_n((uint64_t *)yd_ptr_local(region.at[0]), 1, __ATOMIC_RELEASE);
    }
    settle();
    CHECK_OK(yd_broadcast(YD_WORLD, &accepted, sizeof accepted, ranks - 1, NULL));
    CHECK(me > 0 || received == accepted);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    job_start();
    method = method_define("receive", receive, NULL, 0);
    region = region_make(REGION_SYMMETRIC, 8 + PIECE);
    piece = zeros(PIECE);
    if (strcmp(argv[1], "notices") == 0)
        test_notices();
    else
        test_queued_bytes();
    region_free(&region);
    free(piece);
    return job_end();
}
