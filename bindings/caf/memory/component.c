#include "bindings/caf/memory/component.h"

#include "bindings/caf/base/entries.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    alignas(max_align_t) yd_ptr_t self; /* null once freed */
    uintptr_t data;
    size_t bytes;
    /* MOVE_ALLOC leaves a token behind, so these tell whether one still stands for this memory: an
     * array's descriptor lies at a fixed distance before its token, and a scalar's token stays. */
    size_t token_offset;
    void **token;
} header_t;

_Static_assert(sizeof(void *) == sizeof(yd_ptr_t), "a token holds a global pointer");

/* Spares a program without components any cost in free. Whoever hands a thread a component has
 * ordered this store before that thread's load. */
static atomic_bool any_allocated;

bool caf_component_allocate(void **token, caf_descriptor_t *descriptor, size_t bytes,
                            const caf_report_t *report)
{
    size_t total = bytes > SIZE_MAX - sizeof(header_t) ? SIZE_MAX : bytes + sizeof(header_t);
    size_t distance = (uintptr_t)token - (uintptr_t)descriptor;
    yd_ptr_t ptr;

    yd_errors_return_begin();
    yd_status_t status = yd_alloc_local(total, NULL, &ptr);
    yd_errors_return_end();
    if (status != YD_OK)
        return caf_fail_status(report, status, YD_NO_RANK);
    atomic_store_explicit(&any_allocated, true, memory_order_relaxed);
    header_t *header = yd_ptr_local(ptr);
    descriptor->data = header + 1;
    *header =
        (header_t){ptr, (uintptr_t)descriptor->data, bytes,
                   distance <= sizeof *descriptor + sizeof *descriptor->dim ? distance : 0, token};
    memcpy(token, &ptr, sizeof ptr);
    return true;
}

static header_t *header_at(yd_ptr_t ptr, int rank)
{
    if (ptr.bits % alignof(header_t) != 0 || yd_ptr_rank(ptr) != rank ||
        !yd_ptr_local(yd_ptr_add(ptr, sizeof(header_t) - 1)))
        return NULL;
    header_t *header = yd_ptr_local(ptr);
    return header && header->self.bits == ptr.bits ? header : NULL;
}

static header_t *header_of(const void *token, int rank)
{
    return header_at((yd_ptr_t){(uintptr_t)token}, rank);
}

static void release(header_t *header)
{
    yd_ptr_t ptr = header->self;

    header->self = (yd_ptr_t){0};
    yd_free_local(ptr);
}

bool caf_component_free(void **token)
{
    header_t *header = header_of(*token, yd_rank());

    if (!header)
        return false;
    if (header->token_offset > 0 ? *(void **)((char *)token - header->token_offset) == header + 1
                                 : header->token == token)
        release(header);
    *token = NULL;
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

/* NULL for memory from malloc. */
static header_t *header_before(void *data)
{
    if (!data || !atomic_load_explicit(&any_allocated, memory_order_relaxed))
        return NULL;
    yd_ptr_t ptr = yd_ptr_global((char *)data - sizeof(header_t));
    return ptr.bits ? header_at(ptr, yd_rank()) : NULL;
}

void __wrap_free(void *data)
{
    header_t *header = header_before(data);

    if (header)
        release(header);
    else
        free(data);
}

void *__wrap_realloc(void *data, size_t bytes)
{
    header_t *header = header_before(data);

    if (!header)
        return realloc(data, bytes);
    void *moved = malloc(bytes > 0 ? bytes : 1);
    if (moved) {
        memcpy(moved, data, bytes < header->bytes ? bytes : header->bytes);
        release(header);
    }
    return moved;
}
