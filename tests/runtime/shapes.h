/* Random layouts, each with the place of every byte of its stream worked out the plain way. */
#ifndef TESTS_RUNTIME_SHAPES_H
#define TESTS_RUNTIME_SHAPES_H

#include "runtime/base/base.h"
#include "runtime/layout/layout.h"
#include "tests/harness/check.h"

/* Every block lies within SHAPE_REACH bytes of the base. */
enum { SHAPE_MAX_BYTES = 1 << 12, SHAPE_MAX_BLOCKS = 64, SHAPE_REACH = 1 << 18 };

typedef struct {
    yd_layout_t given;
    layout_t layout;
    size_t count[SHAPE_MAX_BLOCKS];     /* or the blocks' sizes */
    ptrdiff_t stride[SHAPE_MAX_BLOCKS]; /* or their offsets */
    size_t total;
    ptrdiff_t place[SHAPE_MAX_BYTES];
} shape_t;

static inline size_t random_below(size_t limit)
{
    static uint64_t seed = 1;
    return hash_mix(seed++) % limit;
}

static inline ptrdiff_t random_within(size_t reach)
{
    return (ptrdiff_t)random_below(2 * reach + 1) - (ptrdiff_t)reach;
}

static inline void random_fill(void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)data)[i] = (unsigned char)random_below(256);
}

static inline void shape_add_block(shape_t *shape, ptrdiff_t offset, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        shape->place[shape->total++] = offset + (ptrdiff_t)i;
}

static inline void shape_make_strided(shape_t *shape, size_t element)
{
    yd_layout_t *given = &shape->given;
    ptrdiff_t continuing = (ptrdiff_t)given->block_bytes;
    size_t room = SHAPE_REACH - SHAPE_MAX_BYTES;

    shape_add_block(shape, 0, given->block_bytes);
    given->dims = (int)random_below(random_below(4) ? 4 : YD_MAX_DIMS + 1);
    for (int d = 0; d < given->dims; d++) {
        size_t before = shape->total, count = 1 + random_below(random_below(2) ? 3 : 20);
        ptrdiff_t stride = random_within(random_below(4) ? 60 : 3000) * (ptrdiff_t)element;

        stride = random_below(3) ? stride : continuing;
        size_t reach = (count - 1) * (size_t)(stride < 0 ? -stride : stride);
        if (before * count > SHAPE_MAX_BYTES || reach > room)
            count = 1;
        else
            room -= reach;
        for (size_t i = before; i < before * count; i++)
            shape->place[shape->total++] = shape->place[i - before] + stride;
        shape->count[d] = count;
        shape->stride[d] = stride;
        continuing = stride * (ptrdiff_t)count;
    }
}

static inline void shape_make_indexed(shape_t *shape, size_t element)
{
    yd_layout_t *given = &shape->given;
    size_t reach = random_below(2) ? 100 : 10000;

    given->offset = shape->stride;
    given->bytes = random_below(2) ? shape->count : NULL;
    for (size_t i = 0, blocks = random_below(SHAPE_MAX_BLOCKS); i < blocks; i++) {
        shape->count[i] = given->bytes ? element * random_below(6) : given->block_bytes;
        shape->stride[i] = random_within(reach) * (ptrdiff_t)element;
        if (shape->total + shape->count[i] > SHAPE_MAX_BYTES)
            break;
        shape_add_block(shape, shape->stride[i], shape->count[i]);
        given->blocks++;
    }
}

/* Blocks may overlap, by whole elements of at most 24 bytes. */
static inline void shape_make(shape_t *shape, size_t element)
{
    yd_layout_kind_t kind = (yd_layout_kind_t)random_below(3);
    size_t most = kind == YD_LAYOUT_CONTIGUOUS ? SHAPE_MAX_BYTES : random_below(4) ? 80 : 700;

    shape->total = 0;
    shape->given = (yd_layout_t){.kind = kind,
                                 .block_bytes = element * random_below(most / element + 1),
                                 .count = shape->count,
                                 .stride = shape->stride};
    if (kind == YD_LAYOUT_STRIDED)
        shape_make_strided(shape, element);
    else if (kind == YD_LAYOUT_INDEXED)
        shape_make_indexed(shape, element);
    else
        shape_add_block(shape, 0, shape->given.block_bytes);
    CHECK(layout_init(&shape->layout, &shape->given, element) == YD_OK);
}

#endif
