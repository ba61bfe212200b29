#ifndef CAF_TRANSFER_H
#define CAF_TRANSFER_H

#include "bindings/caf/sections/variable.h"

/* Moves the bytes of `src` to `dst` in one transfer. They have the same size and don't overlap, and
 * at least one is within reach. */
bool caf_transfer(const caf_variable_t *dst, const caf_variable_t *src, const caf_report_t *report);

#endif
