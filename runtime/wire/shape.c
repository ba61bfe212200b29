#include "runtime/wire/shape.h"

#include "runtime/base/pointer.h"

/* The words of the head. Two arrays of COUNT words follow: counts and strides, or offsets and
 * sizes. Sizes are left out if BLOCK_BYTES isn't 0. */
enum { KIND, COUNT, BLOCK_BYTES, LOW, HIGH };

static size_t write_strided(const layout_t *layout, uint64_t *words)
{
    size_t dims = (size_t)layout->dims;

    words[COUNT] = dims;
    words[BLOCK_BYTES] = layout->block_bytes;
    memcpy(words + SHAPE_HEAD_WORDS, layout->count, dims * sizeof *words);
    memcpy(words + SHAPE_HEAD_WORDS + dims, layout->stride, dims * sizeof *words);
    return 2 * dims;
}

static size_t write_indexed(record_t *record, cursor_t *cursor, uint64_t *words)
{
    uint64_t *offsets = words + SHAPE_HEAD_WORDS, *sizes = offsets + SHAPE_MAX_BLOCKS;
    size_t blocks = 0, covered = 0;
    bool uniform = true;

    for (; blocks < SHAPE_MAX_BLOCKS && covered < record->length; blocks++) {
        char *piece;

        sizes[blocks] = cursor_next(cursor, record->length - covered, &piece);
        offsets[blocks] = (uintptr_t)piece - (uintptr_t)cursor->base;
        covered += sizes[blocks];
        uniform &= sizes[blocks] == sizes[0];
    }
    record->length = covered;
    words[COUNT] = blocks;
    words[BLOCK_BYTES] = uniform && blocks ? sizes[0] : 0;
    if (uniform)
        return blocks;
    memmove(offsets + blocks, sizes, blocks * sizeof *sizes);
    return 2 * blocks;
}

void shape_write(record_t *record, cursor_t *cursor, uint64_t words[SHAPE_MAX_WORDS])
{
    const layout_t *layout = cursor->layout;
    size_t count = layout->kind == YD_LAYOUT_STRIDED ? write_strided(layout, words)
                                                     : write_indexed(record, cursor, words);

    words[KIND] = layout->kind;
    words[LOW] = (uint64_t)layout->low;
    words[HIGH] = (uint64_t)layout->high;
    record->header.flags |= RECORD_HAS_SHAPE;
    record->shape = (const char *)words;
    record->shape_bytes = (SHAPE_HEAD_WORDS + count) * sizeof *words;
}

static bool describe(yd_layout_t *given, const uint64_t *words, size_t array_words)
{
    const uint64_t *first = words + SHAPE_HEAD_WORDS;
    size_t count = words[COUNT];

    if (count > array_words)
        return false;
    *given = (yd_layout_t){.block_bytes = words[BLOCK_BYTES]};
    if (words[KIND] == YD_LAYOUT_STRIDED) {
        given->kind = YD_LAYOUT_STRIDED;
        given->dims = (int)count;
        given->count = first;
        given->stride = (const ptrdiff_t *)first + count;
        return array_words == 2 * count;
    }
    given->kind = YD_LAYOUT_INDEXED;
    given->blocks = count;
    given->offset = (const ptrdiff_t *)first;
    given->bytes = given->block_bytes ? NULL : first + count;
    return words[KIND] == YD_LAYOUT_INDEXED && array_words == (given->bytes ? 2 * count : count);
}

bool shape_read(shape_t *shape, const record_t *record, size_t element)
{
    const ptrdiff_t reach = (ptrdiff_t)SEGMENT_MAX_BYTES;
    size_t words = record->shape_bytes / sizeof(uint64_t);
    layout_t *layout = &shape->layout;
    yd_layout_t given;

    if (element > 1 && (record->position % element || record->length % element))
        return false;
    shape->position = record->position;
    if (!(record->header.flags & RECORD_HAS_SHAPE)) {
        layout_contiguous(layout, record->total);
        shape->low = 0;
        shape->high = layout->high;
        return shape->high <= reach;
    }
    if (words < SHAPE_HEAD_WORDS || words > SHAPE_MAX_WORDS)
        return false;
    memcpy(shape->words, record->shape, record->shape_bytes);
    if (!describe(&given, shape->words, words - SHAPE_HEAD_WORDS) ||
        layout_init(layout, &given, element) != YD_OK)
        return false;

    bool indexed = given.kind == YD_LAYOUT_INDEXED;
    if (indexed)
        shape->position = 0;
    shape->low = (ptrdiff_t)shape->words[LOW];
    shape->high = (ptrdiff_t)shape->words[HIGH];
    return layout->total == (indexed ? record->length : record->total) && -reach <= shape->low &&
           shape->low <= layout->low && layout->high <= shape->high && shape->high <= reach;
}
