/* This rank's methods. With the engine's lock. */
#ifndef RMI_REGISTRY_H
#define RMI_REGISTRY_H

#include "runtime/base/handle.h"

#include <yonder/method.h>

typedef struct {
    uint64_t identity; /* its name's hash, which is never 0 */
    uint64_t handle;
    yd_method_fn *fn;
    void *user;
    bool polled;
} method_t;

extern handles_t method_handles;

/* Checks a name, and gives the identity by which other ranks know it. */
yd_status_t registry_identify(const char *name, uint64_t seed, uint64_t *identity);

yd_status_t registry_add(const char *name, yd_method_fn *fn, void *user, bool polled,
                         const method_t **out);
const method_t *registry_find(uint64_t identity);
void registry_stop(void);

#endif
