/* References that only their own image can follow: both ends of the question. */
#ifndef CAF_SECTIONS_SERVE_H
#define CAF_SECTIONS_SERVE_H

#include "bindings/caf/base/buffer.h"
#include "bindings/caf/sections/walk.h"

/* `value` comes to lie in `answer`. */
bool caf_far_fetch(caf_variable_t *value, const caf_reference_t *reference, caf_buffer_t *answer,
                   size_t expected_bytes, const caf_report_t *report);
void caf_far_store(const caf_reference_t *reference, const caf_variable_t *value,
                   const caf_report_t *report);
bool caf_far_is_present(const caf_reference_t *reference, const caf_report_t *report);

#endif
