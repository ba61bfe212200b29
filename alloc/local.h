/* Memory that a rank allocates by itself. Any thread may call these, in a method too. */
#ifndef ALLOC_LOCAL_H
#define ALLOC_LOCAL_H

#include <yonder/memory.h>

yd_status_t local_alloc(size_t bytes, const yd_mem_attr_t *attr, yd_ptr_t *out);
yd_status_t local_free(yd_ptr_t ptr);
void local_stop(void);

#endif
