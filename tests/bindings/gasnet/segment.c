/* Segments that are created, bound and published: the client's memory on even ranks, and the
 * library's on odd ones. */
#include "tests/bindings/gasnet/client.h"

#include <gasnet_mk.h>
#include <gasnet_ratomic.h>

enum { BYTES = 20000 };

static int arrived;

static void on_long(gex_Token_t token, void *data, size_t bytes)
{
    (void)token;
    CHECK(data == mine + 16 && is_filled(data, bytes, previous));
    arrived++;
}

static void use_segments(void)
{
    static char data[BYTES - 16];
    gex_AD_t domain;
    uint64_t old;

    gex_AD_Create(&domain, world, GEX_DT_U64, GEX_OP_FADD, 0);
    gex_RMA_PutBlockingVal(world, next, theirs, 40, 8, 0);
    gex_Event_Wait(gex_AD_OpNB_U64(domain, &old, next, theirs, GEX_OP_FADD, 2, 0, 0));
    CHECK_EQ(old, 40);
    CHECK_EQ(gex_RMA_GetBlockingVal(world, next, theirs, 8, 0), 42);
    fill(data, sizeof data, me);
    gex_AM_RequestLong0(world, next, GEX_AM_INDEX_BASE, data, sizeof data, theirs + 16,
                        GEX_EVENT_NOW, 0);
    GASNET_BLOCKUNTIL(arrived);
    barrier();
    gex_AD_Destroy(domain);
}

void test_segment(void)
{
    static uint64_t memory[BYTES / 8], spare[8];
    gex_AM_Entry_t handler = {GEX_AM_INDEX_BASE, (gex_AM_Fn_t)on_long,
                              GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_LONG, 0};
    gex_Segment_t segment, other;

    init(0);
    gex_System_SetVerboseErrors(0);
    CHECK_OK(gex_EP_RegisterHandlers(endpoint, &handler, 1));
    CHECK_EQ(gex_Segment_Create(&segment, client, NULL, 0, GEX_MK_HOST, 0), GASNET_ERR_BAD_ARG);
    CHECK_OK(gex_Segment_Create(&segment, client, me % 2 ? NULL : memory, BYTES, GEX_MK_HOST, 0));
    CHECK_OK(
        gex_Segment_Create(&other, client, me % 2 ? spare : NULL, sizeof spare, GEX_MK_HOST, 0));
    mine = gex_Segment_QueryAddr(segment);
    CHECK(me % 2 || mine == (char *)memory);

    CHECK_OK(gex_EP_PublishBoundSegment(world, &endpoint, 1, 0));
    CHECK_EQ(gex_EP_BindSegment(endpoint, GEX_SEGMENT_INVALID, 0), GASNET_ERR_BAD_ARG);
    CHECK_OK(gex_EP_BindSegment(endpoint, segment, 0));
    CHECK_EQ(gex_EP_BindSegment(endpoint, other, 0), GASNET_ERR_BAD_ARG);
    gex_Segment_Destroy(other, 0);
    CHECK(segment_of(me) == mine);

    CHECK_OK(gex_EP_PublishBoundSegment(world, &endpoint, me == 0, 0));
    CHECK_EQ(segment_of(next) != NULL, next == 0);
    CHECK_OK(gex_EP_PublishBoundSegment(world, &endpoint, me != 0, 0));
    theirs = segment_of(next);
    use_segments();
}
