/* Several threads of each rank send, put and count at once. */
#define GASNET_PAR 1
#include "tests/bindings/gasnet/client.h"

#include <gasnet_ratomic.h>

enum { THREADS = 3, ROUNDS = 150, SLICE = 1 << 14, ON_REQUEST = GEX_AM_INDEX_BASE, ON_REPLY };

static gex_HSL_t lock = GEX_HSL_INITIALIZER;
static int guarded;
static gasnett_atomic_t replies[THREADS];
static gex_AD_t domain;
static gex_Event_t left_over[THREADS];
static char fetched[THREADS][64];

static void count(void)
{
    gex_HSL_Lock(&lock);
    guarded++;
    gex_HSL_Unlock(&lock);
}

static void on_request(gex_Token_t token, void *data, size_t bytes, gex_AM_Arg_t thread)
{
    CHECK(is_filled(data, bytes, (unsigned)thread));
    count();
    gex_AM_ReplyShort1(token, ON_REPLY, 0, thread);
}

static void on_reply(gex_Token_t token, gex_AM_Arg_t thread)
{
    (void)token;
    gasnett_atomic_increment(&replies[thread], GASNETT_ATOMIC_REL);
}

static void *work(void *argument)
{
    unsigned thread = (unsigned)(uintptr_t)argument;
    char *slice = theirs + (thread + 1) * SLICE, data[SLICE];

    for (unsigned round = 1; round <= ROUNDS; round++) {
        size_t bytes = round % 2 ? 64 : SLICE;
        gex_AM_SrcDesc_t sd = gex_AM_PrepareRequestMedium(world, next, NULL, 64, 64, NULL, 0, 1);
        fill(gex_AM_SrcDescAddr(sd), 64, thread);
        gex_AM_CommitRequestMedium1(sd, ON_REQUEST, 64, (gex_AM_Arg_t)thread);
        count();

        fill(data, bytes, round);
        gex_RMA_PutNBI(world, next, slice, data, bytes, GEX_EVENT_DEFER, 0);
        gex_AD_OpNBI_U32(domain, NULL, next, theirs, GEX_OP_INC, 0, 0, 0);
        gex_NBI_Wait(GEX_EC_ALL, 0);
        memset(data, 0, bytes);
        gex_RMA_GetBlocking(world, data, next, slice, bytes, 0);
        CHECK(is_filled(data, bytes, round));
        GASNET_BLOCKUNTIL(gasnett_atomic_read(&replies[thread], 0) == round);
    }
    /* An event outlives its thread, and a thread may end with implicit operations in flight. */
    left_over[thread] = gex_RMA_GetNB(world, fetched[thread], next, slice, 32, 0);
    gex_RMA_GetNBI(world, fetched[thread] + 32, next, slice + 32, 32, 0);
    return NULL;
}

static void *try_lock(void *other)
{
    CHECK_EQ(gex_HSL_Trylock(other), GASNET_ERR_NOT_READY);
    return NULL;
}

static void check_trylock(void)
{
    pthread_t thread;
    gex_HSL_t other;

    gex_HSL_Init(&other);
    CHECK_OK(gex_HSL_Trylock(&other));
    CHECK_OK(pthread_create(&thread, NULL, try_lock, &other));
    CHECK_OK(pthread_join(thread, NULL));
    gex_HSL_Unlock(&other);
    gex_HSL_Destroy(&other);
}

void test_threads(void)
{
    gex_AM_Entry_t handlers[] = {
        {ON_REQUEST, (gex_AM_Fn_t)on_request, GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_MEDIUM, 1},
        {ON_REPLY, (gex_AM_Fn_t)on_reply, GEX_FLAG_AM_REPLY | GEX_FLAG_AM_SHORT, 1},
    };
    pthread_t threads[THREADS];

    join(handlers, LENGTH(handlers));
    CHECK(gex_System_QueryMaxThreads() > THREADS);
    gasnet_set_waitmode(GASNET_WAIT_BLOCK);
    gex_AD_Create(&domain, world, GEX_DT_U32, GEX_OP_INC, 0);
    for (uintptr_t i = 0; i < THREADS; i++)
        CHECK_OK(pthread_create(&threads[i], NULL, work, (void *)i));
    for (int i = 0; i < THREADS; i++) {
        CHECK_OK(pthread_join(threads[i], NULL));
        gex_Event_Wait(left_over[i]);
        CHECK(is_filled(fetched[i], sizeof fetched[i], ROUNDS));
    }
    barrier();
    CHECK_EQ(guarded, 2 * THREADS * ROUNDS);
    CHECK_EQ(*(uint32_t *)mine, THREADS * ROUNDS);
    check_trylock();
}
