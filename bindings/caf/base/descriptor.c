#include "bindings/caf/base/descriptor.h"

#include <string.h>

enum { MALLOC_ALIGNMENT = 16, SMALLEST_PAGE = 4096, LARGEST_SPAN = 1 << 30 };

size_t caf_descriptor_elements(const caf_descriptor_t *descriptor)
{
    size_t elements = 1;

    for (int d = 0; d < descriptor->rank; d++)
        elements *= caf_extent(&descriptor->dim[d]);
    return elements;
}

/* Whether the data looks like a block from malloc that holds the elements side by side, but not at
 * the descriptor's span. The C library keeps a block's size in the word before it. */
__attribute__((no_sanitize_address)) static bool span_overruns(const caf_descriptor_t *descriptor)
{
    uintptr_t address = (uintptr_t)descriptor->data;
    size_t elements = caf_descriptor_elements(descriptor);

    if (descriptor->dim[0].stride != 1 || elements == 0 || address % MALLOC_ALIGNMENT != 0 ||
        address % SMALLEST_PAGE == 0)
        return false;
    size_t room = ((const size_t *)descriptor->data)[-1] / MALLOC_ALIGNMENT * MALLOC_ALIGNMENT;
    return room >= elements * descriptor->element_bytes + sizeof(size_t) &&
           room < elements * (size_t)descriptor->span + sizeof(size_t);
}

/* A pointer to a component of an array needs its span, but an allocatable that got its value from
 * an intrinsic, as in `a = reshape(...)`, has whatever the stack held, and no field tells which. */
ptrdiff_t caf_descriptor_span(const caf_descriptor_t *descriptor)
{
    ptrdiff_t packed = (ptrdiff_t)descriptor->element_bytes;

    if (CAF_LIKELY(descriptor->span <= packed) || descriptor->span > LARGEST_SPAN ||
        span_overruns(descriptor))
        return packed;
    return descriptor->span;
}

void caf_descriptor_make_contiguous(caf_descriptor_t *descriptor)
{
    ptrdiff_t stride = 1;

    descriptor->span = (ptrdiff_t)descriptor->element_bytes;
    descriptor->offset = 0;
    for (int d = 0; d < descriptor->rank; d++) {
        descriptor->dim[d].stride = stride;
        descriptor->offset -= descriptor->dim[d].lower * stride;
        stride *= (ptrdiff_t)caf_extent(&descriptor->dim[d]);
    }
}

void caf_descriptor_of_integers(caf_descriptor_t *descriptor, void *data, size_t count, int kind,
                                ptrdiff_t lower)
{
    memset(descriptor, 0, offsetof(caf_descriptor_t, dim));
    descriptor->data = data;
    descriptor->element_bytes = (size_t)kind;
    descriptor->rank = 1;
    descriptor->type = CAF_INTEGER;
    descriptor->dim[0].lower = lower;
    descriptor->dim[0].upper = lower + (ptrdiff_t)count - 1;
    caf_descriptor_make_contiguous(descriptor);
}
