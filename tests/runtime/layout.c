/* Layouts and cursors against a list of every byte's place. */
#include "tests/runtime/shapes.h"

#include <string.h>

#define MOST ((ptrdiff_t)1 << 60)
enum { ROUNDS = 2000, ARENA = 2 * SHAPE_REACH };

static shape_t a, b;
static char source[ARENA], target[ARENA], expected[ARENA];

static void check_summary(const shape_t *shape)
{
    ptrdiff_t low = shape->total ? PTRDIFF_MAX : 0, high = shape->total ? PTRDIFF_MIN : 0;

    for (size_t i = 0; i < shape->total; i++) {
        low = shape->place[i] < low ? shape->place[i] : low;
        high = shape->place[i] >= high ? shape->place[i] + 1 : high;
    }
    CHECK(shape->layout.total == shape->total);
    CHECK(shape->layout.low == low && shape->layout.high == high);
}

static void test_walk(const shape_t *shape)
{
    size_t position = random_below(shape->total + 1);
    char *base = source + SHAPE_REACH, *piece;
    cursor_t cursor;

    cursor_init(&cursor, &shape->layout, base, position);
    while (position < shape->total) {
        size_t room = 1 + random_below(200), bytes = cursor_next(&cursor, room, &piece);

        CHECK(bytes > 0 && bytes <= room && position + bytes <= shape->total);
        for (size_t i = 0; i < bytes; i++)
            CHECK(piece + i == base + shape->place[position++]);
    }
}

/* From `b` to `a` in random steps, directly or through a packed buffer. */
static void test_copy(void)
{
    size_t total = min_size(a.total, b.total), start = random_below(total / 2 + 1);
    char packed[SHAPE_MAX_BYTES];
    cursor_t to, from;

    for (size_t i = start; i < total; i++)
        expected[SHAPE_REACH + a.place[i]] = source[SHAPE_REACH + b.place[i]];
    cursor_init(&to, &a.layout, target + SHAPE_REACH, start);
    cursor_init(&from, &b.layout, source + SHAPE_REACH, start);
    for (size_t left = total - start, bytes; left > 0; left -= bytes) {
        bytes = random_below(2) ? left : random_below(left + 1);
        if (random_below(2)) {
            cursor_copy(&to, &from, bytes);
        } else {
            cursor_pack(packed, &from, bytes);
            cursor_unpack(&to, packed, bytes);
        }
    }
    CHECK(memcmp(target, expected, ARENA) == 0);
}

static void test_rows_of_every_size(void)
{
    for (size_t bytes = 0; bytes < 600; bytes++) {
        copy_rows(target + 9001, -701, source + bytes, 613, bytes, 5);
        for (size_t row = 0; row < 5; row++)
            memcpy(expected + 9001 - 701 * row, source + bytes + 613 * row, bytes);
        CHECK(memcmp(target, expected, 10000) == 0);
    }
}

static void test_overlapping_bytes(void)
{
    memcpy(target, source, ARENA);
    memcpy(expected, source, ARENA);
    for (int round = 0; round < 200; round++) {
        size_t bytes = random_below((size_t)2 << random_below(18));
        size_t to = random_below(SHAPE_REACH),
               from = random_below(round % 2 ? SHAPE_REACH : to + 1);

        copy_bytes(target + to, target + from, bytes);
        memmove(expected + to, expected + from, bytes);
        CHECK(memcmp(target, expected, ARENA) == 0);
    }
}

/* Some processors take another path from 1 MiB on. */
static void test_long_copies(void)
{
    enum { LONG = (1 << 20) + 3 };
    static char memory[3 * LONG], model[3 * LONG];
    const ptrdiff_t shifts[] = {-LONG, 1 - LONG, -1, 0, 1, LONG - 1, LONG};

    for (size_t i = 0; i < sizeof shifts / sizeof *shifts; i++) {
        for (size_t at = 0; at < sizeof memory; at++)
            memory[at] = model[at] = (char)random_below(256);
        copy_bytes(memory + LONG + shifts[i], memory + LONG, LONG);
        memmove(model + LONG + shifts[i], model + LONG, LONG);
        CHECK(memcmp(memory, model, sizeof memory) == 0);
    }
}

static yd_status_t strided(size_t block_bytes, size_t count0, ptrdiff_t stride0, size_t count1,
                           ptrdiff_t stride1)
{
    return layout_init(&a.layout,
                       &(yd_layout_t){.kind = YD_LAYOUT_STRIDED,
                                      .block_bytes = block_bytes,
                                      .dims = 2,
                                      .count = (size_t[]){count0, count1},
                                      .stride = (ptrdiff_t[]){stride0, stride1}},
                       4);
}

static yd_status_t indexed(size_t bytes0, ptrdiff_t offset0, size_t bytes1, ptrdiff_t offset1)
{
    return layout_init(&a.layout,
                       &(yd_layout_t){.kind = YD_LAYOUT_INDEXED,
                                      .blocks = 2,
                                      .bytes = (size_t[]){bytes0, bytes1},
                                      .offset = (ptrdiff_t[]){offset0, offset1}},
                       4);
}

static void test_simplification(void)
{
    CHECK(strided(8, 3, 8, 5, 24) == YD_OK && a.layout.kind == YD_LAYOUT_CONTIGUOUS);
    CHECK(strided(8, 1, 77, 5, 8) == YD_OK && a.layout.kind == YD_LAYOUT_CONTIGUOUS);
    CHECK(strided(8, 3, -16, 5, -48) == YD_OK && a.layout.dims == 1 && a.layout.count[0] == 15);
    CHECK(strided(8, SIZE_MAX, PTRDIFF_MAX, 0, 8) == YD_OK && a.layout.total == 0);
    CHECK(indexed(0, PTRDIFF_MIN, 4, 8) == YD_OK && a.layout.low == 8 && a.layout.high == 12);
}

static void test_overflows(void)
{
    CHECK(strided(8, 2, MOST - 8, 1, 0) == YD_OK);
    CHECK(strided(8, 2, MOST - 7, 1, 0) == YD_ERR_BOUNDS);
    CHECK(strided(8, 2, MOST / 2, 2, -MOST / 2) == YD_ERR_BOUNDS);
    CHECK(strided(8, 2, PTRDIFF_MIN, 1, 0) == YD_ERR_BOUNDS);
    CHECK(strided(8, 5, (ptrdiff_t)1 << 62, 1, 0) == YD_ERR_BOUNDS);
    CHECK(strided(8, (size_t)1 << 30, 0, (size_t)1 << 30, 0) == YD_ERR_BOUNDS);
    CHECK(strided(8, SIZE_MAX, 0, 1, 0) == YD_ERR_BOUNDS);
    CHECK(strided(SIZE_MAX - 3, 1, 0, 1, 0) == YD_ERR_BOUNDS);
    CHECK(indexed(4, 0, 4, PTRDIFF_MAX) == YD_ERR_BOUNDS);
    CHECK(indexed(4, PTRDIFF_MIN, 4, 0) == YD_ERR_BOUNDS);
    CHECK(indexed(4, -MOST, 4, 0) == YD_ERR_BOUNDS);
    CHECK(indexed(SIZE_MAX - 3, 4, 4, 0) == YD_ERR_BOUNDS);
}

static void test_malformed(void)
{
    const yd_layout_t malformed[] = {
        {.kind = (yd_layout_kind_t)3},
        {.block_bytes = 16},
        {.block_bytes = 12, .reserved = {0, 1}},
        {.kind = YD_LAYOUT_STRIDED, .dims = -1},
        {.kind = YD_LAYOUT_STRIDED, .dims = YD_MAX_DIMS + 1, .count = a.count, .stride = a.stride},
        {.kind = YD_LAYOUT_STRIDED, .dims = 1, .count = a.count},
        {.kind = YD_LAYOUT_STRIDED, .dims = 1, .stride = a.stride},
        {.kind = YD_LAYOUT_INDEXED, .blocks = 1, .block_bytes = 12}};

    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        CHECK(layout_init(&a.layout, &malformed[i], 12) == YD_ERR_ARG);
    CHECK(strided(6, 2, 8, 1, 0) == YD_ERR_ARG);
    CHECK(indexed(4, 0, 5, 8) == YD_ERR_ARG);
}

int main(void)
{
    random_fill(source, ARENA);
    for (int round = 0; round < ROUNDS; round++) {
        size_t element = (size_t)1 << random_below(5);

        shape_make(&a, element);
        shape_make(&b, element);
        check_summary(&a);
        test_walk(&a);
        test_copy();
    }
    test_rows_of_every_size();
    test_overlapping_bytes();
    test_long_copies();
    test_simplification();
    test_overflows();
    test_malformed();
    return 0;
}
