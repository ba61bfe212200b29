/* Which memory spaces this rank has. Any thread may call these, also outside a job. */
#ifndef ALLOC_SPACE_H
#define ALLOC_SPACE_H

#include "runtime/base/text.h"

#include <yonder/space.h>

enum { SPACE_COUNT = YD_SPACE_MANAGED + 1, ANY_NUMA_NODE = -1 };

/* Such as "YD_SPACE_DEVICE". */
const char *space_name(yd_space_t space);

/* Whether the space is there. Adds to `text` what it is, or else why not. */
bool space_describe(yd_space_t space, int numa_node, text_t *text);
/* YD_ERR_UNSUPPORTED if it isn't, with the list of those that are. */
yd_status_t space_require(yd_space_t space, int numa_node);

#endif
