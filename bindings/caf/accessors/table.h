/* The functions that gfortran 15 and later write for each coindexed reference. Images know them by
 * a hash of their names, and the program by an index into this image's table. */
#ifndef CAF_ACCESSOR_TABLE_H
#define CAF_ACCESSOR_TABLE_H

#include "bindings/caf/base/entries.h"

typedef struct {
    int hash;
    caf_function_t *function;
} caf_accessor_t;

/* Written only by constructors, before any other image can ask for an entry. */
extern caf_accessor_t *caf_accessors;

/* The function with `hash`, which is probably at `index`. NULL if this program has none. */
caf_function_t *caf_accessor_find(int hash, int index);

#endif
