/* Where pages of 2 MiB come from. Any thread may call these. */
#ifndef RUNTIME_HUGE_H
#define RUNTIME_HUGE_H

#include "runtime/base/base.h"

#include <yonder/types.h>

#define HUGE_PAGE (2 * MIB)
/* For memfd_create: MFD_HUGETLB, and the logarithm of the size at MFD_HUGE_SHIFT. */
#define HUGE_FILE_FLAGS (4U | 21U << 26)

typedef enum {
    HUGE_NONE,
    HUGE_POOL,    /* the administrator has set some aside */
    HUGE_COLLAPSE /* the kernel makes them out of small pages on request */
} huge_source_t;

/* The same for as long as the process runs. */
huge_source_t huge_source(void);

/* For HUGE_COLLAPSE: turns filled pages into huge ones, or fails with YD_ERR_NOMEM. */
yd_status_t huge_collapse(char *address, size_t bytes);

#endif
