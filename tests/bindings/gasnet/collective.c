#include "tests/bindings/gasnet/client.h"

#include <gasnet_coll.h>

static void check_broadcasts(gex_Rank_t root)
{
    static char src[100000], dst[sizeof src];
    gex_Rank_t in_place = me;

    fill(src, sizeof src, me);
    gex_Event_t events[] = {
        gex_Coll_BroadcastNB(world, root, dst, me == root ? src : NULL, sizeof src, 0),
        GEX_EVENT_INVALID, GEX_EVENT_INVALID};
    events[1] = gex_Coll_BarrierNB(world, 0);
    events[2] = gex_Coll_BroadcastNB(world, root, &in_place, &in_place, sizeof in_place, 0);
    for (size_t i = 0; i < LENGTH(events); i++)
        gex_Event_Wait(events[(i + me) % LENGTH(events)]);
    CHECK(is_filled(dst, sizeof dst, root) && in_place == root);
}

static int64_t combine(gex_OP_t op, int64_t a, int64_t b)
{
    switch (op) {
    case GEX_OP_ADD:
        return a + b;
    case GEX_OP_MULT:
        return a * b;
    case GEX_OP_MIN:
        return a < b ? a : b;
    case GEX_OP_MAX:
        return a > b ? a : b;
    case GEX_OP_AND:
        return a & b;
    case GEX_OP_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

#define CHECK_BUILT_IN(NAME, C_TYPE)                                                               \
    do {                                                                                           \
        C_TYPE src = (C_TYPE)(me + 5), one = 0, all = src;                                         \
        gex_Event_Wait(gex_Coll_ReduceToOneNB(world, ranks - 1, next ? NULL : &one, &src,          \
                                              GEX_DT_##NAME, sizeof src, 1, op, NULL, NULL, 0));   \
        gex_Event_Wait(gex_Coll_ReduceToAllNB(world, &all, &all, GEX_DT_##NAME, sizeof src, 1, op, \
                                              NULL, NULL, 0));                                     \
        CHECK((int64_t)all == wanted && (int64_t)one == (next ? 0 : wanted));                      \
    } while (0)

static void check_built_in(gex_OP_t op)
{
    int64_t wanted = 5;

    for (gex_Rank_t rank = 1; rank < ranks; rank++)
        wanted = combine(op, wanted, rank + 5);
    CHECK_BUILT_IN(I32, int32_t);
    CHECK_BUILT_IN(U32, uint32_t);
    CHECK_BUILT_IN(I64, int64_t);
    CHECK_BUILT_IN(U64, uint64_t);
    if (op & (GEX_OP_AND | GEX_OP_OR | GEX_OP_XOR))
        return;
    CHECK_BUILT_IN(FLT, float);
    CHECK_BUILT_IN(DBL, double);
}

typedef struct {
    char text[19];
} word_t;

static void concatenate(const void *left, void *right, size_t count, const void *cdata)
{
    for (size_t i = 0; i < count; i++) {
        word_t *result = (word_t *)right + i, tail = *result;
        snprintf(result->text, sizeof result->text, "%s%s%s", ((const word_t *)left)[i].text,
                 (const char *)cdata, tail.text);
    }
}

static void add_ints(const void *left, void *right, size_t count, const void *cdata)
{
    CHECK(!cdata);
    for (size_t i = 0; i < count; i++)
        ((int32_t *)right)[i] += ((const int32_t *)left)[i];
}

/* The ranks retire these in different orders, so their operations get different handles. */
static void check_user_ops(void)
{
    enum { WORDS = 500 };
    static word_t words[WORDS], joined[WORDS];
    static char comma[] = ",";
    int32_t numbers[2] = {1, (int32_t)me}, sums[2] = {0, 0};
    word_t wanted = {"a"};
    gex_Event_t events[2];

    for (size_t i = 0; i < WORDS; i++)
        words[i] = (word_t){{(char)('a' + me)}};
    for (gex_Rank_t rank = 1; rank < ranks; rank++)
        snprintf(wanted.text + 2 * rank - 1, 3, ",%c", 'a' + rank);
    events[0] = gex_Coll_ReduceToAllNB(world, joined, words, GEX_DT_USER, sizeof(word_t), WORDS,
                                       GEX_OP_USER_NC, concatenate, comma, 0);
    events[1] = gex_Coll_ReduceToOneNB(world, 0, sums, numbers, GEX_DT_I32, sizeof *sums, 2,
                                       GEX_OP_USER, add_ints, NULL, 0);
    gex_Event_Wait(events[me % 2]);
    gex_Event_Wait(events[1 - me % 2]);
    for (size_t i = 0; i < WORDS; i++)
        CHECK(strcmp(joined[i].text, wanted.text) == 0);
    CHECK(me || ((gex_Rank_t)sums[0] == ranks && (gex_Rank_t)sums[1] == ranks * (ranks - 1) / 2));
}

static int split_barrier(int id, int flags, int wait_id, int wait_flags)
{
    int result;

    gasnet_barrier_notify(id, flags);
    if (me % 2)
        return gasnet_barrier_wait(wait_id, wait_flags);
    while ((result = gasnet_barrier_try(wait_id, wait_flags)) == GASNET_ERR_NOT_READY)
        continue;
    return result;
}

static void check_named_barrier(void)
{
    const int anonymous = GASNET_BARRIERFLAG_ANONYMOUS, mismatch = GASNET_ERR_BARRIER_MISMATCH;
    int id = 0;

    CHECK_OK(split_barrier(INT_MIN, me ? anonymous : 0, INT_MIN, 0));
    CHECK(gasnet_barrier_result(&id) == 0 && id == INT_MIN);
    CHECK_OK(split_barrier((int)me, anonymous, 3, 0));
    CHECK(gasnet_barrier_result(&id) != 0);
    CHECK_OK(gasnet_barrier((int)me, GASNET_BARRIERFLAG_UNNAMED));
    CHECK_EQ(split_barrier(1, 0, 2, 0), mismatch);
    CHECK_EQ(gasnet_barrier(0, next ? 0 : GASNET_BARRIERFLAG_MISMATCH), mismatch);
    CHECK_EQ(gasnet_barrier(next == 0, 0), ranks > 1 ? mismatch : GASNET_OK);
    CHECK_OK(gasnet_barrier(7, 0));
}

/* Rank 0 starts late: only when the last rank has seen both kinds of barrier incomplete. */
static void check_barriers_wait(bool named)
{
    gex_Event_t event = GEX_EVENT_INVALID;

    if (me == 0)
        GASNET_BLOCKUNTIL(peek(mine) > named);
    if (named)
        gasnet_barrier_notify(1, 0);
    else
        event = gex_Coll_BarrierNB(world, 0);
    if (next == 0) {
        CHECK_EQ(named ? gasnet_barrier_try(1, 0) : gex_Event_Test(event), GASNET_ERR_NOT_READY);
        gex_RMA_PutBlockingVal(world, 0, theirs, 1 + named, 4, 0);
    }
    CHECK_OK(named ? gasnet_barrier_wait(1, 0) : GASNET_OK);
    gex_Event_Wait(event);
}

void test_collective(void)
{
    static const gex_OP_t ops[] = {GEX_OP_ADD, GEX_OP_MULT, GEX_OP_MIN, GEX_OP_MAX,
                                   GEX_OP_AND, GEX_OP_OR,   GEX_OP_XOR};

    join(NULL, 0);
    for (gex_Rank_t root = 0; root < ranks; root++)
        check_broadcasts(root);
    for (size_t i = 0; i < LENGTH(ops); i++)
        check_built_in(ops[i]);
    for (int i = 0; i < 3; i++)
        check_user_ops();
    check_named_barrier();
    for (int named = 0; named < 2 && ranks > 1; named++)
        check_barriers_wait(named);
}
