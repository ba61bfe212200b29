/* What the allocator's tests share, besides the support of the API's tests. */
#ifndef TESTS_ALLOC_SUPPORT_H
#define TESTS_ALLOC_SUPPORT_H

#include "tests/api/support/support.h"

#define ATTR(...) (&(yd_mem_attr_t){__VA_ARGS__})

/* yd_alloc on the world, or yd_alloc_local; and the matching free. Each must succeed. */
yd_ptr_t allocate(bool symmetric, size_t bytes, const yd_mem_attr_t *attr);
void release(bool symmetric, yd_ptr_t ptr);

/* Collective: the pointer that `next` gives. */
yd_ptr_t from_next(yd_ptr_t mine);
/* Collective: each rank fills the memory of `next`, and finds its own filled. */
void check_usable(yd_ptr_t mine, size_t bytes);

/* The memory behind this rank's heaps, as the kernel counts it. */
size_t backed_bytes(void);
/* The number after `label` in a file of /proc, in bytes. */
size_t proc_kib(const char *path, const char *label);

#endif
