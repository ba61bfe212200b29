#include "runtime/topology/topology.h"
#include "runtime/apply/apply.h"
#include "tools/info/sections.h"

#include <stdio.h>

enum { LIST_BYTES = 256 };

static void print_numa_nodes(hwloc_topology_t machine)
{
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_NUMANODE, node));) {
        char label[32], cpus[LIST_BYTES];
        snprintf(label, sizeof label, "NUMA node %u", node->os_index);
        hwloc_bitmap_list_snprintf(cpus, sizeof cpus, node->cpuset);
        info_row(label, "%.1f GiB, processors %s", (double)node->attr->numanode.local_memory / GIB,
                 cpus);
    }
}

static void print_binding(hwloc_topology_t machine)
{
    hwloc_bitmap_t own = hwloc_bitmap_alloc();
    char cpus[LIST_BYTES];

    if (own && hwloc_get_cpubind(machine, own, HWLOC_CPUBIND_PROCESS) == 0) {
        hwloc_bitmap_list_snprintf(cpus, sizeof cpus, own);
        info_row("this process may use", "processors %s", cpus);
    }
    hwloc_bitmap_free(own);
}

yd_status_t info_topology(void)
{
    hwloc_topology_t machine = topology_hwloc();

    if (!machine)
        return ERROR(YD_ERR_SYSTEM, "hwloc can't read this machine's topology. Check that /sys is "
                                    "mounted, and any HWLOC_* variable.");
    hwloc_obj_t package = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    if (model)
        info_row("model", "%s", model);
    info_row("packages", "%d", hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PACKAGE));
    info_row("cores", "%d", hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE));
    info_row("processors", "%d", hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_PU));
    print_numa_nodes(machine);
    print_binding(machine);
    apply_start();
    info_row("accumulates use", "%s", apply_instructions());
    return YD_OK;
}
