/* The calls that send active messages, for M = 0 to 16 arguments. Include <gasnetex.h>.
 *
 *   gex_AM_RequestShortM   gex_AM_RequestMediumM         gex_AM_RequestLongM
 *   gex_AM_ReplyShortM     gex_AM_ReplyMediumM           gex_AM_ReplyLongM
 *                          gex_AM_CommitRequestMediumM   gex_AM_CommitRequestLongM
 *                          gex_AM_CommitReplyMediumM     gex_AM_CommitReplyLongM
 *
 * Each commit has a form that ends in _v2, and every name may be written without its M.
 *
 * With GEX_FLAG_IMMEDIATE a request is refused while its target is behind with handling the earlier
 * such requests. Replies never wait, and are never refused.
 */
#ifndef GEXY_AM_FORMS_H
#define GEXY_AM_FORMS_H

#include <gexy/am.h>

GASNETT_BEGIN_EXTERNC

struct gexy_am {
    const char *call;
    gex_Flags_t kind; /* one of SHORT, MEDIUM and LONG, and one of REQUEST and REPLY */
    gex_Flags_t flags;
    gex_AM_Index_t handler;
    const gex_AM_Arg_t *args; /* their number, and then the arguments */
    const void *payload;
    size_t bytes;
    void *dest;
    gex_Event_t *lc_opt;
};

int gexy_am_request(gex_TM_t tm, gex_Rank_t rank, const struct gexy_am *am);
int gexy_am_reply(gex_Token_t token, const struct gexy_am *am);
int gexy_am_commit(gex_AM_SrcDesc_t sd, const struct gexy_am *am);

/* GEXY_EACH_M(F) is F(0) F(1) ... F(M - 1). */
#define GEXY_EACH_0(F)
#define GEXY_EACH_1(F) GEXY_EACH_0(F) F(0)
#define GEXY_EACH_2(F) GEXY_EACH_1(F) F(1)
#define GEXY_EACH_3(F) GEXY_EACH_2(F) F(2)
#define GEXY_EACH_4(F) GEXY_EACH_3(F) F(3)
#define GEXY_EACH_5(F) GEXY_EACH_4(F) F(4)
#define GEXY_EACH_6(F) GEXY_EACH_5(F) F(5)
#define GEXY_EACH_7(F) GEXY_EACH_6(F) F(6)
#define GEXY_EACH_8(F) GEXY_EACH_7(F) F(7)
#define GEXY_EACH_9(F) GEXY_EACH_8(F) F(8)
#define GEXY_EACH_10(F) GEXY_EACH_9(F) F(9)
#define GEXY_EACH_11(F) GEXY_EACH_10(F) F(10)
#define GEXY_EACH_12(F) GEXY_EACH_11(F) F(11)
#define GEXY_EACH_13(F) GEXY_EACH_12(F) F(12)
#define GEXY_EACH_14(F) GEXY_EACH_13(F) F(13)
#define GEXY_EACH_15(F) GEXY_EACH_14(F) F(14)
#define GEXY_EACH_16(F) GEXY_EACH_15(F) F(15)
#define GEXY_ARG_COUNTS(F)                                                                         \
    F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16)

#define GEXY_PARAMETER(i) , gex_AM_Arg_t arg##i
#define GEXY_ARGUMENT(i) , arg##i
#define GEXY_ARGS(M) GEXY_EACH_##M(GEXY_PARAMETER)

/* Declares `am`, from the enclosing function's `handler` and M arguments. */
#define GEXY_AM(M, direction, size, flags, payload, bytes, dest, lc_opt)                           \
    const gex_AM_Arg_t args[] = {(M)GEXY_EACH_##M(GEXY_ARGUMENT)};                                 \
    const struct gexy_am am = {__func__, GEX_FLAG_AM_##direction | GEX_FLAG_AM_##size,             \
                               flags,    handler,                                                  \
                               args,     payload,                                                  \
                               bytes,    dest,                                                     \
                               lc_opt}

/* A request and a reply differ in how they name their target. */
#define GEXY_TARGET_REQUEST gex_TM_t tm, gex_Rank_t rank
#define GEXY_TARGET_REPLY gex_Token_t token
#define GEXY_SEND_REQUEST gexy_am_request(tm, rank, &am)
#define GEXY_SEND_REPLY gexy_am_reply(token, &am)

#define GEXY_DEFINE_SENDS(M, Direction, DIRECTION)                                                 \
    GEXY_INLINE int gex_AM_##Direction##Short##M(GEXY_TARGET_##DIRECTION, gex_AM_Index_t handler,  \
                                                 gex_Flags_t flags GEXY_ARGS(M))                   \
    {                                                                                              \
        GEXY_AM(M, DIRECTION, SHORT, flags, NULL, 0, NULL, GEX_EVENT_NOW);                         \
        return GEXY_SEND_##DIRECTION;                                                              \
    }                                                                                              \
    GEXY_INLINE int gex_AM_##Direction##Medium##M(                                                 \
        GEXY_TARGET_##DIRECTION, gex_AM_Index_t handler, const void *src, size_t bytes,            \
        gex_Event_t *lc_opt, gex_Flags_t flags GEXY_ARGS(M))                                       \
    {                                                                                              \
        GEXY_AM(M, DIRECTION, MEDIUM, flags, src, bytes, NULL, lc_opt);                            \
        return GEXY_SEND_##DIRECTION;                                                              \
    }                                                                                              \
    GEXY_INLINE int gex_AM_##Direction##Long##M(                                                   \
        GEXY_TARGET_##DIRECTION, gex_AM_Index_t handler, const void *src, size_t bytes,            \
        void *dest, gex_Event_t *lc_opt, gex_Flags_t flags GEXY_ARGS(M))                           \
    {                                                                                              \
        GEXY_AM(M, DIRECTION, LONG, flags, src, bytes, dest, lc_opt);                              \
        return GEXY_SEND_##DIRECTION;                                                              \
    }

#define GEXY_DEFINE_COMMITS(M, Direction, DIRECTION)                                               \
    GEXY_INLINE void gex_AM_Commit##Direction##Medium##M(                                          \
        gex_AM_SrcDesc_t sd, gex_AM_Index_t handler, size_t bytes GEXY_ARGS(M))                    \
    {                                                                                              \
        GEXY_AM(M, DIRECTION, MEDIUM, 0, NULL, bytes, NULL, NULL);                                 \
        gexy_am_commit(sd, &am);                                                                   \
    }                                                                                              \
    GEXY_INLINE void gex_AM_Commit##Direction##Long##M(                                            \
        gex_AM_SrcDesc_t sd, gex_AM_Index_t handler, size_t bytes, void *dest GEXY_ARGS(M))        \
    {                                                                                              \
        GEXY_AM(M, DIRECTION, LONG, 0, NULL, bytes, dest, NULL);                                   \
        gexy_am_commit(sd, &am);                                                                   \
    }                                                                                              \
    GEXY_INLINE int gex_AM_Commit##Direction##Medium##M##_v2(                                      \
        gex_AM_SrcDesc_t sd, gex_AM_Index_t handler, size_t bytes, gex_Flags_t flags GEXY_ARGS(M)) \
    {                                                                                              \
        GEXY_AM(M, DIRECTION, MEDIUM, flags, NULL, bytes, NULL, NULL);                             \
        return gexy_am_commit(sd, &am);                                                            \
    }                                                                                              \
    GEXY_INLINE int gex_AM_Commit##Direction##Long##M##_v2(                                        \
        gex_AM_SrcDesc_t sd, gex_AM_Index_t handler, size_t bytes, void *dest,                     \
        gex_Flags_t flags GEXY_ARGS(M))                                                            \
    {                                                                                              \
        GEXY_AM(M, DIRECTION, LONG, flags, NULL, bytes, dest, NULL);                               \
        return gexy_am_commit(sd, &am);                                                            \
    }

#define GEXY_DEFINE_FORMS(M)                                                                       \
    GEXY_DEFINE_SENDS(M, Request, REQUEST)                                                         \
    GEXY_DEFINE_SENDS(M, Reply, REPLY)                                                             \
    GEXY_DEFINE_COMMITS(M, Request, REQUEST)                                                       \
    GEXY_DEFINE_COMMITS(M, Reply, REPLY)

GEXY_ARG_COUNTS(GEXY_DEFINE_FORMS)

/* The name of the form whose M is the number of arguments after the first of `...`. */
#define GEXY_FORM(name, suffix, ...)                                                               \
    GEXY_PICK(name, suffix, __VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, )
#define GEXY_PICK(name, suffix, first, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, M, ...)     \
    name##M##suffix

#define gex_AM_RequestShort(tm, rank, handler, ...)                                                \
    GEXY_FORM(gex_AM_RequestShort, , __VA_ARGS__)(tm, rank, handler, __VA_ARGS__)
#define gex_AM_RequestMedium(tm, rank, handler, src, bytes, lc_opt, ...)                           \
    GEXY_FORM(gex_AM_RequestMedium, , __VA_ARGS__)                                                 \
    (tm, rank, handler, src, bytes, lc_opt, __VA_ARGS__)
#define gex_AM_RequestLong(tm, rank, handler, src, bytes, dest, lc_opt, ...)                       \
    GEXY_FORM(gex_AM_RequestLong, , __VA_ARGS__)                                                   \
    (tm, rank, handler, src, bytes, dest, lc_opt, __VA_ARGS__)
#define gex_AM_ReplyShort(token, handler, ...)                                                     \
    GEXY_FORM(gex_AM_ReplyShort, , __VA_ARGS__)(token, handler, __VA_ARGS__)
#define gex_AM_ReplyMedium(token, handler, src, bytes, lc_opt, ...)                                \
    GEXY_FORM(gex_AM_ReplyMedium, , __VA_ARGS__)(token, handler, src, bytes, lc_opt, __VA_ARGS__)
#define gex_AM_ReplyLong(token, handler, src, bytes, dest, lc_opt, ...)                            \
    GEXY_FORM(gex_AM_ReplyLong, , __VA_ARGS__)                                                     \
    (token, handler, src, bytes, dest, lc_opt, __VA_ARGS__)
#define gex_AM_CommitRequestMedium(sd, handler, ...)                                               \
    GEXY_FORM(gex_AM_CommitRequestMedium, , __VA_ARGS__)(sd, handler, __VA_ARGS__)
#define gex_AM_CommitRequestLong(sd, handler, bytes, ...)                                          \
    GEXY_FORM(gex_AM_CommitRequestLong, , __VA_ARGS__)(sd, handler, bytes, __VA_ARGS__)
#define gex_AM_CommitReplyMedium(sd, handler, ...)                                                 \
    GEXY_FORM(gex_AM_CommitReplyMedium, , __VA_ARGS__)(sd, handler, __VA_ARGS__)
#define gex_AM_CommitReplyLong(sd, handler, bytes, ...)                                            \
    GEXY_FORM(gex_AM_CommitReplyLong, , __VA_ARGS__)(sd, handler, bytes, __VA_ARGS__)
#define gex_AM_CommitRequestMedium_v2(sd, handler, bytes, ...)                                     \
    GEXY_FORM(gex_AM_CommitRequestMedium, _v2, __VA_ARGS__)(sd, handler, bytes, __VA_ARGS__)
#define gex_AM_CommitRequestLong_v2(sd, handler, bytes, dest, ...)                                 \
    GEXY_FORM(gex_AM_CommitRequestLong, _v2, __VA_ARGS__)(sd, handler, bytes, dest, __VA_ARGS__)
#define gex_AM_CommitReplyMedium_v2(sd, handler, bytes, ...)                                       \
    GEXY_FORM(gex_AM_CommitReplyMedium, _v2, __VA_ARGS__)(sd, handler, bytes, __VA_ARGS__)
#define gex_AM_CommitReplyLong_v2(sd, handler, bytes, dest, ...)                                   \
    GEXY_FORM(gex_AM_CommitReplyLong, _v2, __VA_ARGS__)(sd, handler, bytes, dest, __VA_ARGS__)

GASNETT_END_EXTERNC

#endif
