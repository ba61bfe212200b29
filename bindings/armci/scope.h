#ifndef ARMCI_SCOPE_H
#define ARMCI_SCOPE_H

#include "bindings/armci/base.h"

/* Whether `scope` reaches past the caller, which is a domain by itself. */
static inline bool scope_is_wide(const char *call, int scope)
{
    if (scope != SCOPE_ALL && scope != SCOPE_NODE && scope != SCOPE_MASTERS)
        fail(call, "%d is not a scope. Give SCOPE_ALL, SCOPE_NODE or SCOPE_MASTERS.", scope);
    return scope != SCOPE_NODE;
}

#endif
