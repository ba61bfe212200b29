/* The conversions of intrinsic assignment: between numeric types, kinds and string lengths. */
#ifndef CAF_CONVERT_H
#define CAF_CONVERT_H

#include "bindings/caf/base/abi.h"

typedef struct {
    int type, kind;
    size_t bytes;
} caf_element_t;

static inline bool caf_element_same(caf_element_t a, caf_element_t b)
{
    return a.type == b.type && a.kind == b.kind && a.bytes == b.bytes;
}

/* Converts `count` contiguous elements. False, with nothing written, if Fortran has no such
 * assignment. */
bool caf_convert(void *dst, caf_element_t to, const void *src, caf_element_t from, size_t count);

#endif
