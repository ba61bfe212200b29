#include "bindings/caf/accessors/access.h"

#include "bindings/caf/accessors/guard.h"
#include "bindings/caf/accessors/table.h"
#include "bindings/caf/base/descriptor.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const caf_access_t *access;
    caf_value_t *value;
    void *coarray;
} run_t;

size_t caf_value_bytes(const caf_value_t *value)
{
    if (value->array)
        return caf_descriptor_elements(value->array) * value->array->element_bytes;
    return value->is_string ? value->bytes * value->length : value->bytes;
}

void caf_value_release(caf_value_t *value)
{
    if (value->owned)
        free(caf_value_data(value));
    value->owned = false;
}

static inline void call(const run_t *run)
{
    const caf_access_t *access = run->access;
    caf_value_t *value = run->value;
    int32_t allocated = 0;

    if (access->action == CAF_GET) {
        ((caf_getter_t *)access->function)(
            access->subscripts, &access->caller, value->array ? (void *)value->array : &value->data,
            &allocated, run->coarray, NULL, 0, &value->length, &access->length);
        value->owned = allocated;
    } else if (access->action == CAF_SET) {
        ((caf_setter_t *)access->function)(
            access->subscripts, &access->caller, run->coarray,
            value->array ? (void *)value->array : value->data, NULL, 0,
            access->type == CAF_CHARACTER ? &access->length : &value->length, &value->length);
    } else {
        ((caf_tester_t *)access->function)(access->subscripts, &access->caller, value->data,
                                           run->coarray, NULL, 0);
    }
}

/* A scalar's getter only computes an address, so the fault has to be provoked. */
static void call_and_touch(void *argument)
{
    const run_t *run = argument;

    call(run);
    if (run->access->action == CAF_GET && !run->value->array && caf_value_bytes(run->value) > 0)
        (void)*(const volatile char *)run->value->data;
}

bool caf_access_run(const caf_access_t *access, caf_value_t *value, const caf_report_t *report)
{
    caf_descriptor_t room;
    run_t run = {access, value, caf_accessor_argument(&room, access->shape, access->address)};

    if (access->action == CAF_GET && value->array)
        memset(value->array, 0, sizeof *value->array);
    if (caf_type_is_intrinsic(access->type)) {
        call(&run);
        return true;
    }
    if (caf_guarded(call_and_touch, &run))
        return true;
    if (access->action == CAF_GET && value->array)
        free(value->array->data);
    return caf_fail(report, CAF_STAT_ERROR,
                    "the component is not allocated or associated on image %d, or a subscript is "
                    "far outside it. Allocate it there, and synchronise, first.",
                    access->image);
}
