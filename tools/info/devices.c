#include "alloc/space.h"
#include "runtime/device/device.h"
#include "tools/info/sections.h"

#include <stdio.h>

yd_status_t info_spaces(void)
{
    static const char *const labels[SPACE_COUNT] = {
        "default",    "NUMA node", "interleaved", "highest bandwidth",
        "huge pages", "pinned",    "device",      "managed"};

    for (int space = 0; space < SPACE_COUNT; space++) {
        text_t text = {0};
        bool present = space_describe((yd_space_t)space, ANY_NUMA_NODE, &text);

        info_row(labels[space], "%-5s%s", present ? "yes" : "no", text.chars);
    }
    return YD_OK;
}

yd_status_t info_devices(void)
{
    int count;
    const yd_device_t *devices = device_list(&count);
    yd_device_t chosen;

    for (int i = 0; i < count; i++) {
        const yd_device_t *device = &devices[i];
        char label[32], near[32] = "unknown";

        snprintf(label, sizeof label, "%s:%d", device_kind_name(device->kind), device->index);
        if (device->numa_node >= 0)
            snprintf(near, sizeof near, "%d", device->numa_node);
        info_row(label, "%s, %.1f GiB, %s, PCI %s, NUMA node %s", device->name,
                 (double)device->memory_bytes / GIB, device->uuid, device->pci, near);
    }
    yd_status_t status = device_chosen(&chosen);

    if (status == YD_OK && chosen.kind == YD_DEVICE_NONE)
        info_row("a lone rank uses", "none: %s", device_absence());
    else if (status == YD_OK)
        info_row("a lone rank uses", "%s:%d", device_kind_name(chosen.kind), chosen.index);
    return status;
}
