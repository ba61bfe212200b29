/* The spaces that are sets of NUMA nodes: a given one, all of them, and the fastest. `node` counts
 * only for the first. Any thread may call these. */
#ifndef RUNTIME_NUMA_H
#define RUNTIME_NUMA_H

#include "runtime/base/text.h"

#include <yonder/space.h>

/* Whether the space is there. Adds its nodes to `text`, or else the reason. */
bool numa_describe(yd_space_t space, int node, text_t *text);

/* Makes pages that are yet to be filled come from a space that is there, and from nowhere else. */
yd_status_t numa_bind(char *address, size_t bytes, yd_space_t space, int node);
/* Makes them default memory again. */
void numa_unbind(char *address, size_t bytes);

#endif
