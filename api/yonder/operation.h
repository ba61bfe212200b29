/* User-defined operations, for accumulates and reductions. Include <yonder.h>. */
#ifndef YONDER_OPERATION_H
#define YONDER_OPERATION_H

#include <yonder/types.h>

YD_BEGIN_DECLS

#define YD_MAX_NAMED_OPS 256
#define YD_MAX_NAMED_OP_BYTES 4096

/**
 * inout[i] = inout[i] op in[i], for `count` elements. In a reduction `inout` stands for the lower
 * ranks, and the operation must be associative but need not commute. It runs on any thread, at
 * either end of a transfer, and must not call Yonder. `in` is aligned to 8 bytes if the program's
 * own buffers and the element size are.
 */
typedef void yd_op_fn(void *inout, const void *in, size_t count, void *user);

/**
 * Defines an operation on this rank. Wherever a call takes it, the call's `type` is ignored.
 *
 * Ranks know it by `name`: both ends of an accumulate must have registered it, with the same
 * element size, and a target that hasn't is YD_ERR_ARG. It is atomic per element against all other
 * accumulates. With a NULL name it serves collectives only, and its elements may have any size.
 */
yd_status_t yd_op_register(const char *name, yd_op_fn *fn, size_t element_bytes, void *user,
                           yd_op_t *out);

/** Forgets an operation, once nothing that uses it is in flight. */
yd_status_t yd_op_deregister(yd_op_t op);

YD_END_DECLS

#endif
