#include "bindings/armci/transfer.h"

#include "bindings/armci/pending.h"

static const struct {
    yd_type_t type;
    size_t bytes;
} elements[] = {
    [ARMCI_ACC_INT] = {YD_INT32, sizeof(int)},
    [ARMCI_ACC_LNG] = {YD_INT64, sizeof(long)},
    [ARMCI_ACC_FLT] = {YD_FLOAT, sizeof(float)},
    [ARMCI_ACC_DBL] = {YD_DOUBLE, sizeof(double)},
    [ARMCI_ACC_CPL] = {YD_COMPLEX_FLOAT, 2 * sizeof(float)},
    [ARMCI_ACC_DCP] = {YD_COMPLEX_DOUBLE, 2 * sizeof(double)},
};

_Static_assert(sizeof(int) == 4 && sizeof(long) == 8, "the binding needs an LP64 machine");

size_t transfer_check(const transfer_t *transfer, int block_bytes)
{
    const char *call = transfer->call;
    size_t bytes = require_size(call, "the number of bytes", block_bytes);

    require_rank(call, transfer->proc);
    if (transfer->kind != YD_XFER_ACC)
        return bytes;
    if (transfer->type < 0 || transfer->type > ARMCI_ACC_DCP)
        fail(call,
             "%d is not a type. Give ARMCI_ACC_INT, _LNG, _FLT, _DBL, _CPL or _DCP, and compile "
             "with Yonder's or ARMCI-MPI's armci.h.",
             transfer->type);
    require_pointer(call, "the scale", transfer->scale);
    size_t element = elements[transfer->type].bytes;
    if (bytes & (element - 1))
        fail(call, "%zu bytes are not whole elements of %zu bytes. Give the size in bytes.", bytes,
             element);
    return bytes;
}

/* A scale of 1 is the usual case, and needs no multiplication. */
static bool is_one(const void *scale, int type)
{
    const float *single = scale;
    const double *twice = scale;

    switch (type) {
    case ARMCI_ACC_INT:
        return *(const int *)scale == 1;
    case ARMCI_ACC_LNG:
        return *(const long *)scale == 1;
    case ARMCI_ACC_FLT:
    case ARMCI_ACC_CPL:
        return single[0] == 1 && (type == ARMCI_ACC_FLT || single[1] == 0);
    default:
        return twice[0] == 1 && (type == ARMCI_ACC_DBL || twice[1] == 0);
    }
}

void transfer_start(const transfer_t *transfer, place_t remote, const yd_layout_t *remote_layout,
                    void *local, const yd_layout_t *local_layout, size_t bytes)
{
    static const yd_xfer_t defaults = {.attr.flags = YD_RETURN_ERRORS};
    yd_xfer_t xfer = defaults;
    yd_req_t req = NULL;

    require_pointer(transfer->call, "the local address", local);
    xfer.kind = transfer->kind;
    xfer.bytes = bytes;
    xfer.remote = remote.ptr;
    xfer.remote_layout = remote_layout;
    if (xfer.kind == YD_XFER_GET) {
        xfer.result = local;
        xfer.result_layout = local_layout;
    } else {
        xfer.source = local;
        xfer.source_layout = local_layout;
    }
    if (xfer.kind == YD_XFER_ACC) {
        xfer.type = elements[transfer->type].type;
        xfer.op = YD_SUM;
        xfer.scale = is_one(transfer->scale, transfer->type) ? NULL : transfer->scale;
    }
    pending_unfenced |= !remote.near;
    if (transfer->blocks) {
        transfer_order(transfer->call, transfer->proc, remote);
    } else if (!transfer->handle && !remote.near) {
        xfer.attr.flags |= YD_DEFER;
        pending_note_deferred();
    }
    require_ok(transfer->call, yd_xfer(&xfer, transfer->handle ? &req : NULL));
    if (req)
        pending_add(transfer->call, transfer->handle, transfer->proc, req);
}

int transfer_contiguous(const transfer_t *transfer, void *src, void *dst, int bytes)
{
    bool gets = transfer->kind == YD_XFER_GET;
    size_t size = transfer_check(transfer, bytes);

    if (size > 0)
        transfer_start(transfer,
                       region_place(transfer->call, transfer->proc, gets ? src : dst, size), NULL,
                       gets ? dst : src, NULL, size);
    return 0;
}
