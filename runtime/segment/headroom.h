/* How much more memory the system can give. A memfd is never full, so without asking first an
 * allocation that is too large would meet the OOM killer. */
#ifndef RUNTIME_HEADROOM_H
#define RUNTIME_HEADROOM_H

#include "runtime/base/base.h"

#include <yonder/types.h>

/* A rank backs at most this much between two checks. */
#define HEADROOM_STEP (4 * MIB)

typedef struct {
    size_t bytes;
    bool by_cgroup; /* a control group's limit is nearer than the end of the machine's memory */
} headroom_t;

/* Reads /proc and /sys below `root`, which is "" for the real ones. */
headroom_t headroom_read(const char *root);

/* YD_ERR_NOMEM unless `ranks` ranks of this machine can each have `bytes` more. */
yd_status_t headroom_check(size_t bytes, int ranks);

/* The number after `label`, which may be "", at the start of a line of a file; or `otherwise`. */
size_t read_labelled_number(const char *path, const char *label, size_t otherwise);

#endif
