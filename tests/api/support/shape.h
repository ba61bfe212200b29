/* Random layouts, and the tests' own way of walking any layout. */
#ifndef TESTS_API_SHAPE_H
#define TESTS_API_SHAPE_H

#include "tests/api/support/support.h"

enum {
    LAYOUT_KINDS = YD_LAYOUT_INDEXED + 1,
    SHAPE_SPREAD = 4 /* a shape's extent is at most this many times its stream */
};

/* A layout with its arrays. Its blocks don't overlap, and all lie in a buffer of `extent` bytes
 * when its base is `base` bytes into that buffer. */
typedef struct {
    yd_layout_t layout;
    size_t base, extent;
    size_t count[YD_MAX_DIMS];
    ptrdiff_t stride[YD_MAX_DIMS];
    ptrdiff_t *offset;
    size_t *bytes;
} shape_t;

/* Of `elements` elements, at least one. Every size and offset is a multiple of `element`. */
shape_t *shape_random(uint64_t *state, yd_layout_kind_t kind, size_t elements, size_t element);
void shape_free(shape_t *shape);

void layout_gather(void *stream, const yd_layout_t *layout, const void *base);
void layout_scatter(void *base, const yd_layout_t *layout, const void *stream);

#endif
