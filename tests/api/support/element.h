/* The tests' own arithmetic on elements, slow and plain, which shares nothing with the library's.
 */
#ifndef TESTS_API_ELEMENT_H
#define TESTS_API_ELEMENT_H

#include "tests/api/support/support.h"

enum { TYPES = YD_COMPLEX_DOUBLE + 1, OPS = YD_NO_OP + 1, WIDEST_ELEMENT = 16 };

size_t element_bytes(yd_type_t type);
bool element_is_integer(yd_type_t type);
bool element_takes(yd_type_t type, yd_op_t op);

/* Any bits for integers; otherwise small whole numbers but 0, on which arithmetic is exact. */
void elements_random(uint64_t *state, yd_type_t type, void *data, size_t count);

/* inout[i] = inout[i] op (scale * in[i]), at any alignment. `scale` may be NULL. */
void elements_apply(yd_type_t type, yd_op_t op, void *inout, const void *in, const void *scale,
                    size_t count);

#endif
