/* Accessors that run on the coarray's own image: both ends of the question. */
#ifndef CAF_ACCESSORS_SERVE_H
#define CAF_ACCESSORS_SERVE_H

#include "bindings/caf/accessors/access.h"
#include "bindings/caf/base/buffer.h"

/* For CAF_GET and CAF_TEST. The value's data comes to lie in `answer`. */
bool caf_far_get(const caf_access_t *access, caf_value_t *value, caf_buffer_t *answer,
                 size_t expected_bytes, const caf_report_t *report);
void caf_far_set(const caf_access_t *access, const caf_value_t *value, const caf_report_t *report);

#endif
