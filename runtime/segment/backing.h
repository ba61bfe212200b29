/* This rank's heap segments: one memfd each, which neighbours map. Any thread may call these, but
 * only one creates a given segment. */
#ifndef RUNTIME_BACKING_H
#define RUNTIME_BACKING_H

#include "runtime/base/base.h"

#include <yonder/types.h>

/* Makes an empty segment of `*reserved` bytes at `*base`. It lasts until segment_stop. */
yd_status_t backing_create(unsigned segment, char **base, size_t *reserved);

/* Gives memory to whole pages. `more` bytes are about to follow, and must fit too. */
yd_status_t backing_fill(unsigned segment, uint64_t offset, size_t bytes, size_t more);
/* Returns whole pages to the system. They read as zeros afterwards. */
void backing_drop(unsigned segment, uint64_t offset, size_t bytes);

/* Lets transfers touch all below `end`, whose last page has been filled at some time. */
void backing_extend(unsigned segment, uint64_t end);

/* Where a segment is mapped, or NULL if it doesn't exist. */
char *backing_base(unsigned segment);

void backing_stop(void);

#endif
