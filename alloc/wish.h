/* What a call asks of the allocator, checked and with its defaults filled in. */
#ifndef ALLOC_WISH_H
#define ALLOC_WISH_H

#include "runtime/base/pointer.h"

#include <yonder/memory.h>

typedef struct {
    size_t bytes, alignment;
    uint32_t flags;
    unsigned segment;
} wish_t;

/* YD_ERR_ARG for a flag outside `allowed`, and for what is wrong in any call. */
yd_status_t wish_check_attr(const yd_mem_attr_t *attr, uint32_t allowed);

yd_status_t wish_init(wish_t *wish, size_t bytes, const yd_mem_attr_t *attr, bool symmetric);

/* Counts live bytes against YONDER_HEAP_LIMIT. */
yd_status_t quota_take(size_t bytes);
void quota_give(size_t bytes);

#endif
