#include "tests/bindings/gasnet/client.h"

#include <gasnet_ratomic.h>

/* From a word that holds 12, with the operands 10 and 7. */
static const struct {
    gex_OP_t op;
    int after;
} cases[] = {
    {GEX_OP_ADD, 22}, {GEX_OP_SUB, 2},  {GEX_OP_MULT, 120}, {GEX_OP_MIN, 10},
    {GEX_OP_MAX, 12}, {GEX_OP_INC, 13}, {GEX_OP_DEC, 11},   {GEX_OP_SET, 10},
    {GEX_OP_CAS, 12}, {GEX_OP_AND, 8},  {GEX_OP_OR, 14},    {GEX_OP_XOR, 6},
};

static gex_OP_t ops_of(gex_DT_t type)
{
    gex_OP_t ops = 0;

    for (size_t i = 0; i < LENGTH(cases) - (type & (GEX_DT_FLT | GEX_DT_DBL) ? 3 : 0); i++)
        ops |= cases[i].op | GEX_OP_TO_FETCHING(cases[i].op);
    return ops | GEX_OP_GET;
}

static gex_EC_t category_of(gex_OP_t op)
{
    if (op == GEX_OP_SET)
        return GEX_EC_PUT;
    return op == GEX_OP_GET ? GEX_EC_GET : GEX_EC_RMW;
}

/* Completes an operation on the next rank's first word. @return the old value, or 99. */
typedef double apply_fn(gex_AD_t ad, bool implicit, gex_OP_t op, int64_t first, int64_t second);

#define DEFINE_APPLY(NAME, C_TYPE, NEGATED, YD_TYPE)                                               \
    static double apply_##NAME(gex_AD_t ad, bool implicit, gex_OP_t op, int64_t first,             \
                               int64_t second)                                                     \
    {                                                                                              \
        C_TYPE old = 99;                                                                           \
        if (implicit)                                                                              \
            CHECK_OK(gex_AD_OpNBI_##NAME(ad, &old, next, theirs, op, (C_TYPE)first,                \
                                         (C_TYPE)second, 0));                                      \
        else                                                                                       \
            gex_Event_Wait(                                                                        \
                gex_AD_OpNB_##NAME(ad, &old, next, theirs, op, (C_TYPE)first, (C_TYPE)second, 0)); \
        gex_NBI_Wait(category_of(op), 0);                                                          \
        return (double)old;                                                                        \
    }
GEXY_TYPES(DEFINE_APPLY)

static void check_type(gex_DT_t type, apply_fn *apply)
{
    gex_AD_t ad;

    gex_AD_Create(&ad, world, type, ops_of(type), GEX_FLAG_AD_FAVOR_REMOTE);
    CHECK(gex_AD_QueryDT(ad) == type && gex_AD_QueryOps(ad) == ops_of(type) &&
          gex_AD_QueryTM(ad) == world);
    CHECK(gex_AD_QueryFlags(ad) == GEX_FLAG_AD_FAVOR_REMOTE && !gex_AD_QueryCData(ad));
    gex_AD_SetCData(ad, &me);
    CHECK(gex_AD_QueryCData(ad) == &me);

    for (size_t i = 0; i < LENGTH(cases) && ops_of(type) & cases[i].op; i++) {
        for (int form = 0; form < 4; form++) {
            bool implicit = form & 1, fetches = form & 2;
            apply(ad, implicit, GEX_OP_SET, 12, 0);
            CHECK_EQ(
                apply(ad, implicit, fetches ? GEX_OP_TO_FETCHING(cases[i].op) : cases[i].op, 10, 7),
                fetches ? 12 : 99);
            CHECK_EQ(apply(ad, implicit, GEX_OP_GET, 0, 0), cases[i].after);
        }
    }
    apply(ad, false, GEX_OP_SET, 12, 0);
    CHECK_EQ(apply(ad, false, GEX_OP_FCAS, 12, 7), 12);
    apply(ad, true, GEX_OP_MIN, -5, 0);
    CHECK_EQ(apply(ad, true, GEX_OP_GET, 0, 0), type & (GEX_DT_U32 | GEX_DT_U64) ? 7 : -5);
    barrier();
    gex_AD_Destroy(ad);
}

/* Everybody updates the last rank's words, naming it both ways through a reversed team. */
static void check_contention(void)
{
    enum { ROUNDS = 300 };
    char *words = segment_of(ranks - 1) + 64;
    gex_AD_t integers, reals;
    gex_TM_t reversed;
    int64_t old, last = -1;

    gex_TM_Split(&reversed, world, 0, -(int)me, NULL, 0, GEX_FLAG_TM_NO_SCRATCH);
    gex_AD_Create(&integers, reversed, GEX_DT_I64, GEX_OP_FINC | GEX_OP_ADD, 0);
    gex_AD_Create(&reals, reversed, GEX_DT_DBL, GEX_OP_SUB, 0);
    for (int i = 0; i < ROUNDS; i++) {
        gex_AD_OpNBI_I64(integers, NULL, ranks - 1, words, GEX_OP_ADD, 2, 0,
                         GEX_FLAG_RANK_IS_JOBRANK);
        gex_AD_OpNBI_DBL(reals, NULL, 0, words + 8, GEX_OP_SUB, 0.5, 0, GEX_FLAG_AD_REL);
        gex_Event_Wait(
            gex_AD_OpNB_I64(integers, &old, 0, words, GEX_OP_FINC, 0, 0, GEX_FLAG_AD_ACQ));
        CHECK(old > last);
        last = old;
    }
    while (gex_NBI_Test(GEX_EC_RMW, 0) != GASNET_OK)
        continue;
    barrier();
    if (me == ranks - 1) {
        CHECK_EQ(*(int64_t *)words, 3 * ROUNDS * ranks);
        CHECK(*(double *)(words + 8) == -0.5 * ROUNDS * ranks);
    }
    gex_AD_Destroy(integers);
    gex_AD_Destroy(reals);
    gex_TM_Destroy(reversed, NULL, 0);
}

#define CHECK_TYPE(NAME, C_TYPE, NEGATED, YD_TYPE) check_type(GEX_DT_##NAME, apply_##NAME);

void test_atomic(void)
{
    join(NULL, 0);
    GEXY_TYPES(CHECK_TYPE)
    check_contention();
}
