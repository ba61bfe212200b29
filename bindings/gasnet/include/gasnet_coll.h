/* GASNet-EX on Yonder: collectives. None completes before every member has started it, and members
 * whose arguments differ end the job. */
#ifndef GEXY_GASNET_COLL_H
#define GEXY_GASNET_COLL_H

#include <gasnetex.h>

GASNETT_BEGIN_EXTERNC

/** It may run on Yonder's progress thread. GEX_OP_USER_NC combines in the order of the ranks. */
typedef void (*gex_Coll_ReduceFn_t)(const void *left, void *right_and_result, size_t count,
                                    const void *cdata);

gex_Event_t gex_Coll_BroadcastNB(gex_TM_t tm, gex_Rank_t root, void *dst, const void *src,
                                 size_t bytes, gex_Flags_t flags);
gex_Event_t gex_Coll_ReduceToOneNB(gex_TM_t tm, gex_Rank_t root, void *dst, const void *src,
                                   gex_DT_t type, size_t element_bytes, size_t count, gex_OP_t op,
                                   gex_Coll_ReduceFn_t user_op, void *cdata, gex_Flags_t flags);
gex_Event_t gex_Coll_ReduceToAllNB(gex_TM_t tm, void *dst, const void *src, gex_DT_t type,
                                   size_t element_bytes, size_t count, gex_OP_t op,
                                   gex_Coll_ReduceFn_t user_op, void *cdata, gex_Flags_t flags);

GASNETT_END_EXTERNC

#endif
