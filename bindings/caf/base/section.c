#include "bindings/caf/base/section.h"

#include "bindings/caf/base/descriptor.h"

#include <string.h>

/* A step of 0, which Fortran forbids, selects nothing. */
static size_t triplet_count(caf_triplet_t triplet)
{
    ptrdiff_t distance = triplet.last - triplet.first;

    if (triplet.step == 0 || (triplet.step > 0 ? distance < 0 : distance > 0))
        return 0;
    return (size_t)(triplet.step == 1 ? distance : distance / triplet.step) + 1;
}

void caf_section_add_triplet(caf_section_t *section, caf_triplet_t triplet, ptrdiff_t lower,
                             ptrdiff_t stride)
{
    section->start += (triplet.first - lower) * stride;
    caf_section_add(section,
                    (caf_axis_t){.count = triplet_count(triplet), .stride = triplet.step * stride});
}

void caf_section_add_vector(caf_section_t *section, caf_axis_t vector, ptrdiff_t lower)
{
    section->start -= lower * vector.stride;
    caf_section_add(section, vector);
}

ptrdiff_t caf_axis_subscript(const caf_axis_t *axis, size_t i)
{
    if (!axis->vector)
        return (ptrdiff_t)i;
    switch (axis->vector_kind) {
    case sizeof(int8_t):
        return ((const int8_t *)axis->vector)[i];
    case sizeof(int16_t):
        return ((const int16_t *)axis->vector)[i];
    case sizeof(int32_t):
        return ((const int32_t *)axis->vector)[i];
    case sizeof(int64_t):
        return ((const int64_t *)axis->vector)[i];
    default: {
        __extension__ __int128 wide;
        memcpy(&wide, (const char *)axis->vector + i * sizeof wide, sizeof wide);
        return (ptrdiff_t)wide;
    }
    }
}

void caf_section_of(caf_section_t *section, const caf_descriptor_t *descriptor)
{
    caf_section_scalar(section, descriptor->element_bytes);
    if (descriptor->rank == 0)
        return;
    ptrdiff_t span = caf_descriptor_span(descriptor);
    for (int d = 0; d < descriptor->rank; d++)
        caf_section_add(section, (caf_axis_t){.count = caf_extent(&descriptor->dim[d]),
                                              .stride = descriptor->dim[d].stride * span});
}

/* Widens low..high by the reach of an axis that isn't empty. False on overflow. */
static bool add_reach(const caf_axis_t *axis, ptrdiff_t *low, ptrdiff_t *high)
{
    ptrdiff_t least = caf_axis_subscript(axis, 0);
    ptrdiff_t most = least;

    for (size_t i = axis->vector ? 0 : axis->count - 1; i < axis->count; i++) {
        ptrdiff_t subscript = caf_axis_subscript(axis, i);
        least = subscript < least ? subscript : least;
        most = subscript > most ? subscript : most;
    }
    if (__builtin_mul_overflow(least, axis->stride, &least) ||
        __builtin_mul_overflow(most, axis->stride, &most))
        return false;
    return !__builtin_add_overflow(*low, least < most ? least : most, low) &&
           !__builtin_add_overflow(*high, least < most ? most : least, high);
}

bool caf_section_reach(const caf_section_t *section, ptrdiff_t *low, ptrdiff_t *end)
{
    *low = section->start;
    *end = section->start;
    for (int d = 0; d < section->rank; d++)
        if (!add_reach(&section->axis[d], low, end))
            return false;
    return !__builtin_add_overflow(*end, section->element_bytes, end);
}

bool caf_section_within(const caf_section_t *section, size_t bytes)
{
    ptrdiff_t low, end;

    return section->elements == 0 ||
           (caf_section_reach(section, &low, &end) && low >= 0 && (size_t)end <= bytes);
}

void caf_section_packed(caf_section_t *packed, const caf_section_t *shape, size_t element_bytes)
{
    caf_section_scalar(packed, element_bytes);
    for (int d = 0; d < shape->rank; d++)
        caf_section_add(packed, (caf_axis_t){.count = shape->axis[d].count,
                                             .stride = (ptrdiff_t)caf_section_bytes(packed)});
}

void caf_section_merge(caf_section_t *blocks, const caf_section_t *section)
{
    caf_section_scalar(blocks, section->element_bytes);
    blocks->start = section->start;
    for (int d = 0; d < section->rank; d++) {
        const caf_axis_t *axis = &section->axis[d];
        caf_axis_t *previous = blocks->rank > 0 ? &blocks->axis[blocks->rank - 1] : NULL;

        if (axis->count == 1) {
            blocks->start += caf_axis_subscript(axis, 0) * axis->stride;
        } else if (!axis->vector && !previous && axis->stride == (ptrdiff_t)blocks->element_bytes) {
            blocks->element_bytes *= axis->count;
        } else if (!axis->vector && previous && !previous->vector &&
                   axis->stride == previous->stride * (ptrdiff_t)previous->count) {
            previous->count *= axis->count;
            blocks->elements *= axis->count;
        } else {
            caf_section_add(blocks, *axis);
        }
    }
}

bool caf_section_is_packed(const caf_section_t *section)
{
    size_t bytes = section->element_bytes;

    for (int d = 0; d < section->rank; d++) {
        if (section->axis[d].vector || section->axis[d].stride != (ptrdiff_t)bytes)
            return false;
        bytes *= section->axis[d].count;
    }
    return section->start == 0;
}

/* A row is a run along the first axis, which a scalar lacks. */
static caf_axis_t row_axis(const caf_section_t *section)
{
    return section->rank > 0 ? section->axis[0] : (caf_axis_t){.count = 1};
}

static ptrdiff_t row_start(const caf_section_t *section, size_t row)
{
    ptrdiff_t offset = section->start;

    for (int d = 1; d < section->rank; d++) {
        const caf_axis_t *axis = &section->axis[d];
        offset += caf_axis_subscript(axis, row % axis->count) * axis->stride;
        row /= axis->count;
    }
    return offset;
}

void caf_section_offsets(ptrdiff_t *offsets, const caf_section_t *section)
{
    caf_axis_t axis = row_axis(section);

    for (size_t row = 0; row * axis.count < section->elements; row++) {
        ptrdiff_t start = row_start(section, row);
        for (size_t i = 0; i < axis.count; i++)
            *offsets++ = start + caf_axis_subscript(&axis, i) * axis.stride;
    }
}

/* `section` describes `src` when packing, and otherwise `dst`. */
static inline void copy(char *dst, const char *src, const caf_section_t *section, bool packing)
{
    caf_section_t blocks;
    ptrdiff_t done = 0;

    if (caf_section_bytes(section) == 0)
        return;
    caf_section_merge(&blocks, section);
    caf_axis_t axis = row_axis(&blocks);
    for (size_t row = 0; row * axis.count < blocks.elements; row++) {
        ptrdiff_t start = row_start(&blocks, row);
        for (size_t i = 0; i < axis.count; i++) {
            ptrdiff_t at = start + caf_axis_subscript(&axis, i) * axis.stride;
            caf_copy_element(dst + (packing ? done : at), src + (packing ? at : done),
                             blocks.element_bytes);
            done += (ptrdiff_t)blocks.element_bytes;
        }
    }
}

void caf_section_pack(void *packed, const void *base, const caf_section_t *section)
{
    copy(packed, base, section, true);
}

void caf_section_unpack(void *base, const caf_section_t *section, const void *packed)
{
    copy(base, packed, section, false);
}
