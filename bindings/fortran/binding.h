/* The C side of the Fortran module. Each yd_fortran_NAME is declared in the module as yd_NAME. */
#ifndef BINDINGS_FORTRAN_BINDING_H
#define BINDINGS_FORTRAN_BINDING_H

#include "bindings/fortran/descriptors.h"

#include <yonder.h>

/* No C code calls the entry points, so their only declarations are Fortran's. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define INTERNAL __attribute__((visibility("hidden")))

/* With `stat` an error is returned in it, and without, the job ends, as in Fortran's statements. */
#define RUN(stat, call)                                                                            \
    do {                                                                                           \
        if (stat)                                                                                  \
            yd_errors_return_begin();                                                              \
        yd_status_t run_status = (call);                                                           \
        if ((stat) || run_status != YD_OK)                                                         \
            status_deliver(stat, run_status);                                                      \
    } while (0)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        yd_status_t try_status = (call);                                                           \
        if (try_status != YD_OK)                                                                   \
            return try_status;                                                                     \
    } while (0)

INTERNAL void status_deliver(int *stat, yd_status_t status);

/* For an error that only the module can see. A macro, so that analysers see the value. */
#define REFUSE(status, call, ...) (status_describe(call, __VA_ARGS__), (status))
INTERNAL __attribute__((cold, format(printf, 2, 3))) void status_describe(const char *call,
                                                                          const char *format, ...);

/* A Fortran constant can't hold a C variable's value, so the two given teams have stand-ins. */
static inline yd_team_t team_of(yd_team_t team)
{
    if ((intptr_t)team == -1)
        return YD_WORLD;
    return (intptr_t)team == -2 ? YD_NODE : team;
}

/* A scalar, an array or a section. An absent one is all zeros. */
typedef struct {
    char *base;
    size_t count, bytes;
    const yd_layout_t *gaps; /* &layout, or NULL if the elements are contiguous */
    yd_layout_t layout;
    size_t extent[CFI_MAX_RANK];
    ptrdiff_t stride[CFI_MAX_RANK];
} section_t;

INTERNAL yd_status_t section_init(section_t *section, const char *call, const CFI_cdesc_t *array);
/* The same, but one with gaps is refused. */
INTERNAL yd_status_t section_init_contiguous(section_t *section, const char *call,
                                             const CFI_cdesc_t *array);
/* Copies the elements to `packed` or, if `unpack`, from it. */
INTERNAL void section_copy(const section_t *section, char *packed, bool unpack);

/* The type of an array's elements, which any operation of the program's own accepts. */
INTERNAL yd_status_t type_of(const char *call, const CFI_cdesc_t *array, yd_op_t op,
                             yd_type_t *out);
/* Each accepts absent arguments. */
INTERNAL yd_status_t check_same_type(const char *call, const CFI_cdesc_t *a, const CFI_cdesc_t *b);
INTERNAL yd_status_t check_scalar_like(const char *call, const CFI_cdesc_t *scalar,
                                       const CFI_cdesc_t *like);

static inline void *address_of(const CFI_cdesc_t *array) { return array ? array->base_addr : NULL; }

/* The element size with which the module registered `op`, or 0. */
INTERNAL size_t operation_bytes(yd_op_t op);

#endif
