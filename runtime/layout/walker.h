/* A cursor over a layout that may be NULL, which means contiguous. */
#ifndef RUNTIME_WALKER_H
#define RUNTIME_WALKER_H

#include "runtime/layout/layout.h"

typedef struct {
    layout_t whole;
    cursor_t cursor;
} walker_t;

/* NULL if `base` is. */
static inline cursor_t *walk(walker_t *walker, const layout_t *layout, const void *base,
                             size_t total)
{
    if (!base)
        return NULL;
    if (!layout)
        layout_contiguous(&walker->whole, total);
    cursor_init(&walker->cursor, layout ? layout : &walker->whole, base, 0);
    return &walker->cursor;
}

#endif
