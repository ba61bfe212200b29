#ifndef ARMCI_MEMORY_H
#define ARMCI_MEMORY_H

#include "bindings/armci/base.h"

/* Memory of this rank, which yd_free_local frees. */
yd_ptr_t memory_allocate(const char *call, size_t bytes);

#endif
