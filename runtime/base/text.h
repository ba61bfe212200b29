/* Builds a message in a fixed buffer, and cuts off what doesn't fit. */
#ifndef RUNTIME_TEXT_H
#define RUNTIME_TEXT_H

#include "runtime/base/base.h"

typedef struct {
    bool thorough; /* the writer may take the time to ask other ranks */
    size_t used;
    char chars[400];
} text_t;

PRINTF_LIKE(2, 3) void text_add(text_t *text, const char *format, ...);

#endif
