/* From Fortran's descriptors to layouts and types. */
#include "bindings/fortran/binding.h"

#include <string.h>

_Static_assert(CFI_MAX_RANK <= YD_MAX_DIMS, "every section is one strided layout");

yd_status_t section_init(section_t *section, const char *call, const CFI_cdesc_t *array)
{
    bool contiguous = true;

    section->base = address_of(array);
    section->count = array ? 1 : 0;
    section->bytes = array ? array->elem_len : 0;
    section->gaps = NULL;
    if (!array)
        return YD_OK;
    for (int d = 0; d < array->rank; d++) {
        CFI_index_t extent = array->dim[d].extent;

        /* gfortran describes a(3:1) just as it does an assumed-size array. Taking the second for
         * the first would lose its data in silence. */
        if (extent == -1 && d == array->rank - 1 && contiguous && section->count > 0 &&
            array->dim[d].sm == (CFI_index_t)section->bytes)
            return REFUSE(YD_ERR_ARG, call,
                          "the last extent is -1, so the size is unknown. Pass an assumed-size "
                          "array as a(1:n), and an empty section as a(1:0).");
        section->extent[d] = extent > 0 ? (size_t)extent : 0;
        section->stride[d] = array->dim[d].sm;
        contiguous &= extent == 1 || array->dim[d].sm == (CFI_index_t)section->bytes;
        section->count *= section->extent[d];
        section->bytes *= section->extent[d];
    }
    section->layout = (yd_layout_t){.kind = YD_LAYOUT_STRIDED,
                                    .block_bytes = array->elem_len,
                                    .dims = array->rank,
                                    .count = section->extent,
                                    .stride = section->stride};
    if (!contiguous && section->bytes > 0)
        section->gaps = &section->layout;
    return YD_OK;
}

yd_status_t section_init_contiguous(section_t *section, const char *call, const CFI_cdesc_t *array)
{
    TRY(section_init(section, call, array));
    if (section->gaps)
        return REFUSE(YD_ERR_ARG, call,
                      "the section of %zu elements has gaps. Pass a contiguous array.",
                      section->count);
    return YD_OK;
}

static char *copy_below(const yd_layout_t *layout, int dims, char *at, char *packed, bool unpack)
{
    if (dims == 0) {
        memcpy(unpack ? at : packed, unpack ? packed : at, layout->block_bytes);
        return packed + layout->block_bytes;
    }
    for (size_t i = 0; i < layout->count[dims - 1]; i++)
        packed = copy_below(layout, dims - 1, at + (ptrdiff_t)i * layout->stride[dims - 1], packed,
                            unpack);
    return packed;
}

void section_copy(const section_t *section, char *packed, bool unpack)
{
    copy_below(&section->layout, section->layout.dims, section->base, packed, unpack);
}

yd_status_t type_of(const char *call, const CFI_cdesc_t *array, yd_op_t op, yd_type_t *out)
{
    static const struct {
        CFI_type_t fortran;
        yd_type_t yonder;
    } types[] = {{CFI_type_double, YD_DOUBLE},
                 {CFI_type_int64_t, YD_INT64},
                 {CFI_type_int32_t, YD_INT32},
                 {CFI_type_float, YD_FLOAT},
                 {CFI_type_double_Complex, YD_COMPLEX_DOUBLE},
                 {CFI_type_float_Complex, YD_COMPLEX_FLOAT},
                 {CFI_type_int16_t, YD_INT16},
                 {CFI_type_int8_t, YD_INT8}};
    int code = array->type;

    *out = YD_UINT8;
    if (op >= YD_USER_OP_FIRST)
        return YD_OK;
    if ((code & CFI_type_mask) == CFI_type_Logical && op >= YD_AND)
        code += CFI_type_Integer - CFI_type_Logical;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (types[i].fortran == code) {
            *out = types[i].yonder;
            return YD_OK;
        }
    }
    return REFUSE(YD_ERR_ARG, call,
                  "the operation is not defined on this type of %zu bytes. Use an integer, real or "
                  "complex of a kind up to 8, or an operation from yd_op_register.",
                  array->elem_len);
}

yd_status_t check_same_type(const char *call, const CFI_cdesc_t *a, const CFI_cdesc_t *b)
{
    if (a && b && (a->type != b->type || a->elem_len != b->elem_len))
        return REFUSE(YD_ERR_ARG, call,
                      "the arguments differ in type or kind, with elements of %zu and %zu bytes. "
                      "Convert one of them.",
                      a->elem_len, b->elem_len);
    return YD_OK;
}

yd_status_t check_scalar_like(const char *call, const CFI_cdesc_t *scalar, const CFI_cdesc_t *like)
{
    if (scalar && scalar->rank != 0)
        return REFUSE(YD_ERR_ARG, call,
                      "an array of rank %d stands where one element belongs. Pass a scalar.",
                      scalar->rank);
    return check_same_type(call, scalar, like);
}
