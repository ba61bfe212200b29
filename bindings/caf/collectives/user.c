/* The operation of CO_REDUCE: a Fortran function, which has to be called by its own type. */
#include "bindings/caf/base/numbers.h"
#include "bindings/caf/collectives/operation.h"

#include <stdlib.h>
#include <string.h>

enum { RESULT_BY_REFERENCE = 1, ARGUMENTS_BY_VALUE = 4 };

/* A smaller structure may come back in registers, and which ones depends on its components. */
#if defined(__x86_64__)
enum { LARGEST_IN_REGISTERS = 16 };
#else
enum { LARGEST_IN_REGISTERS = 64 };
#endif
enum { LARGEST_STRUCTURE = 1 << 16 };

#define DEFINE_CALL(name, T)                                                                       \
    static void call_##name(void *inout, const void *in, size_t count, void *user)                 \
    {                                                                                              \
        typedef T by_value_t(T, T);                                                                \
        typedef T by_reference_t(const T *, const T *);                                            \
        const caf_operation_t *operation = user;                                                   \
        for (size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {                             \
            T a, b;                                                                                \
            memcpy(&a, (char *)inout + at, sizeof a);                                              \
            memcpy(&b, (const char *)in + at, sizeof b);                                           \
            a = operation->flags & ARGUMENTS_BY_VALUE                                              \
                    ? ((by_value_t *)operation->function)(a, b)                                    \
                    : ((by_reference_t *)operation->function)(&a, &b);                             \
            memcpy((char *)inout + at, &a, sizeof a);                                              \
        }                                                                                          \
    }
#define DEFINE_INTEGER(kind, T) DEFINE_CALL(integer##kind, T)

CAF_INTEGER_KINDS(DEFINE_INTEGER)
DEFINE_CALL(real4, float)
DEFINE_CALL(real8, double)
DEFINE_CALL(real16, caf_real16_t)
DEFINE_CALL(complex4, float _Complex)
DEFINE_CALL(complex8, double _Complex)
DEFINE_CALL(complex16, caf_complex16_t)

static const struct {
    caf_type_t type;
    size_t bytes;
    yd_op_fn *call;
} numbers[] = {
    {CAF_INTEGER, 1, call_integer1},   {CAF_INTEGER, 2, call_integer2},
    {CAF_INTEGER, 4, call_integer4},   {CAF_INTEGER, 8, call_integer8},
    {CAF_INTEGER, 16, call_integer16}, {CAF_REAL, 4, call_real4},
    {CAF_REAL, 8, call_real8},         {CAF_REAL, 16, call_real16},
    {CAF_COMPLEX, 8, call_complex4},   {CAF_COMPLEX, 16, call_complex8},
    {CAF_COMPLEX, 32, call_complex16},
};

/* A string of up to a word that is passed by value is passed as that word. */
static uintptr_t string_argument(const char *string, const caf_operation_t *operation)
{
    uintptr_t word = 0;

    if (!(operation->flags & ARGUMENTS_BY_VALUE))
        return (uintptr_t)string;
    memcpy(&word, string, operation->bytes);
    return word;
}

static void call_on_strings(void *inout, const void *in, size_t count, void *user)
{
    typedef void function_t(char *, size_t, uintptr_t, uintptr_t, size_t, size_t);
    const caf_operation_t *operation = user;
    size_t length = operation->bytes / (size_t)operation->character_kind;
    char *result = caf_allocate(operation->bytes);
    char *a = inout;
    const char *b = in;

    for (size_t i = 0; i < count; i++, a += operation->bytes, b += operation->bytes) {
        ((function_t *)operation->function)(result, length, string_argument(a, operation),
                                            string_argument(b, operation), length, length);
        memcpy(a, result, operation->bytes);
    }
    free(result);
}

/* The caller provides the room for a large result, so any larger type can stand for it. The copies
 * give the arguments the alignment that the function may count on. */
static void call_on_structures(void *inout, const void *in, size_t count, void *user)
{
    typedef struct {
        _Alignas(max_align_t) char bytes[LARGEST_STRUCTURE];
    } room_t;
    typedef room_t function_t(const void *, const void *);
    const caf_operation_t *operation = user;
    size_t bytes = operation->bytes;
    char *pair = caf_allocate(2 * bytes);

    for (size_t at = 0; at < count * bytes; at += bytes) {
        memcpy(pair, (char *)inout + at, bytes);
        memcpy(pair + bytes, (const char *)in + at, bytes);
        room_t result = ((function_t *)operation->function)(pair, pair + bytes);
        memcpy((char *)inout + at, &result, bytes);
    }
    free(pair);
}

/* An interoperable function returns its one character as an integer. */
static int type_in_call(const caf_operation_t *operation, int type)
{
    bool integer = type == CAF_LOGICAL || type == CAF_UNSIGNED ||
                   (type == CAF_CHARACTER && !(operation->flags & RESULT_BY_REFERENCE));

    return integer ? CAF_INTEGER : type;
}

bool caf_user_operation(caf_operation_t *operation, const caf_descriptor_t *array,
                        const caf_report_t *report)
{
    int type = type_in_call(operation, array->type);
    bool by_value = operation->flags & ARGUMENTS_BY_VALUE;
    size_t bytes = array->element_bytes;

    operation->bytes = bytes;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if ((int)numbers[i].type == type && numbers[i].bytes == bytes)
            operation->combine = numbers[i].call;
    if (type == CAF_CHARACTER && (!by_value || bytes <= sizeof(uintptr_t)))
        operation->combine = call_on_strings;
    if (type == CAF_DERIVED && !by_value && bytes > LARGEST_IN_REGISTERS &&
        bytes <= LARGEST_STRUCTURE)
        operation->combine = call_on_structures;
    if (operation->combine)
        return true;
    if (by_value)
        return caf_fail(report, CAF_STAT_ERROR,
                        "the compiler doesn't say how these %zu bytes are passed by value. Give "
                        "the operation's arguments INTENT(IN) in place of VALUE.",
                        bytes);
    return caf_fail(report, CAF_STAT_ERROR,
                    "the compiler doesn't say how a derived type of %zu bytes is returned. Give "
                    "it %d to %d bytes.",
                    bytes, LARGEST_IN_REGISTERS + 1, LARGEST_STRUCTURE);
}
