/* The operations of CO_SUM, CO_MIN and CO_MAX. The core has all but those on the widest numbers and
 * on strings. */
#include "bindings/caf/base/numbers.h"
#include "bindings/caf/collectives/operation.h"

#include <string.h>

/* A complex number's parts are summed one by one. */
#define DEFINE_COMBINE(name, T)                                                                    \
    static void combine_##name(void *inout, const void *in, size_t count, void *user)              \
    {                                                                                              \
        const caf_operation_t *operation = user;                                                   \
        for (size_t at = 0; at < count * operation->bytes; at += sizeof(T)) {                      \
            T a, b;                                                                                \
            memcpy(&a, (char *)inout + at, sizeof a);                                              \
            memcpy(&b, (const char *)in + at, sizeof b);                                           \
            if (operation->op == YD_SUM)                                                           \
                a += b;                                                                            \
            else if (operation->op == YD_MIN ? b < a : b > a)                                      \
                a = b;                                                                             \
            memcpy((char *)inout + at, &a, sizeof a);                                              \
        }                                                                                          \
    }

DEFINE_COMBINE(integer16, caf_int128_t)
DEFINE_COMBINE(unsigned16, caf_uint128_t)
DEFINE_COMBINE(real16, caf_real16_t)

static int compare_strings(const char *a, const char *b, const caf_operation_t *operation)
{
    if (operation->character_kind == 1)
        return memcmp(a, b, operation->bytes);
    for (size_t at = 0; at < operation->bytes; at += sizeof(uint32_t)) {
        uint32_t left, right;
        memcpy(&left, a + at, sizeof left);
        memcpy(&right, b + at, sizeof right);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

static void combine_strings(void *inout, const void *in, size_t count, void *user)
{
    const caf_operation_t *operation = user;
    char *a = inout;
    const char *b = in;

    for (size_t i = 0; i < count; i++, a += operation->bytes, b += operation->bytes) {
        int order = compare_strings(b, a, operation);
        if (operation->op == YD_MIN ? order < 0 : order > 0)
            memcpy(a, b, operation->bytes);
    }
}

static const struct {
    caf_type_t type;
    size_t bytes;
    yd_type_t core;
    yd_op_fn *combine;
} numbers[] = {
    {CAF_REAL, 8, YD_DOUBLE},
    {CAF_INTEGER, 4, YD_INT32},
    {CAF_REAL, 4, YD_FLOAT},
    {CAF_INTEGER, 8, YD_INT64},
    {CAF_COMPLEX, 16, YD_COMPLEX_DOUBLE},
    {CAF_COMPLEX, 8, YD_COMPLEX_FLOAT},
    {CAF_INTEGER, 1, YD_INT8},
    {CAF_INTEGER, 2, YD_INT16},
    {CAF_UNSIGNED, 1, YD_UINT8},
    {CAF_UNSIGNED, 2, YD_UINT16},
    {CAF_UNSIGNED, 4, YD_UINT32},
    {CAF_UNSIGNED, 8, YD_UINT64},
    {CAF_INTEGER, 16, .combine = combine_integer16},
    {CAF_UNSIGNED, 16, .combine = combine_unsigned16},
    {CAF_REAL, 16, .combine = combine_real16},
    {CAF_COMPLEX, 32, .combine = combine_real16},
};

bool caf_intrinsic_operation(caf_operation_t *operation, const caf_descriptor_t *array,
                             const caf_report_t *report)
{
    operation->bytes = array->element_bytes;
    if (array->type == CAF_CHARACTER) {
        operation->combine = combine_strings;
        return true;
    }
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (numbers[i].type != array->type || numbers[i].bytes != array->element_bytes)
            continue;
        operation->type = numbers[i].core;
        operation->combine = numbers[i].combine;
        return true;
    }
    return caf_fail(report, CAF_STAT_ERROR,
                    "the compiler describes no number, but elements of %zu bytes. Copy a component "
                    "of an array to an array of its own first.",
                    array->element_bytes);
}
