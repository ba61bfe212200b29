/* Which ranks share a neighbourhood or a host. */
#ifndef BINDINGS_GASNET_PLACE_H
#define BINDINGS_GASNET_PLACE_H

#include <gasnetex.h>

void place_start(const char *call);

#endif
