/* Copies several descriptors to one without mixing their lines. For one thread. */
#ifndef TOOLS_RUN_LINES_H
#define TOOLS_RUN_LINES_H

#include "runtime/base/base.h"

/* A longer line goes out in pieces. */
#define LINE_MAX_BYTES MIB

typedef struct {
    int fd;     /* doesn't block */
    int sink;   /* STDOUT_FILENO or STDERR_FILENO */
    char *held; /* the start of a line */
    size_t held_bytes;
} line_source_t;

typedef enum { LINES_MORE, LINES_NONE_YET, LINES_END } lines_result_t;

void lines_start(void);

/* Reads once, and writes the lines that are then whole. */
lines_result_t lines_copy(line_source_t *source);

/* Writes the unfinished line. */
void lines_flush(line_source_t *source);

#endif
