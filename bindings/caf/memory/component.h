/* Allocatable and pointer components of coarrays, which each image allocates alone.
 *
 * They live in the local heap, where a neighbour can load and store them. The token that the
 * compiler keeps beside a component is the global pointer of a header that precedes the data. */
#ifndef CAF_COMPONENT_H
#define CAF_COMPONENT_H

#include "bindings/caf/base/report.h"

bool caf_component_allocate(void **token, caf_descriptor_t *descriptor, size_t bytes,
                            const caf_report_t *report);

/* False if `*token` is no component's. */
bool caf_component_free(void **token);

typedef struct {
    yd_ptr_t ptr;
    char *address;      /* in this process */
    uintptr_t at_owner; /* the same in the process that allocated it */
    size_t bytes;
} caf_component_t;

/* Finds the memory that `token`, read from `rank`, stands for. False if it is out of reach, or if
 * the token is none: pointer assignment and MOVE_ALLOC leave any bits there. */
bool caf_component_find(caf_component_t *component, const void *token, int rank);

#endif
