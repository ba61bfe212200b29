#include "alloc/space.h"

#include "runtime/base/error.h"
#include "runtime/device/device.h"
#include "runtime/segment/huge.h"
#include "runtime/segment/numa.h"

const char *space_name(yd_space_t space)
{
    static const char *const names[SPACE_COUNT] = {
        "YD_SPACE_DEFAULT",    "YD_SPACE_NUMA",   "YD_SPACE_INTERLEAVED", "YD_SPACE_HIGH_BANDWIDTH",
        "YD_SPACE_HUGE_PAGES", "YD_SPACE_PINNED", "YD_SPACE_DEVICE",      "YD_SPACE_MANAGED"};

    return names[space];
}

static bool describe_huge_pages(text_t *text)
{
    static const char *const sources[] = {
        [HUGE_NONE] = "vm.nr_hugepages is 0, and the kernel makes no huge pages on request",
        [HUGE_POOL] = "2 MiB each, from the pool of vm.nr_hugepages",
        [HUGE_COLLAPSE] = "2 MiB each, which the kernel makes on request"};

    text_add(text, "%s", sources[huge_source()]);
    return huge_source() != HUGE_NONE;
}

static bool describe_with_device(yd_space_t space, text_t *text)
{
    yd_device_t device;

    if (device_chosen(&device) != YD_OK) {
        text_add(text, "%s", error_detail());
        return false;
    }
    if (device.kind == YD_DEVICE_NONE && space == YD_SPACE_PINNED) {
        text_add(text, "locked in memory, up to `ulimit -l`");
        return true;
    }
    if (device.kind == YD_DEVICE_NONE) {
        text_add(text, "%s", device_absence());
        return false;
    }
    bool present = space != YD_SPACE_MANAGED || device_has_managed();

    text_add(text, "%s%s:%d%s", space == YD_SPACE_PINNED ? "mapped on " : "",
             device_kind_name(device.kind), device.index,
             present ? "" : " can't share it with the host while a kernel runs");
    return present;
}

bool space_describe(yd_space_t space, int numa_node, text_t *text)
{
    switch (space) {
    case YD_SPACE_DEFAULT:
        text_add(text, "the host's, from the rank's own NUMA node first");
        return true;
    case YD_SPACE_NUMA:
        return numa_describe(numa_node == ANY_NUMA_NODE ? YD_SPACE_INTERLEAVED : space, numa_node,
                             text);
    case YD_SPACE_INTERLEAVED:
    case YD_SPACE_HIGH_BANDWIDTH:
        return numa_describe(space, 0, text);
    case YD_SPACE_HUGE_PAGES:
        return describe_huge_pages(text);
    default:
        return describe_with_device(space, text);
    }
}

yd_status_t space_require(yd_space_t space, int numa_node)
{
    text_t reason = {0}, present = {0};

    if (space_describe(space, numa_node, &reason))
        return YD_OK;
    for (yd_space_t other = YD_SPACE_DEFAULT; (int)other < SPACE_COUNT; other++)
        if (space_describe(other, ANY_NUMA_NODE, &(text_t){0}))
            text_add(&present, "%s, ", space_name(other));
    return ERROR(YD_ERR_UNSUPPORTED,
                 "%s isn't available (%s). Use one of %sor allow YD_MEM_FALLBACK.",
                 space_name(space), reason.chars, present.chars);
}
