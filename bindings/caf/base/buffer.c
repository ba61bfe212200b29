#include "bindings/caf/base/buffer.h"

#include "bindings/caf/base/report.h"

#include <stdlib.h>
#include <string.h>

static size_t padded(size_t bytes)
{
    return (bytes + CAF_ALIGNMENT - 1) / CAF_ALIGNMENT * CAF_ALIGNMENT;
}

void caf_buffer_init(caf_buffer_t *buffer)
{
    buffer->data = buffer->first;
    buffer->bytes = 0;
    buffer->room = sizeof buffer->first;
}

void caf_buffer_free(caf_buffer_t *buffer)
{
    if (buffer->data != buffer->first)
        free(buffer->data);
}

static void grow(caf_buffer_t *buffer, size_t needed)
{
    buffer->room += needed;
    if (buffer->data == buffer->first)
        buffer->data = memcpy(caf_allocate(buffer->room), buffer->first, buffer->bytes);
    else
        buffer->data = caf_reallocate(buffer->data, buffer->room);
}

void *caf_buffer_add(caf_buffer_t *buffer, const void *content, size_t bytes)
{
    size_t needed = padded(bytes);

    if (needed > buffer->room - buffer->bytes)
        grow(buffer, needed);
    char *piece = buffer->data + buffer->bytes;
    buffer->bytes += needed;
    if (content)
        memcpy(piece, content, bytes);
    return piece;
}

char *caf_next_piece(char **cursor, size_t bytes)
{
    char *piece = *cursor;

    *cursor += padded(bytes);
    return piece;
}
