/* Every kind of message, with every number of arguments, sent directly and by prepare and commit.
 */
#include "tests/bindings/gasnet/client.h"

enum {
    SHORT = GEX_AM_INDEX_BASE,
    DATA = SHORT + 17,
    SIZED = DATA + 17,
    LARGEST = SEGMENT_BYTES / 2
};

static char payload[LARGEST];
static int requests, replies;

#define VALUE(i) , -1000 * (i)-1
#define CHECK_ARGUMENT(i) CHECK_EQ(arg##i, -1000 * (i)-1);

/* Counts the message, and says whether it is a request. */
static bool note(gex_Token_t token, unsigned nargs, bool *is_long)
{
    gex_Token_Info_t info;

    CHECK_EQ(gex_Token_Info(token, &info, GEX_TI_ALL), GEX_TI_ALL);
    CHECK(info.gex_ep == endpoint && info.gex_srcrank == (info.gex_is_req ? previous : next));
    CHECK(info.gex_entry->gex_nargs == nargs && info.gex_entry->gex_cdata == &requests);
    requests += info.gex_is_req;
    replies += !info.gex_is_req;
    *is_long = info.gex_is_long;
    return info.gex_is_req;
}

/* Long requests go to the first half of a segment, and long replies to the second. */
static char *reply_place(void) { return segment_of(previous) + LARGEST; }

#define DEFINE_HANDLERS(M)                                                                         \
    static void on_short##M(gex_Token_t token GEXY_ARGS(M))                                        \
    {                                                                                              \
        bool is_long;                                                                              \
        GEXY_EACH_##M(CHECK_ARGUMENT);                                                             \
        if (note(token, M, &is_long))                                                              \
            gex_AM_ReplyShort##M(token, SHORT + (M), 0 GEXY_EACH_##M(GEXY_ARGUMENT));              \
    }                                                                                              \
    static void on_data##M(gex_Token_t token, void *data, size_t bytes GEXY_ARGS(M))               \
    {                                                                                              \
        bool is_long, is_request = note(token, M, &is_long);                                       \
        GEXY_EACH_##M(CHECK_ARGUMENT);                                                             \
        CHECK(bytes == 24 && (uintptr_t)data % 8 == 0 && is_filled(data, bytes, 0));               \
        if (is_request && is_long)                                                                 \
            gex_AM_ReplyLong##M(token, DATA + (M), data, bytes, reply_place(), GEX_EVENT_NOW,      \
                                0 GEXY_EACH_##M(GEXY_ARGUMENT));                                   \
        else if (is_request)                                                                       \
            gex_AM_ReplyMedium##M(token, DATA + (M), data, bytes, GEX_EVENT_NOW,                   \
                                  0 GEXY_EACH_##M(GEXY_ARGUMENT));                                 \
    }
GEXY_ARG_COUNTS(DEFINE_HANDLERS)

#define ENTRIES(M)                                                                                 \
    {SHORT + (M), (gex_AM_Fn_t)on_short##M, GEX_FLAG_AM_REQREP | GEX_FLAG_AM_SHORT, M, &requests}, \
        {DATA + (M), (gex_AM_Fn_t)on_data##M, GEX_FLAG_AM_REQREP | GEX_FLAG_AM_MEDLONG, M,         \
         &requests},

#define SEND(M)                                                                                    \
    CHECK_OK(gex_AM_RequestShort##M(world, next, SHORT + (M), 0 GEXY_EACH_##M(VALUE)));            \
    CHECK_OK(gex_AM_RequestMedium##M(world, next, DATA + (M), payload, 24, GEX_EVENT_NOW,          \
                                     0 GEXY_EACH_##M(VALUE)));                                     \
    CHECK_OK(gex_AM_RequestLong##M(world, next, DATA + (M), payload, 24, theirs, GEX_EVENT_NOW,    \
                                   0 GEXY_EACH_##M(VALUE)));

static void await(int more)
{
    static int sent;

    sent += more;
    GASNET_BLOCKUNTIL(requests >= sent && replies >= sent);
    barrier();
    CHECK_EQ(replies, sent);
}

static gex_AM_SrcDesc_t prepare_24(bool is_long, unsigned nargs)
{
    return is_long
               ? gex_AM_PrepareRequestLong(world, next, payload, 24, 24, theirs, GEX_EVENT_NOW, 0,
                                           nargs)
               : gex_AM_PrepareRequestMedium(world, next, payload, 24, 24, GEX_EVENT_NOW, 0, nargs);
}

static void check_arguments(void)
{
    fill(payload, 24, 0);
    GEXY_ARG_COUNTS(SEND)
    await(3 * 17);

    gex_AM_RequestShort(world, next, SHORT, 0);
    gex_AM_RequestMedium(world, next, DATA + 16, payload, 24, GEX_EVENT_NOW, 0 GEXY_EACH_16(VALUE));
    gex_AM_RequestLong(world, next, DATA + 1, payload, 24, theirs, GEX_EVENT_NOW, 0, -1);
    gex_AM_CommitRequestMedium(prepare_24(false, 0), DATA, 24);
    gex_AM_CommitRequestLong(prepare_24(true, 1), DATA + 1, 24, theirs, -1);
    CHECK_OK(gex_AM_CommitRequestMedium_v2(prepare_24(false, 1), DATA + 1, 24, 0, -1));
    CHECK_OK(gex_AM_CommitRequestLong_v2(prepare_24(true, 0), DATA, 24, theirs, 0));
    CHECK_OK(gex_AM_CancelRequestMedium(prepare_24(false, 3), 0));
    CHECK_OK(gex_AM_CancelRequestLong(prepare_24(true, 3), 0));
    await(7);
}

typedef enum { DIRECT, OWN_BUFFER, LIBRARY_BUFFER } way_t;

static void load(gex_AM_SrcDesc_t sd, const void *data, size_t bytes, way_t way)
{
    CHECK(gex_AM_SrcDescSize(sd) >= bytes);
    if (way == OWN_BUFFER)
        CHECK(gex_AM_SrcDescAddr(sd) == data);
    else if (bytes)
        memcpy(gex_AM_SrcDescAddr(sd), data, bytes);
}

static void echo_prepared(gex_Token_t token, void *data, size_t bytes, bool is_long, way_t way)
{
    void *buffer = way == OWN_BUFFER ? data : NULL;
    gex_Event_t *option = buffer ? GEX_EVENT_NOW : NULL;
    char *place = reply_place();

    gex_AM_CancelReplyMedium(gex_AM_PrepareReplyMedium(token, NULL, 1, 1, NULL, 0, 0), 0);
    gex_AM_SrcDesc_t sd =
        is_long ? gex_AM_PrepareReplyLong(token, buffer, bytes, SIZE_MAX, NULL, option, 0, 2)
                : gex_AM_PrepareReplyMedium(token, buffer, bytes, SIZE_MAX, option, 0, 2);
    load(sd, data, bytes, way);
    if (is_long)
        gex_AM_CommitReplyLong2(sd, SIZED, bytes, place, (gex_AM_Arg_t)bytes, way);
    else
        gex_AM_CommitReplyMedium2(sd, SIZED, bytes, (gex_AM_Arg_t)bytes, way);
}

/* Echoes in the way the request came. A handler may scribble on a medium payload. */
static void on_sized(gex_Token_t token, void *data, size_t bytes, gex_AM_Arg_t size,
                     gex_AM_Arg_t way)
{
    bool is_long, is_request = note(token, 2, &is_long);

    CHECK(bytes == (size_t)size && is_filled(data, bytes, (unsigned)size));
    CHECK(!is_long || data == mine + (is_request ? 0 : LARGEST));
    if (is_request) {
        CHECK_EQ(gex_Token_MaxReplyMedium(token, GEX_EVENT_NOW, 0, 2), gex_AM_LUBReplyMedium());
        CHECK_EQ(gex_Token_MaxReplyLong(token, GEX_EVENT_NOW, 0, 2), gex_AM_LUBReplyLong());
    }
    if (is_request && way != DIRECT)
        echo_prepared(token, data, bytes, is_long, (way_t)way);
    else if (is_request && is_long)
        gex_AM_ReplyLong(token, SIZED, data, bytes, reply_place(), GEX_EVENT_NOW, 0, size, way);
    else if (is_request)
        gex_AM_ReplyMedium(token, SIZED, data, bytes, GEX_EVENT_NOW, 0, size, way);
    memset(data, 0, bytes);
}

static void send_sized(size_t bytes, bool is_long, way_t way, gex_Event_t *option)
{
    void *buffer = way == OWN_BUFFER ? payload : NULL;
    gex_AM_Arg_t size = (gex_AM_Arg_t)bytes;

    if (way == DIRECT) {
        CHECK_OK(is_long ? gex_AM_RequestLong2(world, next, SIZED, payload, bytes, theirs, option,
                                               0, size, way)
                         : gex_AM_RequestMedium2(world, next, SIZED, payload, bytes, option, 0,
                                                 size, way));
        return;
    }
    option = buffer ? option : NULL;
    gex_AM_SrcDesc_t sd =
        is_long ? gex_AM_PrepareRequestLong(world, next, buffer, bytes, bytes, theirs, option, 0, 2)
                : gex_AM_PrepareRequestMedium(world, next, buffer, bytes, bytes, option, 0, 2);
    load(sd, payload, bytes, way);
    if (is_long)
        gex_AM_CommitRequestLong2(sd, SIZED, bytes, theirs, size, way);
    else
        gex_AM_CommitRequestMedium2(sd, SIZED, bytes, size, way);
}

static void check_size(size_t bytes, bool is_long, way_t way)
{
    gex_Flags_t flags = way == LIBRARY_BUFFER ? GEX_FLAG_AM_PREPARE_LEAST_ALLOC : 0;

    if (bytes >
        (is_long ? gex_AM_MaxRequestLong : gex_AM_MaxRequestMedium)(world, next, NULL, flags, 2))
        return;
    for (int i = 0; i < (way == LIBRARY_BUFFER ? 1 : 3); i++) {
        gex_Event_t event = GEX_EVENT_NO_OP, *options[] = {GEX_EVENT_NOW, GEX_EVENT_GROUP, &event};
        fill(payload, bytes, (unsigned)bytes);
        send_sized(bytes, is_long, way, options[i]);
        if (i == 1)
            gex_NBI_Wait(GEX_EC_AM, 0);
        if (i == 2)
            gex_Event_Wait(event);
        memset(payload, 0, bytes);
        await(1);
    }
}

static void check_registration(void)
{
    const gex_Flags_t kind = GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_SHORT;
    gex_AM_Fn_t function = (gex_AM_Fn_t)on_short0;
    gex_AM_Entry_t good[] = {{0, function, kind}, {255, function, kind}, {0, function, kind}};
    gex_AM_Entry_t bad[] = {{SHORT, function, kind},
                            {1, function, kind},
                            {0, NULL, kind},
                            {0, function, GEX_FLAG_AM_SHORT},
                            {0, function, kind, 17}};

    gex_System_SetVerboseErrors(0);
    for (size_t i = 0; i < LENGTH(bad); i++)
        CHECK_EQ(gex_EP_RegisterHandlers(endpoint, (gex_AM_Entry_t[]){good[1], bad[i]}, 2),
                 GASNET_ERR_BAD_ARG);
    CHECK_OK(gex_EP_RegisterHandlers(endpoint, good, LENGTH(good)));
    CHECK(good[0].gex_index == 254 && good[2].gex_index == 253);
    for (int index = 252; index >= SIZED; index--) {
        good[0].gex_index = 0;
        CHECK_EQ(gex_EP_RegisterHandlers(endpoint, good, 1),
                 index > SIZED ? 0 : GASNET_ERR_RESOURCE);
    }
}

void test_am(void)
{
    static const size_t sizes[] = {0, 1, 129, 1025, 4097, gex_AM_LUBRequestMedium(), LARGEST};
    gex_AM_Entry_t handlers[] = {
        {SIZED, (gex_AM_Fn_t)on_sized, GEX_FLAG_AM_REQREP | GEX_FLAG_AM_MEDLONG, 2, &requests},
        GEXY_ARG_COUNTS(ENTRIES)};

    join(handlers, LENGTH(handlers));
    CHECK_EQ(gex_AM_MaxRequestMedium(world, GEX_RANK_INVALID, NULL, 0, 16),
             gex_AM_LUBRequestMedium());
    CHECK_EQ(gex_AM_MaxReplyMedium(world, next, NULL, 0, 0), gex_AM_LUBReplyMedium());
    CHECK_EQ(gex_AM_MaxRequestLong(world, next, NULL, 0, 0), gex_AM_LUBRequestLong());
    CHECK_EQ(gex_AM_MaxReplyLong(world, next, NULL, 0, 0), gex_AM_LUBReplyLong());
    check_arguments();
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        for (way_t way = DIRECT; way <= LIBRARY_BUFFER; way++) {
            check_size(sizes[i], false, way);
            check_size(sizes[i], true, way);
        }
    }
    check_registration();
}
