/* How large a segment a client should ask for. */
#ifndef BINDINGS_GASNET_LIMIT_H
#define BINDINGS_GASNET_LIMIT_H

#include <gasnetex.h>

/* Collective. */
void limit_start(const char *call, gex_Rank_t ranks_on_host);

#endif
