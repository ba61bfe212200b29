/* A plain GASNet-EX program, which knows nothing of Yonder. It builds a histogram twice: by active
 * messages that count at each bin's owner, and by remote atomics. Then it compares the two.
 *
 *   cc -DGASNET_SEQ gasnet_histogram.c $(pkg-config --cflags --libs yonder-gasnet)
 *   yonder run -n 4 ./a.out
 */
#include <gasnetex.h>

#include <gasnet_coll.h>
#include <gasnet_ratomic.h>

enum { BINS_PER_RANK = 256, SAMPLES = 10000, ON_SAMPLE = GEX_AM_INDEX_BASE };

/* Handlers run only inside GASNet's calls, so these need no lock. */
static uint64_t by_message[BINS_PER_RANK], handled;

static void on_sample(gex_Token_t token, gex_AM_Arg_t bin)
{
    (void)token;
    by_message[bin]++;
    handled++;
}

static uint64_t sum(gex_TM_t team, uint64_t value)
{
    gex_Event_Wait(gex_Coll_ReduceToAllNB(team, &value, &value, GEX_DT_U64, sizeof value, 1,
                                          GEX_OP_ADD, NULL, NULL, 0));
    return value;
}

static void count_samples(gex_TM_t team, gex_AD_t atomics)
{
    uint64_t random = gex_TM_QueryRank(team);

    for (int i = 0; i < SAMPLES; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        gex_Rank_t owner = (gex_Rank_t)(random >> 40) % gex_TM_QuerySize(team);
        gex_AM_Arg_t bin = (gex_AM_Arg_t)((random >> 32) % BINS_PER_RANK);
        void *bins;

        gex_AM_RequestShort1(team, owner, ON_SAMPLE, 0, bin);
        gex_Event_Wait(gex_EP_QueryBoundSegmentNB(team, owner, &bins, NULL, NULL, 0));
        gex_AD_OpNBI_U64(atomics, NULL, owner, (uint64_t *)bins + bin, GEX_OP_INC, 0, 0, 0);
    }
    gex_NBI_Wait(GEX_EC_RMW, 0);
}

int main(int argc, char **argv)
{
    gex_AM_Entry_t handler = {
        ON_SAMPLE, (gex_AM_Fn_t)on_sample, GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_SHORT, 1, NULL,
        "sample"};
    gex_Client_t client;
    gex_EP_t endpoint;
    gex_TM_t team;
    gex_Segment_t segment;
    gex_AD_t atomics;

    if (gex_Client_Init(&client, &endpoint, &team, "HISTOGRAM", &argc, &argv, 0) != GASNET_OK ||
        gex_EP_RegisterHandlers(endpoint, &handler, 1) != GASNET_OK ||
        gex_Segment_Attach(&segment, team, GASNET_PAGESIZE) != GASNET_OK)
        gasnet_exit(EXIT_FAILURE);
    void *by_atomic = memset(gex_Segment_QueryAddr(segment), 0, sizeof by_message);
    gex_AD_Create(&atomics, team, GEX_DT_U64, GEX_OP_INC, 0);
    gex_Event_Wait(gex_Coll_BarrierNB(team, 0));

    count_samples(team, atomics);
    uint64_t samples = (uint64_t)SAMPLES * gex_TM_QuerySize(team);
    while (sum(team, handled) < samples)
        gasnet_AMPoll();

    uint64_t wrong = sum(team, memcmp(by_message, by_atomic, sizeof by_message) != 0);
    if (gex_TM_QueryRank(team) == 0)
        printf("%" PRIu64 " samples, %s\n", samples, wrong ? "MISCOUNTED" : "all counted");
    gasnet_exit(wrong ? EXIT_FAILURE : EXIT_SUCCESS);
}
