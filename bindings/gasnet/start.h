#ifndef BINDINGS_GASNET_START_H
#define BINDINGS_GASNET_START_H

#include <gasnetex.h>

/* What gex_Client_Init and gasnet_init have in common. */
int start_job(const char *call, const char *name, gex_Flags_t flags);

#endif
