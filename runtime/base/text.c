#include "runtime/base/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_add(text_t *text, const char *format, ...)
{
    size_t room = sizeof text->chars - text->used;
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(text->chars + text->used, room, format, arguments);
    va_end(arguments);
    if (length > 0)
        text->used += min_size((size_t)length, room - 1);
}
