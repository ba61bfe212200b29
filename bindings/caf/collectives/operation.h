/* How a collective subroutine combines two elements. */
#ifndef CAF_OPERATION_H
#define CAF_OPERATION_H

#include "bindings/caf/base/entries.h"
#include "bindings/caf/base/report.h"

typedef struct {
    /* The core's own operation, unless there is `combine`, whose last argument is this struct. */
    yd_op_t op;
    yd_type_t type;
    yd_op_fn *combine;
    size_t bytes;
    int character_kind;
    caf_function_t *function; /* of CO_REDUCE */
    int flags;
} caf_operation_t;

/* Each completes an operation on the elements of `array`, or reports that there is none. */

/* For an `op` of YD_SUM, YD_MIN or YD_MAX. */
bool caf_intrinsic_operation(caf_operation_t *operation, const caf_descriptor_t *array,
                             const caf_report_t *report);
/* For a `function` and its `flags`. */
bool caf_user_operation(caf_operation_t *operation, const caf_descriptor_t *array,
                        const caf_report_t *report);

#endif
