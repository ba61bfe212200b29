/* GASNet-EX on Yonder: atomic domains.
 *
 * gex_AD_OpNB_T and gex_AD_OpNBI_T exist for T = I32, U32, I64, U64, FLT and DBL. Every operation
 * is both an acquire and a release, and is atomic with those of every other domain of its type.
 */
#ifndef GEXY_GASNET_RATOMIC_H
#define GEXY_GASNET_RATOMIC_H

#include <gasnetex.h>
#include <yonder.h>

GASNETT_BEGIN_EXTERNC

/* GASNet's name, the C type, the type in which it is negated without overflow, and Yonder's name.
 */
#define GEXY_TYPES(X)                                                                              \
    X(I32, int32_t, uint32_t, YD_INT32)                                                            \
    X(U32, uint32_t, uint32_t, YD_UINT32)                                                          \
    X(I64, int64_t, uint64_t, YD_INT64)                                                            \
    X(U64, uint64_t, uint64_t, YD_UINT64)                                                          \
    X(FLT, float, float, YD_FLOAT)                                                                 \
    X(DBL, double, double, YD_DOUBLE)

#define GEXY_EITHER_FORM(ops) ((ops) | GEX_OP_TO_FETCHING(ops))
#define GEXY_FETCHING_OPS (GEX_OP_TO_FETCHING(GEX_OP_FAND - 1) | GEX_OP_GET)

/* The head of a domain: what the inline paths read. */
typedef struct gexy_domain {
    gex_TM_t tm;
    gex_DT_t type;
    gex_OP_t ops;
} * gex_AD_t;
#define GEX_AD_INVALID ((gex_AD_t)0)

/** Neither of these two communicates. */
void gex_AD_Create(gex_AD_t *ad_p, gex_TM_t tm, gex_DT_t type, gex_OP_t ops, gex_Flags_t flags);
void gex_AD_Destroy(gex_AD_t ad);

gex_Flags_t gex_AD_QueryFlags(gex_AD_t ad);
gex_TM_t gex_AD_QueryTM(gex_AD_t ad);
gex_DT_t gex_AD_QueryDT(gex_AD_t ad);
gex_OP_t gex_AD_QueryOps(gex_AD_t ad);
void gex_AD_SetCData(gex_AD_t ad, const void *value);
void *gex_AD_QueryCData(gex_AD_t ad);

gex_Event_t gexy_atomic_far(const char *call, gexy_mode_t mode, gex_AD_t ad, gex_DT_t type,
                            void *result, gex_Rank_t rank, void *address, gex_OP_t op,
                            const void *operands, gex_Flags_t flags);

/* Subtraction, increment and decrement are sums: the caller has adjusted the operand. */
GEXY_INLINE yd_op_t gexy_yonder_op(gex_OP_t op)
{
    switch (op) {
    case GEX_OP_AND:
    case GEX_OP_FAND:
        return YD_AND;
    case GEX_OP_OR:
    case GEX_OP_FOR:
        return YD_OR;
    case GEX_OP_XOR:
    case GEX_OP_FXOR:
        return YD_XOR;
    case GEX_OP_MULT:
    case GEX_OP_FMULT:
        return YD_PROD;
    case GEX_OP_MIN:
    case GEX_OP_FMIN:
        return YD_MIN;
    case GEX_OP_MAX:
    case GEX_OP_FMAX:
        return YD_MAX;
    case GEX_OP_SET:
    case GEX_OP_SWAP:
        return YD_REPLACE;
    case GEX_OP_GET:
        return YD_NO_OP;
    default:
        return YD_SUM;
    }
}

GEXY_INLINE yd_status_t gexy_atomic_start(yd_ptr_t target, yd_type_t type, gex_OP_t op,
                                          void *result, const void *first, const void *second,
                                          const yd_attr_t *attr, yd_req_t *req)
{
    void *old = op & GEXY_FETCHING_OPS ? result : NULL;

    if (op & GEXY_EITHER_FORM(GEX_OP_CAS))
        return yd_cas(target, first, second, old, type, attr, req);
    return yd_atomic(target, first, old, type, gexy_yonder_op(op), attr, req);
}

GEXY_INLINE int gexy_domain_has(gex_AD_t ad, gex_OP_t op)
{
    return ad->ops & op && !(op & (op - 1));
}

/* Says whether the operation is sound and its target a neighbour's word, and gives that word. */
GEXY_INLINE int gexy_atomic_near(gex_AD_t ad, gex_DT_t type, const void *result, gex_Rank_t rank,
                                 const void *address, size_t bytes, gex_OP_t op, gex_Flags_t flags,
                                 yd_ptr_t *target)
{
    if (GASNETT_PREDICT_FALSE(!ad || ad->type != type || !gexy_domain_has(ad, op) ||
                              (op & GEXY_FETCHING_OPS && !result)))
        return 0;
    const struct gexy_peer *peer =
        gexy_near(flags & GEX_FLAG_RANK_IS_JOBRANK ? gexy_world : ad->tm, rank, address, bytes);
    if (GASNETT_PREDICT_FALSE(!peer))
        return 0;
    target->bits = peer->global;
    *target = yd_ptr_add(*target, (ptrdiff_t)((uintptr_t)address - peer->address));
    return 1;
}

/* Yonder does even a neighbour's atomics, because only it knows what a NIC may do to the word. */
#define GEXY_DEFINE_ATOMICS(NAME, C_TYPE, NEGATED, YD_TYPE)                                        \
    typedef C_TYPE gexy_##NAME##_t;                                                                \
    GEXY_INLINE gex_Event_t gexy_atomic_##NAME(                                                    \
        const char *call, gexy_mode_t mode, gex_AD_t ad, gexy_##NAME##_t *result, gex_Rank_t rank, \
        void *address, gex_OP_t op, C_TYPE first, C_TYPE second, gex_Flags_t flags)                \
    {                                                                                              \
        static const yd_attr_t attr = {YD_REMOTE | YD_RETURN_ERRORS, 0, {0, 0}};                   \
        yd_ptr_t target;                                                                           \
                                                                                                   \
        gexy_check_flags(call, flags);                                                             \
        if (op & GEXY_EITHER_FORM(GEX_OP_INC | GEX_OP_DEC))                                        \
            first = 1;                                                                             \
        if (op & GEXY_EITHER_FORM(GEX_OP_SUB | GEX_OP_DEC))                                        \
            first = (C_TYPE)(-(NEGATED)first);                                                     \
        if (GASNETT_PREDICT_TRUE(gexy_atomic_near(ad, GEX_DT_##NAME, result, rank, address,        \
                                                  sizeof first, op, flags, &target) &&             \
                                 gexy_atomic_start(target, YD_TYPE, op, result, &first, &second,   \
                                                   &attr, NULL) == YD_OK))                         \
            return GEX_EVENT_INVALID;                                                              \
        const C_TYPE operands[] = {first, second};                                                 \
        return gexy_atomic_far(call, mode, ad, GEX_DT_##NAME, result, rank, address, op, operands, \
                               flags);                                                             \
    }                                                                                              \
    GEXY_INLINE gex_Event_t gex_AD_OpNB_##NAME(gex_AD_t ad, gexy_##NAME##_t *result,               \
                                               gex_Rank_t rank, void *address, gex_OP_t op,        \
                                               C_TYPE first, C_TYPE second, gex_Flags_t flags)     \
    {                                                                                              \
        return gexy_atomic_##NAME(__func__, GEXY_NB, ad, result, rank, address, op, first, second, \
                                  flags);                                                          \
    }                                                                                              \
    GEXY_INLINE int gex_AD_OpNBI_##NAME(gex_AD_t ad, gexy_##NAME##_t *result, gex_Rank_t rank,     \
                                        void *address, gex_OP_t op, C_TYPE first, C_TYPE second,   \
                                        gex_Flags_t flags)                                         \
    {                                                                                              \
        return gexy_started(gexy_atomic_##NAME(__func__, GEXY_NBI, ad, result, rank, address, op,  \
                                               first, second, flags));                             \
    }

GEXY_TYPES(GEXY_DEFINE_ATOMICS)

GASNETT_END_EXTERNC

#endif
