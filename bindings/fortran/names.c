/* The calls that take text. A Fortran string has no terminator, and its trailing blanks don't
 * count. */
#include "bindings/fortran/binding.h"

#include <stdatomic.h>
#include <stdio.h>

/* A name that is too long stays so, and the library refuses it. */
enum { TEXT_BYTES = 1024 };
_Static_assert(TEXT_BYTES > YD_MAX_NAME_BYTES + 1, "a name is never cut to an allowed length");

/* Whoever uses an operation has learnt it from the thread that registered it, which orders these.
 */
static atomic_size_t element_bytes_of[YD_USER_OP_LAST + 1];

static const char *terminate(const CFI_cdesc_t *string, char text[TEXT_BYTES])
{
    if (!string)
        return NULL;
    const char *characters = string->base_addr;
    size_t length = string->elem_len;

    while (length > 0 && characters[length - 1] == ' ')
        length--;
    snprintf(text, TEXT_BYTES, "%.*s", length < TEXT_BYTES ? (int)length : TEXT_BYTES,
             length > 0 ? characters : "");
    return text;
}

void yd_fortran_abort(int status, const CFI_cdesc_t *message)
{
    char text[TEXT_BYTES];
    yd_abort(status, terminate(message, text));
}

void yd_fortran_device_select(const CFI_cdesc_t *name, int *stat)
{
    char text[TEXT_BYTES];
    RUN(stat, yd_device_select(terminate(name, text)));
}

void yd_fortran_method_register(const CFI_cdesc_t *name, yd_method_t *method, yd_method_fn *fn,
                                void *const *user, const yd_method_attr_t *attr, int *stat)
{
    char text[TEXT_BYTES];
    RUN(stat, yd_method_register(terminate(name, text), fn, user ? *user : NULL, attr, method));
}

void yd_fortran_op_register(yd_op_t *op, yd_op_fn *fn, size_t element_bytes,
                            const CFI_cdesc_t *name, void *const *user, int *stat)
{
    char text[TEXT_BYTES];

    RUN(stat, yd_op_register(terminate(name, text), fn, element_bytes, user ? *user : NULL, op));
    if (!stat || *stat == YD_OK)
        atomic_store_explicit(&element_bytes_of[*op], element_bytes, memory_order_relaxed);
}

void yd_fortran_op_deregister(yd_op_t op, int *stat)
{
    /* First, since another thread may be given the same number at once. */
    if (operation_bytes(op) > 0)
        atomic_store_explicit(&element_bytes_of[op], 0, memory_order_relaxed);
    RUN(stat, yd_op_deregister(op));
}

size_t operation_bytes(yd_op_t op)
{
    if ((unsigned)op > YD_USER_OP_LAST)
        return 0;
    return atomic_load_explicit(&element_bytes_of[op], memory_order_relaxed);
}
