/* Before yd_init, after yd_finalize, counted starts, and what the last yd_finalize still does. */
#include "tests/api/support/support.h"

enum { LONG = 1024 * 1024 };

static void check_not_running(yd_ptr_t ptr, yd_method_t method)
{
    const yd_strided_t shape = {.block_bytes = 8};
    uint64_t word = 0;
    yd_req_t req = NULL;
    yd_team_t team;
    yd_agent_t agent;
    yd_op_t op = YD_USER_OP_FIRST;
    size_t count;
    bool flag;

    CHECK(yd_rank() == -1 && yd_size() == 0 && yd_team_size(YD_WORLD) == -1);
    CHECK(yd_ptr_local(ptr) == NULL && strchr(yd_version(), '.'));
    CHECK_REFUSED(yd_put(ptr, &word, 8, NULL, NULL), YD_ERR_STATE, "yd_put");
    const yd_status_t statuses[] = {
        yd_put(ptr, &word, 0, NULL, NULL),
        yd_get(&word, ptr, 8, NULL, NULL),
        yd_acc(ptr, &word, 1, YD_UINT64, YD_SUM, NULL, NULL),
        yd_atomic(ptr, &word, NULL, YD_UINT64, YD_SUM, NULL, NULL),
        yd_cas(ptr, &word, &word, NULL, YD_UINT64, NULL, NULL),
        yd_put_strided(ptr, &word, &shape, NULL, NULL),
        yd_get_strided(&word, ptr, &shape, NULL, NULL),
        yd_acc_strided(ptr, &word, &shape, YD_UINT64, YD_SUM, NULL, NULL),
        yd_xfer(&(yd_xfer_t){.bytes = 8, .remote = ptr, .source = &word}, NULL),
        yd_xfer_query(ptr, YD_XFER_PUT, YD_UINT64, YD_SUM, &agent),
        yd_send(0, method, NULL, 0, NULL, NULL),
        yd_call(0, method, NULL, 0, NULL, NULL, NULL, NULL),
        yd_op_deregister(op),
        yd_flush(0),
        yd_flush_all(),
        yd_fence(0),
        yd_poll(0),
        yd_wait(&req),
        yd_test(&req, &flag),
        yd_wait_all(&req, 1, 0),
        yd_wait_any(&req, 1, &count, 0),
        yd_wait_until(&word, YD_EQ, &word, YD_UINT64, NULL),
        yd_notice_take(0, 0, NULL, NULL),
        yd_notice_probe(0, 0, NULL, &flag),
        yd_lock(ptr, YD_LOCK_SHARED, NULL),
        yd_trylock(ptr, YD_LOCK_SHARED, &flag),
        yd_unlock(ptr, NULL),
        yd_barrier(YD_WORLD, NULL),
        yd_complete(YD_WORLD),
        yd_allreduce(YD_WORLD, &word, &word, 1, YD_UINT64, YD_SUM, NULL),
        yd_broadcast(YD_WORLD, &word, 8, 0, NULL),
        yd_team_split(YD_WORLD, 0, 0, &team),
        yd_team_create(&(int){0}, 1, 0, &team),
        yd_alloc(YD_WORLD, 8, NULL, &(yd_ptr_t){0}),
        yd_alloc_local(8, NULL, &(yd_ptr_t){0}),
        yd_free(YD_WORLD, ptr),
        yd_rank_place(0, &(yd_place_t){0}),
        yd_dead_ranks(NULL, 0, &count),
        yd_resign(),
        yd_finalize()};

    for (size_t i = 0; i < COUNT(statuses); i++)
        if (statuses[i] != YD_ERR_STATE)
            FAIL("call %zu is %s", i, yd_status_name(statuses[i]));
}

static void tell_rank(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)args, (void)bytes, (void)user;
    CHECK_OK(yd_reply(call, &me, sizeof me));
}

/* Only rank 0 starts again, so an inner pair can't be collective. */
static void test_counting(void)
{
    for (int i = 0; i < 2 && me == 0; i++)
        CHECK_OK(yd_init());
    for (int i = 0; i < 2 && me == 0; i++)
        CHECK_OK(yd_finalize());
    CHECK_EQ(yd_rank(), me);
}

int main(void)
{
    static char inbox[LONG], outbox[LONG];
    yd_ptr_t own, exposed;

    CHECK_EQ(yd_set_error_mode(YD_ERRORS_RETURN), YD_ERRORS_ABORT);
    check_not_running((yd_ptr_t){0}, NULL);
    job_start();
    test_counting();
    yd_method_t method = method_define("tell", tell_rank, NULL, 0);
    yd_ptr_t *inboxes = zeros((size_t)ranks * sizeof *inboxes);

    CHECK_OK(yd_alloc(YD_WORLD, 8, NULL, &own));
    CHECK_OK(yd_expose(inbox, LONG, NULL, &exposed));
    CHECK_OK(yd_allgather(YD_WORLD, inboxes, &exposed, sizeof exposed, NULL));

    /* The others are in yd_finalize by now, and must still serve rank 0. */
    pause_for(me == 0 ? 0.02 : 0);
    for (int rank = 0; rank < ranks && me == 0; rank++) {
        int told = -1;

        CHECK_OK(yd_call(rank, method, NULL, 0, &told, &(size_t){sizeof told}, NULL, NULL));
        CHECK_EQ(told, rank);
    }
    pattern_fill(outbox, LONG, (uint64_t)me);
    CHECK_OK(yd_put(inboxes[next], outbox, LONG, FLAGS(YD_DEFER), NULL));
    CHECK_OK(yd_finalize());
    CHECK(pattern_holds(inbox, LONG, (uint64_t)previous));
    check_not_running(own, method);
    CHECK_REFUSED(yd_init(), YD_ERR_STATE, "yd_init");
    free(inboxes);
    return EXIT_SUCCESS;
}
