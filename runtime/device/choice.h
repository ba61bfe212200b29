/* Which of a machine's devices a rank gets. These keep no state, and the topology may be NULL. */
#ifndef RUNTIME_CHOICE_H
#define RUNTIME_CHOICE_H

#include "runtime/topology/topology.h"

#include <yonder/space.h>

/* A set of devices is a bit for each. */
enum { MAX_DEVICES = 64 };

typedef struct {
    hwloc_topology_t topology;
    const yd_device_t *devices;
    int count;
    topology_cpus_t cpus; /* on which this rank runs */
    unsigned turn;        /* among the ranks near the same devices */
} choice_t;

/* Sets a device's NUMA node, and writes its PCI address as Linux does. */
void choice_locate(hwloc_topology_t topology, yd_device_t *device);

/* Whether a name, as yd_device_select takes it, fits a device whose kind is called `kind`. */
bool choice_matches(const char *name, const char *kind, const yd_device_t *device);

/* The position of one of the `allowed` devices, of which there is at least one. */
int choice_share_out(const choice_t *choice, uint64_t allowed);

#endif
