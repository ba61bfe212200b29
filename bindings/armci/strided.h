#ifndef ARMCI_STRIDED_H
#define ARMCI_STRIDED_H

#include "bindings/armci/transfer.h"

/* One side of a transfer. */
typedef struct {
    void *address;
    const int *stride;
} side_t;

/* Checks a transfer and starts it. Returns 0. */
int strided_run(const transfer_t *transfer, side_t src, side_t dst, const int *count, int levels);

/* Copies a checked shape into `packed`, or out of it. Returns the end of what it used there. */
char *strided_copy(side_t side, char *packed, const int *count, int levels, bool packs);

#endif
