/* One run of an accessor, on a coarray that is within reach. */
#ifndef CAF_ACCESS_H
#define CAF_ACCESS_H

#include "bindings/caf/base/descriptor.h"
#include "bindings/caf/base/entries.h"
#include "bindings/caf/base/report.h"

#include <string.h>

typedef enum { CAF_GET, CAF_SET, CAF_TEST } caf_action_t;

typedef struct {
    caf_action_t action;
    int index, hash; /* of the accessor */
    caf_function_t *function;
    yd_ptr_t coarray; /* the copy on the image in question */
    char *address;    /* of that copy, or NULL if it is out of reach */
    int type;         /* of the coarray */
    int image;        /* as the program named it */
    int caller;       /* what THIS_IMAGE() is in a subscript */
    size_t length;    /* of the coarray's strings */
    /* If not NULL, the accessor takes the coarray as a descriptor like this one. */
    const caf_descriptor_t *shape;
    void *subscripts;
    size_t subscript_bytes;
} caf_access_t;

/* What is read or assigned. That of CAF_TEST is an int32_t. */
typedef struct {
    void *data;              /* of a scalar */
    size_t bytes;            /* of a scalar, or of one character of a string */
    bool is_string;          /* a scalar one */
    size_t length;           /* of its strings */
    bool owned;              /* the data came from malloc, and its holder must free it */
    caf_descriptor_t *array; /* of contiguous elements; NULL for a scalar */
} caf_value_t;

static inline void *caf_value_data(const caf_value_t *value)
{
    return value->array ? value->array->data : value->data;
}

size_t caf_value_bytes(const caf_value_t *value);
void caf_value_release(caf_value_t *value);

/* Whether this process can run it. A derived type may hold addresses of its own image. */
static inline bool caf_access_is_near(const caf_access_t *access)
{
    return access->address &&
           (caf_type_is_intrinsic(access->type) || yd_ptr_rank(access->coarray) == yd_rank());
}

/* What an accessor takes for the coarray at `address`: with a `shape`, a copy of that in `room`. */
static inline void *caf_accessor_argument(caf_descriptor_t *room, const caf_descriptor_t *shape,
                                          char *address)
{
    if (!shape)
        return address;
    memcpy(room, shape, caf_descriptor_bytes(shape));
    room->data = address;
    return room;
}

/* CAF_GET points a scalar `value` at its data, and allocates an array. */
bool caf_access_run(const caf_access_t *access, caf_value_t *value, const caf_report_t *report);

#endif
