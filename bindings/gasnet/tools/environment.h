#ifndef BINDINGS_GASNET_ENVIRONMENT_H
#define BINDINGS_GASNET_ENVIRONMENT_H

#include <stddef.h>

/* Writes this process's variables, unless `packed` is NULL, and returns their size. */
size_t environment_pack(char *packed);

/* Keeps another process's variables, for the names that this one lacks. */
void environment_inherit(char *packed);

#endif
