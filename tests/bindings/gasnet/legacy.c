/* A GASNet-1 program. */
#include "tests/bindings/gasnet/client.h"

#include <gasnet.h>
#include <gasnet_vis.h>

static gasnet_handlerentry_t handlers[3];
static gasnet_hsl_t lock = GASNET_HSL_INITIALIZER;
static int total;

static void on_reply(gasnet_token_t token, gasnet_handlerarg_t amount)
{
    gasnet_node_t source;

    CHECK_OK(gasnet_AMGetMsgSource(token, &source));
    CHECK_EQ(source, next);
    gasnet_hsl_lock(&lock);
    total += amount;
    gasnet_hsl_unlock(&lock);
}

static void on_short(gasnet_token_t token, gasnet_handlerarg_t a, gasnet_handlerarg_t b)
{
    CHECK_OK(gasnet_AMReplyShort1(token, handlers[0].index, a * b));
}

/* Sends the payload back once, as a long reply if it came as a long request. */
static void on_data(gasnet_token_t token, void *data, size_t bytes, gasnet_handlerarg_t is_reply)
{
    CHECK(bytes == sizeof total);
    if (is_reply)
        total += *(int *)data;
    else if (data == mine)
        CHECK_OK(gasnet_AMReplyLong1(token, handlers[2].index, data, bytes,
                                     segment_of(previous) + 8, 1));
    else
        CHECK_OK(gasnet_AMReplyMedium1(token, handlers[2].index, data, bytes, 1));
}

static void start(void)
{
    gasnet_seginfo_t segments[16];
    gasnet_nodeinfo_t nodes[16];
    void *mapped;

    handlers[0] = (gasnet_handlerentry_t){0, (gex_AM_Fn_t)on_reply};
    handlers[1] = (gasnet_handlerentry_t){200, (gex_AM_Fn_t)on_short};
    handlers[2] = (gasnet_handlerentry_t){0, (gex_AM_Fn_t)on_data};
    gex_System_SetVerboseErrors(0);
    CHECK_EQ(gasnet_attach(handlers, 3, SEGMENT_BYTES, 0), GASNET_ERR_NOT_INIT);
    CHECK_OK(gasnet_init(NULL, NULL));
    me = gasnet_mynode();
    ranks = gasnet_nodes();
    next = (me + 1) % ranks;
    previous = (me + ranks - 1) % ranks;
    CHECK_OK(gasnet_attach(handlers, 3, SEGMENT_BYTES, 0));
    gasnet_QueryGexObjects(&client, &endpoint, &world, NULL);
    CHECK(gex_Client_QueryFlags(client) & GEX_FLAG_USES_GASNET1);

    CHECK_OK(gasnet_getSegmentInfo(segments, LENGTH(segments)));
    CHECK_EQ(segments[next].size, SEGMENT_BYTES);
    mine = segments[me].addr;
    theirs = segments[next].addr;
    CHECK_OK(gasnet_getNodeInfo(nodes, LENGTH(nodes)));
    gex_Segment_QueryBound(world, next, NULL, &mapped, NULL);
    CHECK_EQ(nodes[next].host, nodes[me].host);
    CHECK_EQ((uintptr_t)mapped, nodes[next].supernode == nodes[me].supernode
                                    ? (uintptr_t)theirs + nodes[next].offset
                                    : 0);
}

static void check_messages(void)
{
    int hundred = 100;

    CHECK_OK(gasnet_AMRequestShort2(next, 200, 6, 7));
    CHECK_OK(gasnet_AMRequestMedium1(next, handlers[2].index, &hundred, sizeof hundred, 0));
    CHECK_OK(gasnet_AMRequestLong1(next, handlers[2].index, &hundred, sizeof hundred, theirs, 0));
    CHECK_OK(
        gasnet_AMRequestLongAsync1(next, handlers[2].index, &hundred, sizeof hundred, theirs, 0));
    GASNET_BLOCKUNTIL(total == 342);
    barrier();
}

static void check_transfers(void)
{
    char text[] = "abcdef", got[12] = "";
    gasnet_handle_t handles[4];

    gasnet_put(next, theirs, text, 1);
    gasnet_put_bulk(next, theirs + 1, text + 1, 1);
    handles[0] = gasnet_put_nb(next, theirs + 2, text + 2, 1);
    handles[1] = gasnet_put_nb_bulk(next, theirs + 3, text + 3, 1);
    gasnet_put_nbi(next, theirs + 4, text + 4, 1);
    gasnet_put_nbi_bulk(next, theirs + 5, text + 5, 1);
    gasnet_put_val(next, theirs + 6, 'g', 1);
    handles[2] = gasnet_put_nb_val(next, theirs + 7, 'h', 1);
    gasnet_begin_nbi_accessregion();
    gasnet_put_nbi_val(next, theirs + 8, 'i', 1);
    handles[3] = gasnet_end_nbi_accessregion();
    gasnet_wait_syncnb_some(handles, 4);
    gasnet_wait_syncnb_all(handles, 4);
    gasnet_wait_syncnbi_puts();

    gasnet_get(got, next, theirs, 1);
    gasnet_get_bulk(got + 1, next, theirs + 1, 1);
    gasnet_wait_syncnb(gasnet_get_nb(got + 2, next, theirs + 2, 1));
    handles[0] = gasnet_get_nb_bulk(got + 3, next, theirs + 3, 1);
    gasnet_get_nbi(got + 4, next, theirs + 4, 1);
    gasnet_get_nbi_bulk(got + 5, next, theirs + 5, 2);
    got[7] = (char)gasnet_get_val(next, theirs + 7, 1);
    got[8] = (char)gasnet_wait_syncnb_valget(gasnet_get_nb_val(next, theirs + 8, 1));
    while (gasnet_try_syncnb_all(handles, 1) != GASNET_OK || gasnet_try_syncnbi_gets() != GASNET_OK)
        continue;
    CHECK_CONTAINS(got, "abcdefghi");
}

static void check_memset(void)
{
    mine[30102] = 'x';
    gasnet_memset(next, theirs + 100, 7, 30000);
    gasnet_wait_syncnb(gasnet_memset_nb(next, theirs + 30100, 7, 1));
    gasnet_memset_nbi(next, theirs + 30101, 7, 1);
    gasnet_wait_syncnbi_all();
    CHECK_OK(gasnet_barrier(0, GASNET_BARRIERFLAG_ANONYMOUS));
    for (int i = 100; i <= 30102; i++)
        CHECK_EQ(mine[i], i < 30102 ? 7 : 'x');
}

static void check_noncontiguous(void)
{
    const size_t count[] = {2, 2}, packed[] = {2}, spread[] = {10};
    char text[] = "wxyz", got[3][5] = {"", "", ""};
    const gasnet_memvec_t far[] = {{theirs + 30, 2}, {theirs + 20, 2}};
    void *const places[] = {theirs + 30, theirs + 20}, *const start[] = {got[1]};

    gasnet_puts_bulk(next, theirs + 20, spread, text, packed, count, 1);
    gasnet_getv_bulk(1, &(gasnet_memvec_t){got[0], 4}, next, 2, far);
    gasnet_wait_syncnb(gasnet_geti_nb_bulk(1, start, 4, next, 2, places, 2));
    CHECK(strcmp(got[0], "yzwx") == 0 && strcmp(got[1], "yzwx") == 0);

    gasnet_putv_nbi_bulk(next, 2, far, 1, &(gasnet_memvec_t){text, 4});
    gasnet_wait_syncnbi_puts();
    gasnet_gets_bulk(got[2], packed, next, theirs + 20, spread, count, 1);
    CHECK_CONTAINS(got[2], "yzwx");
    gasnet_puti_bulk(next, 2, places, 2, 1, start, 4);
    gasnet_gets_bulk(got[2], packed, next, theirs + 20, spread, count, 1);
    CHECK_CONTAINS(got[2], "wxyz");
}

void test_legacy(void)
{
    start();
    check_messages();
    check_transfers();
    check_memset();
    check_noncontiguous();
}
