/* When handlers run, and what happens to a sender that outruns them. */
#include "tests/bindings/gasnet/client.h"

enum { ON_REQUEST = GEX_AM_INDEX_BASE, ON_REPLY, FLOOD = 3000 };

static char payload[4000];
static int requests, replies;
static pthread_t main_thread;

static void on_request(gex_Token_t token, void *data, size_t bytes)
{
    CHECK(pthread_equal(pthread_self(), main_thread));
    requests++;
    CHECK_OK(gex_AM_ReplyMedium0(token, ON_REPLY, data, bytes, GEX_EVENT_NOW, GEX_FLAG_IMMEDIATE));
}

static void on_reply(gex_Token_t token, void *data, size_t bytes)
{
    (void)token;
    CHECK(is_filled(data, bytes, me));
    replies++;
}

static int request(size_t bytes, gex_Flags_t flags)
{
    return gex_AM_RequestMedium0(world, next, ON_REQUEST, payload, bytes, GEX_EVENT_NOW, flags);
}

/* The words of the segment by which ranks 0 and 1 signal without handlers. */
enum { TARGET_IS_AWAY, SENT };

static uint32_t await_word(int word)
{
    uint32_t value;

    while ((value = peek((uint32_t *)mine + word)) == 0)
        gasnett_sched_yield();
    return value;
}

/* Rank 1 stays out of GASNet, so rank 0's immediate requests must end in a refusal, not a wait. */
static int send_until_refused(size_t bytes)
{
    int sent = 0;

    await_word(TARGET_IS_AWAY);
    while (request(bytes, GEX_FLAG_IMMEDIATE) == GASNET_OK)
        sent++;
    CHECK(gex_AM_PrepareRequestMedium(world, next, NULL, 1, 1, NULL, GEX_FLAG_IMMEDIATE, 0) ==
          GEX_AM_SRCDESC_NO_OP);
    gex_AM_SrcDesc_t sd = gex_AM_PrepareRequestMedium(world, next, NULL, 1, 1, NULL, 0, 0);
    CHECK(gex_AM_CommitRequestMedium0_v2(sd, ON_REQUEST, 0, GEX_FLAG_IMMEDIATE) != GASNET_OK);
    CHECK_OK(gex_AM_CancelRequestMedium(sd, 0));
    CHECK(sent > 0 && replies == 0);
    gex_RMA_PutBlockingVal(world, next, theirs + 4 * SENT, (gex_RMA_Value_t)sent, 4, 0);
    return sent;
}

static void check_absent_target(size_t bytes)
{
    requests = replies = 0;
    memset(mine, 0, 8);
    barrier();
    if (me == 0) {
        int sent = send_until_refused(bytes);
        GASNET_BLOCKUNTIL(request(bytes, GEX_FLAG_IMMEDIATE) == GASNET_OK);
        GASNET_BLOCKUNTIL(replies == sent + 1);
    } else if (me == 1) {
        /* An implicit put of a word returns without waiting, so it runs no handler. */
        gex_RMA_PutNBIVal(world, 0, segment_of(0) + 4 * TARGET_IS_AWAY, 1, 4, 0);
        int sent = (int)await_word(SENT);
        CHECK_EQ(requests, 0);
        while (requests <= sent)
            CHECK_OK(gasnet_AMPoll());
    }
    barrier();
}

/* Every rank sends without ever polling, so each must handle requests while it is held back. */
static void check_flood(size_t bytes, int count)
{
    requests = replies = 0;
    barrier();
    for (int i = 0; i < count; i++)
        CHECK_OK(request(bytes, 0));
    GASNET_BLOCKUNTIL(replies == count && requests == count);
    barrier();
}

static void check_handlers_run_in_a_barrier(void)
{
    requests = replies = 0;
    barrier();
    if (me == 0) {
        gasnett_nsleep(20000000);
        request(8, 0);
        GASNET_BLOCKUNTIL(replies == 1);
    }
    barrier();
    CHECK_EQ(requests, previous == 0);
}

static void check_own_request_needs_no_poll(void)
{
    barrier();
    for (int i = 0; i < 1000; i++) {
        requests = replies = 0;
        CHECK_OK(gex_AM_RequestMedium0(world, me, ON_REQUEST, payload, 8, GEX_EVENT_NOW, 0));
        CHECK_EQ(requests, 1);
        GASNET_BLOCKUNTIL(replies == 1);
    }
}

void test_flow(void)
{
    gex_AM_Entry_t handlers[] = {
        {ON_REQUEST, (gex_AM_Fn_t)on_request, GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_MEDIUM, 0},
        {ON_REPLY, (gex_AM_Fn_t)on_reply, GEX_FLAG_AM_REPLY | GEX_FLAG_AM_MEDIUM, 0},
    };

    main_thread = pthread_self();
    join(handlers, LENGTH(handlers));
    fill(payload, sizeof payload, me);
    check_absent_target(0);
    check_absent_target(sizeof payload);
    check_flood(sizeof payload, FLOOD);
    CHECK_OK(gasnet_set_waitmode(GASNET_WAIT_BLOCK));
    check_flood(0, 10 * FLOOD);
    check_handlers_run_in_a_barrier();
    check_own_request_needs_no_poll();
}
