/* Transfers at their target. Every record is checked before it acts. */
#ifndef RUNTIME_SERVE_H
#define RUNTIME_SERVE_H

#include "runtime/apply/apply.h"

/* `find_operation` gives this rank's named operation with that identity, or NULL. */
void serve_start(const operation_t *(*find_operation)(uint64_t identity));

#endif
