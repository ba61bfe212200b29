#include "runtime/device/choice.h"

#include "runtime/base/base.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PCI_FIELDS = 4 };

/* Takes [DOMAIN:]BUS:DEVICE.FUNCTION, with any number of leading zeros. */
static bool parse_pci(const char *text, unsigned fields[PCI_FIELDS])
{
    static const char after[PCI_FIELDS] = {':', ':', '.', '\0'};
    char *end;

    fields[0] = 0;
    for (int i = strchr(text, ':') == strrchr(text, ':'); i < PCI_FIELDS; i++, text = end + 1) {
        fields[i] = (unsigned)strtoul(text, &end, 16);
        if (!isxdigit((unsigned char)*text) || *end != after[i])
            return false;
    }
    return true;
}

/* The smallest part of the machine that has both the device and processors, or NULL. */
static hwloc_obj_t home_of(hwloc_topology_t topology, const yd_device_t *device)
{
    unsigned at[PCI_FIELDS];
    hwloc_obj_t card = topology && parse_pci(device->pci, at)
                           ? hwloc_get_pcidev_by_busid(topology, at[0], at[1], at[2], at[3])
                           : NULL;

    return card ? hwloc_get_non_io_ancestor_obj(topology, card) : NULL;
}

void choice_locate(hwloc_topology_t topology, yd_device_t *device)
{
    hwloc_obj_t home = home_of(topology, device);
    unsigned at[PCI_FIELDS];

    if (parse_pci(device->pci, at))
        snprintf(device->pci, sizeof device->pci, "%04x:%02x:%02x.%x", at[0], at[1], at[2], at[3]);
    if (!home && topology && hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) == 1)
        home = hwloc_get_root_obj(topology);
    device->numa_node = home ? hwloc_bitmap_first(home->nodeset) : -1;
}

static bool is_number(const char *text, int number)
{
    char *end;
    return isdigit((unsigned char)*text) && strtol(text, &end, 10) == number && !*end;
}

/* Whether `text` is "LABEL:NUMBER". */
static bool is_labelled(const char *text, const char *label, int number)
{
    size_t length = strlen(label);
    return strncasecmp(text, label, length) == 0 && text[length] == ':' &&
           is_number(text + length + 1, number);
}

bool choice_matches(const char *name, const char *kind, const yd_device_t *device)
{
    unsigned wanted[PCI_FIELDS], actual[PCI_FIELDS];

    if (strcasecmp(name, "auto") == 0 || strcasecmp(name, kind) == 0 ||
        is_number(name, device->index) || is_labelled(name, kind, device->index) ||
        is_labelled(name, "numa", device->numa_node))
        return true;
    if (parse_pci(name, wanted) && parse_pci(device->pci, actual))
        return memcmp(wanted, actual, sizeof actual) == 0;
    return strlen(name) > strlen("GPU-") && strncasecmp(name, device->uuid, strlen(name)) == 0;
}

static bool shares_cpu(hwloc_const_cpuset_t set, const topology_cpus_t *cpus)
{
    for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu))
        if (cpus->words[(size_t)cpu / 64 % COUNT_OF(cpus->words)] >> cpu % 64 & 1)
            return true;
    return false;
}

/* 0 beside the processors, and otherwise the size of the least part that holds both. */
static int distance(const choice_t *choice, int position, const topology_cpus_t *cpus)
{
    hwloc_obj_t home = home_of(choice->topology, &choice->devices[position]);

    for (hwloc_obj_t part = home; part; part = part->parent)
        if (shares_cpu(part->cpuset, cpus))
            return part == home ? 0 : hwloc_bitmap_weight(part->cpuset);
    return INT_MAX;
}

int choice_share_out(const choice_t *choice, uint64_t allowed)
{
    uint64_t nearest = 0;
    int least = INT_MAX;

    for (int i = 0; i < choice->count; i++) {
        if (!(allowed >> i & 1))
            continue;
        int own = distance(choice, i, &choice->cpus);
        if (own < least) {
            least = own;
            nearest = 0;
        }
        nearest |= (uint64_t)(own == least) << i;
    }
    for (unsigned skip = choice->turn % (unsigned)__builtin_popcountll(nearest); skip > 0; skip--)
        nearest &= nearest - 1;
    return __builtin_ctzll(nearest);
}
