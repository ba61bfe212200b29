/* gfortran's array descriptors. */
#ifndef CAF_DESCRIPTOR_H
#define CAF_DESCRIPTOR_H

#include "bindings/caf/base/abi.h"

static inline size_t caf_extent(const caf_dimension_t *dim)
{
    return dim->upper < dim->lower ? 0 : (size_t)(dim->upper - dim->lower) + 1;
}

/* The size of the descriptor itself, without its codimensions. */
static inline size_t caf_descriptor_bytes(const caf_descriptor_t *descriptor)
{
    return offsetof(caf_descriptor_t, dim) + descriptor->rank * sizeof(caf_dimension_t);
}

size_t caf_descriptor_elements(const caf_descriptor_t *descriptor);

/* The bytes that a stride of 1 stands for. Use this, and not the `span` field. */
ptrdiff_t caf_descriptor_span(const caf_descriptor_t *descriptor);

/* Sets the strides, the span and the offset of a contiguous array that has its bounds. */
void caf_descriptor_make_contiguous(caf_descriptor_t *descriptor);

/* Describes `count` contiguous integers of `kind`, with subscripts from `lower`. */
void caf_descriptor_of_integers(caf_descriptor_t *descriptor, void *data, size_t count, int kind,
                                ptrdiff_t lower);

#endif
