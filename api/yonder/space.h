/* Where memory lives, and which device a rank uses. Include <yonder.h>.
 *
 * The library loads a vendor's driver when a call first needs a device, so one binary runs with or
 * without one. For communication from inside a kernel, see <yonder/device.h>.
 */
#ifndef YONDER_SPACE_H
#define YONDER_SPACE_H

#include <yonder/types.h>

YD_BEGIN_DECLS

/** Transfers, notices and ordering mean the same in every space. */
typedef enum {
    YD_SPACE_DEFAULT,        /**< host memory, from the rank's own NUMA node while that lasts */
    YD_SPACE_NUMA,           /**< the NUMA node that the attributes name */
    YD_SPACE_INTERLEAVED,    /**< page by page over all NUMA nodes */
    YD_SPACE_HIGH_BANDWIDTH, /**< the NUMA node with the highest bandwidth to this rank */
    YD_SPACE_HUGE_PAGES,     /**< pages of 2 MiB */
    YD_SPACE_PINNED,         /**< never paged out, and mapped on the rank's device if it has one */
    YD_SPACE_DEVICE,         /**< on the rank's device; the host can't load it */
    YD_SPACE_MANAGED         /**< moves between the host and the device; no other rank loads it */
} yd_space_t;

/** Whether this rank can allocate in `space`. */
bool yd_space_available(yd_space_t space);

/**
 * The space that `ptr` points into, which after YD_MEM_FALLBACK may not be the one asked for.
 * Exposed memory is YD_SPACE_DEFAULT. For another rank's memory this waits for its answer: not
 * inside a method.
 * @return YD_ERR_BOUNDS if nothing is allocated there.
 */
yd_status_t yd_ptr_space(yd_ptr_t ptr, yd_space_t *out);

/**
 * The address to give a kernel, or a transfer with YD_DEVICE_BUFFER, for this rank's own device,
 * managed or pinned memory. NULL for any other.
 */
void *yd_ptr_device(yd_ptr_t ptr);

typedef enum { YD_DEVICE_NONE, YD_DEVICE_CUDA } yd_device_kind_t;

typedef struct {
    yd_device_kind_t kind;
    int index;     /**< in its rank's process, as for cudaSetDevice; -1 for YD_DEVICE_NONE */
    int numa_node; /**< the nearest, or -1 if that isn't known */
    size_t memory_bytes;
    char name[64];
    char uuid[48]; /**< such as "GPU-0b5e7d3c-1f22-4a9e-8c41-d27a6f09e513" */
    char pci[24];  /**< such as "0000:3b:00.0" */
    uint64_t reserved[4];
} yd_device_t;

/** Lists the first `room` of the devices that this rank sees; `*count` is the number of all. */
yd_status_t yd_device_list(yd_device_t *devices, size_t room, size_t *count);

/**
 * Chooses this rank's device, in place of YONDER_DEVICE. `name` is an index ("1" or "cuda:1"), a
 * UUID or its start, a PCI address, "numa:N", a kind ("cuda"), "auto" or "none", in either case.
 * Where several devices match, the machine's ranks share out those nearest to them.
 * @return YD_ERR_UNSUPPORTED, with the list of devices, if none matches; YD_ERR_STATE if another
 *         device has been used already.
 */
yd_status_t yd_device_select(const char *name);

/**
 * The device that `rank` uses, or would use if it began now. For another rank this waits for its
 * answer: not inside a method.
 */
yd_status_t yd_rank_device(int rank, yd_device_t *out);

YD_END_DECLS

#endif
