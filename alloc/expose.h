/* Memory that the program already has. Any thread may call these, in a method too. */
#ifndef ALLOC_EXPOSE_H
#define ALLOC_EXPOSE_H

#include <yonder/memory.h>

void expose_start(void);
void expose_stop(void);

yd_status_t expose_add(void *address, size_t bytes, const yd_mem_attr_t *attr, yd_ptr_t *out);
yd_status_t expose_remove(yd_ptr_t ptr);

#endif
