/* A sequence of aligned pieces: a temporary, or the body of a message. */
#ifndef CAF_BUFFER_H
#define CAF_BUFFER_H

#include <stdalign.h>
#include <stddef.h>

enum { CAF_ALIGNMENT = 16, CAF_BUFFER_FIRST_BYTES = 2048 };

/* It points into itself while it is small, so it can't be moved. */
typedef struct {
    char *data;
    size_t bytes, room;
    alignas(CAF_ALIGNMENT) char first[CAF_BUFFER_FIRST_BYTES];
} caf_buffer_t;

void caf_buffer_init(caf_buffer_t *buffer);
void caf_buffer_free(caf_buffer_t *buffer);

/* Adds a piece, copied from `content` unless that is NULL. Earlier pieces may move. */
void *caf_buffer_add(caf_buffer_t *buffer, const void *content, size_t bytes);

/* The piece at `*cursor`, which it passes. */
char *caf_next_piece(char **cursor, size_t bytes);

#endif
