/* GASNet-EX on Yonder: vector, indexed and strided transfers. Lists, counts and strides are read
 * before the call returns. Each call takes the arguments that follow `mode` in its function. */
#ifndef GEXY_GASNET_VIS_H
#define GEXY_GASNET_VIS_H

#include <gasnetex.h>

GASNETT_BEGIN_EXTERNC

gex_Event_t gexy_vector_put(const char *call, gexy_mode_t mode, gex_TM_t tm, gex_Rank_t rank,
                            size_t dst_count, const gex_Memvec_t dst[], size_t src_count,
                            const gex_Memvec_t src[], gex_Flags_t flags);
gex_Event_t gexy_vector_get(const char *call, gexy_mode_t mode, gex_TM_t tm, size_t dst_count,
                            const gex_Memvec_t dst[], gex_Rank_t rank, size_t src_count,
                            const gex_Memvec_t src[], gex_Flags_t flags);
gex_Event_t gexy_indexed_put(const char *call, gexy_mode_t mode, gex_TM_t tm, gex_Rank_t rank,
                             size_t dst_count, void *const dst[], size_t dst_bytes,
                             size_t src_count, void *const src[], size_t src_bytes,
                             gex_Flags_t flags);
gex_Event_t gexy_indexed_get(const char *call, gexy_mode_t mode, gex_TM_t tm, size_t dst_count,
                             void *const dst[], size_t dst_bytes, gex_Rank_t rank, size_t src_count,
                             void *const src[], size_t src_bytes, gex_Flags_t flags);
gex_Event_t gexy_strided_put(const char *call, gexy_mode_t mode, gex_TM_t tm, gex_Rank_t rank,
                             void *dst, const ptrdiff_t dst_strides[], void *src,
                             const ptrdiff_t src_strides[], size_t element_bytes,
                             const size_t count[], size_t levels, gex_Flags_t flags);
gex_Event_t gexy_strided_get(const char *call, gexy_mode_t mode, gex_TM_t tm, void *dst,
                             const ptrdiff_t dst_strides[], gex_Rank_t rank, void *src,
                             const ptrdiff_t src_strides[], size_t element_bytes,
                             const size_t count[], size_t levels, gex_Flags_t flags);

#define gex_VIS_VectorPutBlocking(...)                                                             \
    gexy_started(gexy_vector_put("gex_VIS_VectorPutBlocking", GEXY_BLOCKING, __VA_ARGS__))
#define gex_VIS_VectorPutNB(...) gexy_vector_put("gex_VIS_VectorPutNB", GEXY_NB, __VA_ARGS__)
#define gex_VIS_VectorPutNBI(...)                                                                  \
    gexy_started(gexy_vector_put("gex_VIS_VectorPutNBI", GEXY_NBI, __VA_ARGS__))
#define gex_VIS_VectorGetBlocking(...)                                                             \
    gexy_started(gexy_vector_get("gex_VIS_VectorGetBlocking", GEXY_BLOCKING, __VA_ARGS__))
#define gex_VIS_VectorGetNB(...) gexy_vector_get("gex_VIS_VectorGetNB", GEXY_NB, __VA_ARGS__)
#define gex_VIS_VectorGetNBI(...)                                                                  \
    gexy_started(gexy_vector_get("gex_VIS_VectorGetNBI", GEXY_NBI, __VA_ARGS__))

#define gex_VIS_IndexedPutBlocking(...)                                                            \
    gexy_started(gexy_indexed_put("gex_VIS_IndexedPutBlocking", GEXY_BLOCKING, __VA_ARGS__))
#define gex_VIS_IndexedPutNB(...) gexy_indexed_put("gex_VIS_IndexedPutNB", GEXY_NB, __VA_ARGS__)
#define gex_VIS_IndexedPutNBI(...)                                                                 \
    gexy_started(gexy_indexed_put("gex_VIS_IndexedPutNBI", GEXY_NBI, __VA_ARGS__))
#define gex_VIS_IndexedGetBlocking(...)                                                            \
    gexy_started(gexy_indexed_get("gex_VIS_IndexedGetBlocking", GEXY_BLOCKING, __VA_ARGS__))
#define gex_VIS_IndexedGetNB(...) gexy_indexed_get("gex_VIS_IndexedGetNB", GEXY_NB, __VA_ARGS__)
#define gex_VIS_IndexedGetNBI(...)                                                                 \
    gexy_started(gexy_indexed_get("gex_VIS_IndexedGetNBI", GEXY_NBI, __VA_ARGS__))

#define gex_VIS_StridedPutBlocking(...)                                                            \
    gexy_started(gexy_strided_put("gex_VIS_StridedPutBlocking", GEXY_BLOCKING, __VA_ARGS__))
#define gex_VIS_StridedPutNB(...) gexy_strided_put("gex_VIS_StridedPutNB", GEXY_NB, __VA_ARGS__)
#define gex_VIS_StridedPutNBI(...)                                                                 \
    gexy_started(gexy_strided_put("gex_VIS_StridedPutNBI", GEXY_NBI, __VA_ARGS__))
#define gex_VIS_StridedGetBlocking(...)                                                            \
    gexy_started(gexy_strided_get("gex_VIS_StridedGetBlocking", GEXY_BLOCKING, __VA_ARGS__))
#define gex_VIS_StridedGetNB(...) gexy_strided_get("gex_VIS_StridedGetNB", GEXY_NB, __VA_ARGS__)
#define gex_VIS_StridedGetNBI(...)                                                                 \
    gexy_started(gexy_strided_get("gex_VIS_StridedGetNBI", GEXY_NBI, __VA_ARGS__))

#define GEX_VIS_MAX_PEERCOMPLETION gex_AM_LUBReplyMedium()
void gex_VIS_SetPeerCompletionHandler(gex_AM_Index_t handler, const void *payload, size_t bytes,
                                      gex_Flags_t flags);

/* Text for messages. Each _bufsz call gives the room that its partner needs. */
size_t gasnett_format_memveclist_bufsz(size_t count);
void gasnett_format_memveclist(char *text, size_t count, const gex_Memvec_t list[]);
size_t gasnett_format_addrlist_bufsz(size_t count);
void gasnett_format_addrlist(char *text, size_t count, void *const list[], size_t bytes);
size_t gasnett_format_putsgets_bufsz(size_t levels);
/** `statistics` must be NULL. */
void gasnett_format_putsgets(char *text, void *statistics, gex_TM_t tm, gex_Rank_t rank, void *dst,
                             const ptrdiff_t dst_strides[], void *src,
                             const ptrdiff_t src_strides[], size_t element_bytes,
                             const size_t count[], size_t levels);

/* ---- GASNet-1, where count[0] is the size of a strided transfer's elements ---- */

GEXY_INLINE gex_Event_t gexy_legacy_putv(const char *call, gexy_mode_t mode, gex_Rank_t rank,
                                         size_t dst_count, const gasnet_memvec_t dst[],
                                         size_t src_count, const gasnet_memvec_t src[])
{
    return gexy_vector_put(call, mode, gexy_world, rank, dst_count, (const gex_Memvec_t *)dst,
                           src_count, (const gex_Memvec_t *)src, 0);
}

GEXY_INLINE gex_Event_t gexy_legacy_getv(const char *call, gexy_mode_t mode, size_t dst_count,
                                         const gasnet_memvec_t dst[], gex_Rank_t rank,
                                         size_t src_count, const gasnet_memvec_t src[])
{
    return gexy_vector_get(call, mode, gexy_world, dst_count, (const gex_Memvec_t *)dst, rank,
                           src_count, (const gex_Memvec_t *)src, 0);
}

GEXY_INLINE gex_Event_t gexy_legacy_puts(const char *call, gexy_mode_t mode, gex_Rank_t rank,
                                         void *dst, const size_t dst_strides[], void *src,
                                         const size_t src_strides[], const size_t count[],
                                         size_t levels)
{
    return gexy_strided_put(call, mode, gexy_world, rank, dst, (const ptrdiff_t *)dst_strides, src,
                            (const ptrdiff_t *)src_strides, count[0], count + 1, levels, 0);
}

GEXY_INLINE gex_Event_t gexy_legacy_gets(const char *call, gexy_mode_t mode, void *dst,
                                         const size_t dst_strides[], gex_Rank_t rank, void *src,
                                         const size_t src_strides[], const size_t count[],
                                         size_t levels)
{
    return gexy_strided_get(call, mode, gexy_world, dst, (const ptrdiff_t *)dst_strides, rank, src,
                            (const ptrdiff_t *)src_strides, count[0], count + 1, levels, 0);
}

#define gasnet_putv_bulk(...)                                                                      \
    ((void)gexy_legacy_putv("gasnet_putv_bulk", GEXY_BLOCKING, __VA_ARGS__))
#define gasnet_putv_nb_bulk(...) gexy_legacy_putv("gasnet_putv_nb_bulk", GEXY_NB, __VA_ARGS__)
#define gasnet_putv_nbi_bulk(...)                                                                  \
    ((void)gexy_legacy_putv("gasnet_putv_nbi_bulk", GEXY_NBI, __VA_ARGS__))
#define gasnet_getv_bulk(...)                                                                      \
    ((void)gexy_legacy_getv("gasnet_getv_bulk", GEXY_BLOCKING, __VA_ARGS__))
#define gasnet_getv_nb_bulk(...) gexy_legacy_getv("gasnet_getv_nb_bulk", GEXY_NB, __VA_ARGS__)
#define gasnet_getv_nbi_bulk(...)                                                                  \
    ((void)gexy_legacy_getv("gasnet_getv_nbi_bulk", GEXY_NBI, __VA_ARGS__))

#define gasnet_puti_bulk(...)                                                                      \
    ((void)gexy_indexed_put("gasnet_puti_bulk", GEXY_BLOCKING, gexy_world, __VA_ARGS__, 0))
#define gasnet_puti_nb_bulk(...)                                                                   \
    gexy_indexed_put("gasnet_puti_nb_bulk", GEXY_NB, gexy_world, __VA_ARGS__, 0)
#define gasnet_puti_nbi_bulk(...)                                                                  \
    ((void)gexy_indexed_put("gasnet_puti_nbi_bulk", GEXY_NBI, gexy_world, __VA_ARGS__, 0))
#define gasnet_geti_bulk(...)                                                                      \
    ((void)gexy_indexed_get("gasnet_geti_bulk", GEXY_BLOCKING, gexy_world, __VA_ARGS__, 0))
#define gasnet_geti_nb_bulk(...)                                                                   \
    gexy_indexed_get("gasnet_geti_nb_bulk", GEXY_NB, gexy_world, __VA_ARGS__, 0)
#define gasnet_geti_nbi_bulk(...)                                                                  \
    ((void)gexy_indexed_get("gasnet_geti_nbi_bulk", GEXY_NBI, gexy_world, __VA_ARGS__, 0))

#define gasnet_puts_bulk(...)                                                                      \
    ((void)gexy_legacy_puts("gasnet_puts_bulk", GEXY_BLOCKING, __VA_ARGS__))
#define gasnet_puts_nb_bulk(...) gexy_legacy_puts("gasnet_puts_nb_bulk", GEXY_NB, __VA_ARGS__)
#define gasnet_puts_nbi_bulk(...)                                                                  \
    ((void)gexy_legacy_puts("gasnet_puts_nbi_bulk", GEXY_NBI, __VA_ARGS__))
#define gasnet_gets_bulk(...)                                                                      \
    ((void)gexy_legacy_gets("gasnet_gets_bulk", GEXY_BLOCKING, __VA_ARGS__))
#define gasnet_gets_nb_bulk(...) gexy_legacy_gets("gasnet_gets_nb_bulk", GEXY_NB, __VA_ARGS__)
#define gasnet_gets_nbi_bulk(...)                                                                  \
    ((void)gexy_legacy_gets("gasnet_gets_nbi_bulk", GEXY_NBI, __VA_ARGS__))

GASNETT_END_EXTERNC

#endif
