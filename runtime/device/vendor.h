/* What Yonder needs of a vendor's driver. Another vendor is one file that fills in this table, and
 * a row in device.c. Any thread may call these. */
#ifndef RUNTIME_VENDOR_H
#define RUNTIME_VENDOR_H

#include <yonder/space.h>

/* Names an allocation to another process of the machine. */
typedef struct {
    char bytes[64];
} device_handle_t;

typedef struct {
    yd_device_kind_t kind;
    const char *name;

    /* Loads the driver, once, and counts its devices. Without any, the error says why. */
    yd_status_t (*load)(int *count);
    /* Fills in all but the NUMA node. */
    yd_status_t (*describe)(int index, yd_device_t *out);
    /* Whether the host may touch managed memory while a kernel runs. */
    bool (*has_managed)(int index);
    /* Whether the atomics of one device on another's memory are atomic with the other's own. */
    bool (*shares_atomics)(int index, int other);
    /* Whether only a device can load an address. It never loads a driver that the program hasn't.
     */
    bool (*owns)(const void *address);

    /* The rest work on the attached device. */
    yd_status_t (*attach)(int index);
    void (*detach)(void);

    /* Aligned to at least DEVICE_ALIGNMENT. */
    yd_status_t (*allocate)(size_t bytes, bool managed, char **out);
    void (*release)(char *address);
    /* Locks host memory, and gives its address on the device. */
    yd_status_t (*pin)(char *address, size_t bytes, char **on_device);
    void (*unpin)(char *address);

    yd_status_t (*share)(char *address, device_handle_t *out);
    yd_status_t (*open_shared)(const device_handle_t *handle, char **out);
    void (*close_shared)(char *address);

    /* These start work in order, beside any running kernel, and `finish` waits for it. Either
     * address of a copy may be the host's. */
    yd_status_t (*copy)(void *to, const void *from, size_t bytes);
    yd_status_t (*zero)(char *address, size_t bytes);
    yd_status_t (*finish)(void);
} vendor_t;

enum { DEVICE_ALIGNMENT = 256 };

extern const vendor_t vendor_cuda;

#endif
