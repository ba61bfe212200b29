#include "bindings/caf/memory/component.h"

#include <stdalign.h>
#include <string.h>

typedef struct {
    alignas(max_align_t) yd_ptr_t self; /* null once freed */
    uintptr_t data;
    size_t bytes;
} header_t;

_Static_assert(sizeof(void *) == sizeof(yd_ptr_t), "a token holds a global pointer");

bool caf_component_allocate(void **token, void **data, size_t bytes, const caf_report_t *report)
{
    size_t total = bytes > SIZE_MAX - sizeof(header_t) ? SIZE_MAX : bytes + sizeof(header_t);
    yd_ptr_t ptr;

    yd_errors_return_begin();
    yd_status_t status = yd_alloc_local(total, NULL, &ptr);
    yd_errors_return_end();
    if (status != YD_OK)
        return caf_fail_status(report, status, YD_NO_RANK);
    header_t *header = yd_ptr_local(ptr);
    *data = header + 1;
    *header = (header_t){ptr, (uintptr_t)*data, bytes};
    memcpy(token, &ptr, sizeof ptr);
    return true;
}

static header_t *header_of(const void *token, int rank)
{
    yd_ptr_t ptr = {(uintptr_t)token};

    if (ptr.bits % alignof(header_t) != 0 || yd_ptr_rank(ptr) != rank)
        return NULL;
    header_t *header = yd_ptr_local(ptr);
    return header && header->self.bits == ptr.bits ? header : NULL;
}

bool caf_component_free(void **token)
{
    header_t *header = header_of(*token, yd_rank());

    if (!header)
        return false;
    yd_ptr_t ptr = header->self;
    header->self = (yd_ptr_t){0};
    *token = NULL;
    yd_free_local(ptr);
    return true;
}

bool caf_component_find(caf_component_t *component, const void *token, int rank)
{
    header_t *header = header_of(token, rank);

    if (header)
        *component = (caf_component_t){yd_ptr_add(header->self, sizeof *header),
                                       (char *)(header + 1), header->data, header->bytes};
    return header != NULL;
}
