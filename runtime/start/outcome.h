/* A step of start-up that all ranks pass or fail together. Each shows a value, or its error; a
 * judge reads them all, and each rank gets the verdict, or the first error. */
#ifndef RUNTIME_OUTCOME_H
#define RUNTIME_OUTCOME_H

#include "runtime/base/error.h"

/* The first 16 bytes of every value and verdict, in every version. */
typedef struct {
    uint8_t wire_version[4]; /* least significant first */
    uint32_t byte_order;     /* 0x01020304, as the rank stores it */
    uint8_t type_sizes[8];
} format_t;

extern const format_t outcome_format;

typedef struct {
    const char *key;
    size_t value_bytes, verdict_bytes;
    /* Gets the values by rank, and zeros to fill in. NULL if the verdict is empty. */
    void (*judge)(const void *values, void *verdict);
} step_t;

/* Collective. A rank takes part even if `status` is an error, and then gets that back. */
yd_status_t outcome_share(const step_t *step, yd_status_t status, const void *value, void *verdict);

/* What `rank` showed in a step that has passed. */
yd_status_t outcome_look_up(const step_t *step, int rank, void *value);

#endif
