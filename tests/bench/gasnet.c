/* GASNet-EX.  It has active messages, but no accumulate and no allocator. */
#include <gasnetex.h>

#include <gasnet_coll.h>
#include <gasnet_ratomic.h>
#include <gasnet_tools.h>
#include <gasnet_vis.h>
#include <sched.h>

#include "bench.h"

enum { ON_SIGNAL = GEX_AM_INDEX_BASE, ON_PING, ON_COUNT, ON_REPLY };

static gex_TM_t team;
static gex_AD_t atomics;
static gex_Rank_t peer;
static char *peer_base;
static volatile long requests, replies;

static void barrier(void) { gex_Event_Wait(gex_Coll_BarrierNB(team, 0)); }
static void sync_all(void) { barrier(); }
static void flush(void) { gex_NBI_Wait(GEX_EC_PUT, 0); }

static double allreduce(double x)
{
    double sum;
    gex_Event_Wait(
        gex_Coll_ReduceToAllNB(team, &sum, &x, GEX_DT_DBL, sizeof x, 1, GEX_OP_ADD, NULL, NULL, 0));
    return sum;
}

static void put(size_t at, const void *from, size_t bytes)
{
    gex_RMA_PutNBI(team, peer, peer_base + at, (void *)from, bytes, GEX_EVENT_DEFER, 0);
}

static void put_2d(size_t at, const double *from)
{
    static const ptrdiff_t stride[] = {PITCH * 8};
    static const size_t count[] = {ROWS};
    gex_VIS_StridedPutNBI(team, peer, peer_base + at, stride, (void *)from, stride, COLS * 8, count,
                          1, 0);
}

static void get(void *to, size_t at, size_t bytes)
{
    gex_RMA_GetBlocking(team, to, peer, peer_base + at, bytes, 0);
    gasnett_compiler_fence(); /* inlined shared-memory gets must not be merged */
}

static int64_t fetch_add(size_t at, int64_t n)
{
    int64_t old;
    gex_Event_Wait(gex_AD_OpNB_I64(atomics, &old, peer, peer_base + at, GEX_OP_FADD, n, 0, 0));
    return old;
}

/* A long active message is GASNet's put-with-signal. */
static void put_signal(int64_t n)
{
    gex_AM_RequestLong1(team, peer, ON_SIGNAL, &n, 8, peer_base + AT(word), GEX_EVENT_NOW, 0,
                        (gex_AM_Arg_t)n);
}

static void wait_signal(int64_t n) { GASNET_BLOCKUNTIL(*(volatile int64_t *)&mine->signal == n); }

static void on_signal(gex_Token_t token, void *data, size_t bytes, gex_AM_Arg_t n)
{
    (void)token, (void)data, (void)bytes;
    mine->signal = n;
}

static void on_ping(gex_Token_t token)
{
    requests++;
    gex_AM_ReplyShort0(token, ON_REPLY, 0);
}

static void on_count(gex_Token_t token)
{
    if (++requests % BATCH == 0)
        gex_AM_ReplyShort0(token, ON_REPLY, 0);
}

static void on_reply(gex_Token_t token)
{
    (void)token;
    replies++;
}

/* n times: send a burst of short requests, then wait for one reply. */
static inline void loop_am(long n, gex_AM_Index_t handler, int burst)
{
    while (n--) {
        long before = replies;
        for (int i = 0; i < burst; i++)
            gex_AM_RequestShort0(team, peer, handler, 0);
        GASNET_BLOCKUNTIL(replies != before);
    }
}

static void loop_am_rtt(long n) { loop_am(n, ON_PING, 1); }
static void loop_am_rate(long n) { loop_am(n, ON_COUNT, BATCH); }

static void run_am_tests(void)
{
    if (begin("am_rtt")) {
        requests = 0;
        double t = measure(loop_am_rtt, ORIGIN);
        check(rank != 1 || requests == done);
        report("am_rtt", t * 1e9, "ns");
    }
    if (begin("am_rate")) {
        requests = 0;
        double t = measure(loop_am_rate, ORIGIN);
        check(rank != 1 || requests == done * BATCH);
        report("am_rate", BATCH / t / 1e6, "M/s");
    }
}

/* The smp and udp launchers do not bind; do it if each rank can have a core. */
static void bind_to_core(void)
{
    cpu_set_t set;
    if (nranks > gasnett_cpu_count())
        return;
    CPU_ZERO(&set);
    CPU_SET(rank, &set);
    sched_setaffinity(0, sizeof set, &set);
}

int main(int argc, char **argv)
{
    gex_AM_Entry_t handlers[] = {
        {ON_SIGNAL, (gex_AM_Fn_t)on_signal, GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_LONG, 1},
        {ON_PING, (gex_AM_Fn_t)on_ping, GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_SHORT, 0},
        {ON_COUNT, (gex_AM_Fn_t)on_count, GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_SHORT, 0},
        {ON_REPLY, (gex_AM_Fn_t)on_reply, GEX_FLAG_AM_REPLY | GEX_FLAG_AM_SHORT, 0},
    };
    gex_Client_t client;
    gex_EP_t endpoint;
    gex_Segment_t segment;

    gex_Client_Init(&client, &endpoint, &team, "BENCH", &argc, &argv, 0);
    rank = (int)gex_TM_QueryRank(team);
    nranks = (int)gex_TM_QuerySize(team);
    peer = rank ^ 1;
    bind_to_core();
    gex_Segment_Attach(&segment, team, 2 * MIB);
    gex_EP_RegisterHandlers(endpoint, handlers, sizeof handlers / sizeof *handlers);
    mine = gex_Segment_QueryAddr(segment);
    gex_Event_Wait(gex_EP_QueryBoundSegmentNB(team, peer, (void **)&peer_base, NULL, NULL, 0));
    gex_AD_Create(&atomics, team, GEX_DT_I64, GEX_OP_FADD, 0);

    bench_run(argv);
    run_am_tests();

    barrier();
    gasnet_exit(any_wrong);
}
