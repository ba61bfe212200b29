/* Walking several cursors in step, by runs of equal rows, so that the loops that move data are
 * entered once for many blocks. */
#ifndef RUNTIME_LAYOUT_ROWS_H
#define RUNTIME_LAYOUT_ROWS_H

#include "runtime/base/base.h"
#include "runtime/layout/layout.h"

typedef struct {
    size_t bytes; /* of each row */
    size_t rows;
} run_t;

/* Where a run's rows lie on one side of a transfer. */
typedef struct {
    char *at;
    ptrdiff_t stride;
    const ptrdiff_t *list; /* unless NULL, each row's offset from `at`, in place of the stride */
} rows_t;

static inline char *row_at(rows_t rows, size_t row)
{
    return rows.at + (rows.list ? rows.list[row] : (ptrdiff_t)row * rows.stride);
}

/* As copy_rows, for rows that either side may list. */
void copy_run(const rows_t *to, const rows_t *from, run_t run);

/* Moves on by `blocks`: 1, or up to cursor_blocks_left. */
void cursor_pass_blocks(cursor_t *cursor, size_t blocks);

static inline size_t cursor_block_bytes(const cursor_t *cursor)
{
    const layout_t *layout = cursor->layout;
    bool uneven = layout->kind == YD_LAYOUT_INDEXED && layout->bytes;
    return uneven ? layout->bytes[cursor->index[0]] : layout->block_bytes;
}

static inline size_t cursor_block_left(const cursor_t *cursor)
{
    return cursor_block_bytes(cursor) - cursor->within;
}

/* Whether each row of `bytes` is a whole block. If not, the rows are cut from the current block. */
static inline bool cursor_rows_are_blocks(const cursor_t *cursor, size_t bytes)
{
    return cursor->layout->kind != YD_LAYOUT_CONTIGUOUS && bytes == cursor->layout->block_bytes;
}

/* In the list, or in the fastest dimension. */
static inline size_t cursor_blocks_left(const cursor_t *cursor)
{
    const layout_t *layout = cursor->layout;
    return (layout->kind == YD_LAYOUT_INDEXED ? layout->blocks : layout->count[0]) -
           cursor->index[0];
}

/* The longest run of at most `room` bytes that all the cursors can pass. None is at its end. */
static inline run_t run_find(cursor_t *const *cursors, int count, size_t room)
{
    run_t run = {room, 1};
    size_t span = room;

    for (int i = 0; i < count; i++)
        run.bytes = min_size(run.bytes, cursor_block_left(cursors[i]));
    for (int i = 0; i < count; i++) {
        const cursor_t *cursor = cursors[i];
        span = min_size(span, cursor_rows_are_blocks(cursor, run.bytes)
                                  ? cursor_blocks_left(cursor) * run.bytes
                                  : cursor_block_left(cursor));
    }
    if (span > run.bytes && run.bytes > 0)
        run.rows = span / run.bytes;
    return run;
}

/* Passes a run that run_find gave for this cursor. */
static inline rows_t cursor_pass(cursor_t *cursor, run_t run)
{
    rows_t rows = {cursor->base + cursor->block + cursor->within, (ptrdiff_t)run.bytes, NULL};

    if (cursor_rows_are_blocks(cursor, run.bytes)) {
        if (cursor->layout->kind == YD_LAYOUT_STRIDED)
            rows.stride = cursor->layout->stride[0];
        else if (run.rows > 1)
            rows = (rows_t){cursor->base, 0, cursor->layout->offset + cursor->index[0]};
        cursor_pass_blocks(cursor, run.rows);
        return rows;
    }
    cursor->within += run.bytes * run.rows;
    if (cursor_block_left(cursor) == 0)
        cursor_pass_blocks(cursor, 1);
    return rows;
}

#endif
