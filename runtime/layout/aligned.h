#ifndef RUNTIME_LAYOUT_ALIGNED_H
#define RUNTIME_LAYOUT_ALIGNED_H

#include "runtime/layout/layout.h"

/* Whether every block starts at a multiple of `element`, a power of two. A NULL layout is one block
 * at `base`. */
static inline bool layout_is_aligned(const layout_t *layout, uint64_t base, size_t element)
{
    if (!layout)
        return base % element == 0;
    if (layout->kind != YD_LAYOUT_INDEXED) {
        for (int dim = 0; dim < layout->dims; dim++)
            base |= (uint64_t)layout->stride[dim];
        return base % element == 0;
    }
    for (size_t i = 0; i < layout->blocks; i++)
        if ((base + (uint64_t)layout->offset[i]) % element && (!layout->bytes || layout->bytes[i]))
            return false;
    return true;
}

#endif
