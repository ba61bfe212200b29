/* How a record describes the target's layout. A strided one is repeated whole in every part, and
 * the target seeks. An indexed one lists that part's blocks, with the extent of them all, so that
 * the first part is refused if the last would be. */
#ifndef RUNTIME_SHAPE_H
#define RUNTIME_SHAPE_H

#include "runtime/layout/layout.h"
#include "runtime/wire/record.h"

enum { SHAPE_MAX_BLOCKS = 1024, SHAPE_HEAD_WORDS = 5 };
enum { SHAPE_MAX_WORDS = SHAPE_HEAD_WORDS + 2 * SHAPE_MAX_BLOCKS };

/* The target's side of one record. */
typedef struct {
    layout_t layout;
    ptrdiff_t low, high; /* of the whole transfer */
    size_t position;     /* of the record in `layout` */
    uint64_t words[SHAPE_MAX_WORDS];
} shape_t;

/* Describes the part at `cursor`, which is at most `record->length` long, in `words`. For an
 * indexed layout it advances the cursor, and may shorten the record. */
void shape_write(record_t *record, cursor_t *cursor, uint64_t words[SHAPE_MAX_WORDS]);

/* A record with no description is contiguous. False if it is malformed. */
bool shape_read(shape_t *shape, const record_t *record, size_t element);

#endif
