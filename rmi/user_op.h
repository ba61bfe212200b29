/* This rank's user-defined operations. With the engine's lock. */
#ifndef RMI_USER_OP_H
#define RMI_USER_OP_H

#include "runtime/apply/apply.h"

static inline bool user_op_is_one(yd_op_t op)
{
    return op >= YD_USER_OP_FIRST && op <= YD_USER_OP_LAST;
}

yd_status_t user_op_add(const char *name, yd_op_fn *fn, size_t element, void *user, yd_op_t *out);
yd_status_t user_op_remove(yd_op_t op);
yd_status_t user_op_get(yd_op_t op, operation_t *out);

/* A named one, or NULL. */
const operation_t *user_op_find(uint64_t identity);
void user_ops_stop(void);

#endif
