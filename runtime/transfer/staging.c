#include "runtime/transfer/staging.h"

#include "runtime/device/copy.h"
#include "runtime/device/device.h"
#include "runtime/device/reach.h"
#include "runtime/layout/walker.h"

#include <stdlib.h>

/* Large enough to hide the driver's cost, and small enough to stay in the cache. */
#define STAGE_BYTES (256 * KIB)

static ptrdiff_t low_of(const layout_t *layout) { return layout ? layout->low : 0; }

static ptrdiff_t high_of(const layout_t *layout, size_t bytes)
{
    return layout ? layout->high : (ptrdiff_t)bytes;
}

static bool is_atomic(const transfer_t *transfer)
{
    return transfer->kind == YD_XFER_ATOMIC || transfer->kind == YD_XFER_CAS;
}

static yd_status_t find_buffer(transfer_t *transfer, unsigned side, const char *base,
                               const layout_t *layout, size_t bytes)
{
    const char *name = side == SOURCE_ON_DEVICE ? "source" : "result";
    const vendor_t *vendor;

    if (!base || !bytes || !device_owns(base + low_of(layout)))
        return YD_OK;
    if (!(transfer->flags & YD_DEVICE_BUFFER))
        return ERROR(YD_ERR_ARG,
                     "the %s buffer at %p is in a device's memory. Add the flag YD_DEVICE_BUFFER.",
                     name, (const void *)base);
    if (!device_owns(base + high_of(layout, bytes) - 1))
        return ERROR(
            YD_ERR_BOUNDS,
            "the %s buffer at %p starts in a device's memory, and its %zu bytes end outside. "
            "Check the size.",
            name, (const void *)base, bytes);
    transfer->on_device |= side;
    return device_require(&vendor);
}

yd_status_t staging_find_buffers(transfer_t *transfer, char operand[ELEMENT_MAX_BYTES])
{
    yd_status_t status = find_buffer(transfer, SOURCE_ON_DEVICE, transfer->source,
                                     transfer->source_layout, transfer->total);

    if (status == YD_OK)
        status = find_buffer(transfer, RESULT_ON_DEVICE, transfer->result, transfer->result_layout,
                             transfer->method ? transfer->reply_room : transfer->total);
    if (status != YD_OK || !is_atomic(transfer) || !(transfer->on_device & SOURCE_ON_DEVICE))
        return status;
    status = device_copy(operand, transfer->source, transfer->total);
    transfer->source = operand;
    transfer->on_device &= ~SOURCE_ON_DEVICE;
    return status;
}

static bool nothing_is_under_way(int rank)
{
    engine_lock();
    bool idle = !peers.by_rank[rank] || peer_is_idle(peers.by_rank[rank]);
    engine_unlock();
    return idle;
}

/* Only the owner updates device memory in place, and a copy mustn't overtake such a message. A copy
 * within a device may need its processors, which a kernel that waits for a method or a post holds.
 */
char *staging_reach(transfer_t *transfer)
{
    ptrdiff_t low = low_of(transfer->remote_layout),
              high = high_of(transfer->remote_layout, transfer->total);
    yd_kernel_place_t place;

    if (transfer->operation || engine_in_method ||
        !reach_find((yd_ptr_t){transfer->remote.bits + (uint64_t)low}, (size_t)(high - low),
                    &place) ||
        !nothing_is_under_way(ptr_rank(transfer->remote)))
        return NULL;
    transfer->on_device |= REMOTE_ON_DEVICE;
    return place.address - low;
}

/* The driver's copy is undefined where the sides overlap, so such a one goes through the host. */
static yd_status_t copy_overlapping(char *to, const char *from, size_t bytes)
{
    char *stage = must_alloc(STAGE_BYTES);
    yd_status_t status = YD_OK;

    for (size_t done = 0, step; done < bytes && status == YD_OK; done += step) {
        step = min_size(bytes - done, STAGE_BYTES);
        size_t at = to < from ? done : bytes - done - step;

        status = device_copy(stage, from + at, step);
        if (status == YD_OK)
            status = device_copy(to + at, stage, step);
    }
    free(stage);
    return status;
}

static yd_status_t copy(char *to, const layout_t *to_layout, const char *from,
                        const layout_t *from_layout, size_t total)
{
    uintptr_t apart = (uintptr_t)to - (uintptr_t)from;
    walker_t a, b;

    if (!to_layout && !from_layout && (apart < total || -apart < total))
        return copy_overlapping(to, from, total);
    return device_copy_stream(walk(&a, to_layout, to, total), walk(&b, from_layout, from, total),
                              total);
}

static yd_status_t accumulate(const transfer_t *transfer, apply_target_t target, char *address)
{
    const accumulate_t how = {target, transfer->operation, transfer->scale,
                              transfer->flags & YD_AS_ATOMICS};
    size_t total = transfer->total,
           most = min_size(total, STAGE_BYTES - STAGE_BYTES % how.operation->element);
    char *in = transfer->source ? must_alloc(most) : NULL,
         *out = transfer->result ? must_alloc(most) : NULL;
    walker_t remote, source, result, staged_in, staged_out;
    yd_status_t status = YD_OK;

    walk(&remote, transfer->remote_layout, address, total);
    walk(&source, transfer->source_layout, transfer->source, total);
    walk(&result, transfer->result_layout, transfer->result, total);
    for (size_t done = 0, step; done < total && status == YD_OK; done += step) {
        step = min_size(total - done, most);
        if (in && (status = device_pack(in, &source.cursor, step)) != YD_OK)
            break;
        apply_accumulate(&how, &remote.cursor, walk(&staged_in, NULL, in, step),
                         walk(&staged_out, NULL, out, step), step);
        if (out)
            status = device_unpack(&result.cursor, out, step);
    }
    free(in);
    free(out);
    return status;
}

yd_status_t staging_move(const transfer_t *transfer, apply_target_t target, char *address)
{
    const operation_t *operation = transfer->operation;
    char old[ELEMENT_MAX_BYTES];

    if (!operation && transfer->kind == YD_XFER_PUT)
        return copy(address, transfer->remote_layout, transfer->source, transfer->source_layout,
                    transfer->total);
    if (!operation)
        return copy(transfer->result, transfer->result_layout, address, transfer->remote_layout,
                    transfer->total);
    if (!is_atomic(transfer))
        return accumulate(transfer, target, address);
    if (transfer->kind == YD_XFER_CAS)
        apply_cas(target, address, transfer->expected, transfer->source, old, operation->type);
    else
        apply_atomic(target, address, transfer->source, old, operation->type, operation->op);
    return device_copy(transfer->result, old, transfer->total);
}
