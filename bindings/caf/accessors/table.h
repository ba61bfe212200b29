/* The functions that gfortran 15 and later write for each coindexed reference. Images know them by
 * a hash of their names, and the program by an index into this image's table. */
#ifndef CAF_ACCESSOR_TABLE_H
#define CAF_ACCESSOR_TABLE_H

#include "bindings/caf/base/entries.h"

/* The compiler's accessors take the coarray's token and offset, and never use them. The lengths
 * follow in the order of the arguments, but only for those that are strings. */
typedef void caf_getter_t(void *subscripts, const int *caller, void *result, int32_t *allocated,
                          void *coarray, void *token, size_t offset, size_t *result_length,
                          const size_t *coarray_length);
typedef void caf_setter_t(void *subscripts, const int *caller, void *coarray, const void *value,
                          void *token, size_t offset, const size_t *length,
                          const size_t *next_length);
typedef void caf_tester_t(void *subscripts, const int *caller, int32_t *result, void *coarray,
                          void *token, size_t offset);

typedef struct {
    int hash;
    caf_function_t *function;
} caf_accessor_t;

/* Written only by constructors, before any other image can ask for an entry. */
extern caf_accessor_t *caf_accessors;

/* The function with `hash`, which is probably at `index`. NULL if this program has none. */
caf_function_t *caf_accessor_find(int hash, int index);

#endif
