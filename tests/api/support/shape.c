#include "tests/api/support/shape.h"

static size_t random_divisor(uint64_t *state, size_t number, size_t limit)
{
    size_t divisor = 1 + random_below(state, limit);

    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static size_t random_block(uint64_t *state, size_t elements)
{
    return random_divisor(state, elements, random_below(state, 4) ? 8 : elements);
}

/* Nests the dimensions with gaps, reverses some, and then lists them from a random one on, so that
 * the fastest need not have the smallest stride. */
static void make_strided(shape_t *shape, uint64_t *state, size_t elements, size_t element)
{
    size_t block = random_block(state, elements), left = elements / block;
    size_t dims = 1 + random_below(state, random_below(state, 4) ? 3 : YD_MAX_DIMS);
    size_t turn = random_below(state, dims), filled = block * element;

    shape->layout = (yd_layout_t){.kind = YD_LAYOUT_STRIDED,
                                  .block_bytes = filled,
                                  .dims = (int)dims,
                                  .count = shape->count,
                                  .stride = shape->stride};
    shape->extent = filled;
    for (size_t level = 0; level < dims; level++) {
        size_t count = level + 1 == dims ? left : random_divisor(state, left, 12);
        size_t step = shape->extent + random_below(state, 3) * element;
        bool backward = random_below(state, 3) == 0;

        if (step > SHAPE_SPREAD * filled)
            step = shape->extent;
        shape->count[(level + turn) % dims] = count;
        shape->stride[(level + turn) % dims] = backward ? -(ptrdiff_t)step : (ptrdiff_t)step;
        shape->base += backward ? step * (count - 1) : 0;
        shape->extent = step * count;
        filled *= count;
        left /= count;
    }
}

static void shuffle_blocks(shape_t *shape, uint64_t *state)
{
    for (size_t i = shape->layout.blocks; i > 1; i--) {
        size_t other = random_below(state, i), bytes = shape->bytes[other];
        ptrdiff_t offset = shape->offset[other];

        shape->offset[other] = shape->offset[i - 1];
        shape->bytes[other] = shape->bytes[i - 1];
        shape->offset[i - 1] = offset;
        shape->bytes[i - 1] = bytes;
    }
}

/* Blocks are all of one size, or of many sizes with a few empty ones. */
static void make_indexed(shape_t *shape, uint64_t *state, size_t elements, size_t element)
{
    size_t usual = random_block(state, elements), blocks = 0;
    bool even = random_below(state, 2);

    shape->offset = zeros(2 * elements * sizeof *shape->offset);
    shape->bytes = zeros(2 * elements * sizeof *shape->bytes);
    shape->base = random_below(state, elements) * element;
    for (size_t left = elements; left > 0; blocks++) {
        size_t size = even ? usual : 1 + random_below(state, 2 * usual);

        size = size < left ? size : left;
        blocks += !even && random_below(state, 16) == 0;
        shape->offset[blocks] = (ptrdiff_t)shape->extent - (ptrdiff_t)shape->base;
        shape->bytes[blocks] = size * element;
        shape->extent += (size + random_below(state, 3)) * element;
        left -= size;
    }
    shape->layout = (yd_layout_t){.kind = YD_LAYOUT_INDEXED,
                                  .block_bytes = even ? usual * element : 0,
                                  .blocks = blocks,
                                  .offset = shape->offset,
                                  .bytes = even ? NULL : shape->bytes};
    shuffle_blocks(shape, state);
}

shape_t *shape_random(uint64_t *state, yd_layout_kind_t kind, size_t elements, size_t element)
{
    shape_t *shape = zeros(sizeof *shape);

    if (kind == YD_LAYOUT_STRIDED)
        make_strided(shape, state, elements, element);
    else if (kind == YD_LAYOUT_INDEXED)
        make_indexed(shape, state, elements, element);
    else
        shape->extent = shape->layout.block_bytes = elements * element;
    CHECK(shape->extent <= SHAPE_SPREAD * elements * element);
    return shape;
}

void shape_free(shape_t *shape)
{
    if (!shape)
        return;
    free(shape->offset);
    free(shape->bytes);
    free(shape);
}

/* Returns false past the last block. */
static bool block_at(const yd_layout_t *layout, size_t number, ptrdiff_t *offset, size_t *bytes)
{
    *offset = 0;
    *bytes = layout->block_bytes;
    if (layout->kind == YD_LAYOUT_INDEXED) {
        if (number == layout->blocks)
            return false;
        *offset = layout->offset[number];
        *bytes = layout->bytes ? layout->bytes[number] : layout->block_bytes;
        return true;
    }
    for (int dim = 0; dim < layout->dims; dim++) {
        *offset += (ptrdiff_t)(number % layout->count[dim]) * layout->stride[dim];
        number /= layout->count[dim];
    }
    return number == 0;
}

void layout_gather(void *stream, const yd_layout_t *layout, const void *base)
{
    ptrdiff_t offset;

    for (size_t i = 0, at = 0, bytes; block_at(layout, i, &offset, &bytes); i++, at += bytes)
        memcpy((char *)stream + at, (const char *)base + offset, bytes);
}

void layout_scatter(void *base, const yd_layout_t *layout, const void *stream)
{
    ptrdiff_t offset;

    for (size_t i = 0, at = 0, bytes; block_at(layout, i, &offset, &bytes); i++, at += bytes)
        memcpy((char *)base + offset, (const char *)stream + at, bytes);
}
