/* The two sources of a job: a PMIx launcher, and a host runtime's allgather. */
#ifndef RUNTIME_BOOT_SOURCE_H
#define RUNTIME_BOOT_SOURCE_H

#include "runtime/boot/boot.h"

/* Each function is as in boot.h. */
typedef struct {
    yd_status_t (*exchange)(const char *key, const void *data, size_t bytes);
    yd_status_t (*lookup)(const char *key, int rank, void **data, size_t *bytes);
    void (*abort)(int status);
    void (*stop)(void);
} boot_source_t;

/* A length between ranks. It is big-endian, because they have not yet compared byte orders. */
typedef struct {
    unsigned char digits[8];
} boot_length_t;

static inline boot_length_t boot_length_encode(size_t length)
{
    boot_length_t out;

    for (size_t i = sizeof out.digits; i-- > 0; length >>= 8)
        out.digits[i] = (unsigned char)length;
    return out;
}

static inline size_t boot_length_decode(const boot_length_t *in)
{
    size_t length = 0;

    for (size_t i = 0; i < sizeof in->digits; i++)
        length = length << 8 | in->digits[i];
    return length;
}

extern const boot_source_t boot_host_source;
void boot_host_start(const yd_host_t *runtime);

extern const boot_source_t boot_pmix_source;
yd_status_t boot_pmix_start(void (*on_death)(int rank), int *rank, int *size);

#endif
