#include "api/describe.h"

#include "rmi/registry.h"
#include "rmi/user_op.h"
#include "runtime/base/pointer.h"
#include "runtime/layout/aligned.h"

void describe_bad_attr(const yd_attr_t *attr, yd_xfer_kind_t kind)
{
    uint32_t stray = attr->flags & ~flags_allowed(kind);

    if (stray == YD_AS_ATOMICS)
        error_describe("the flag YD_AS_ATOMICS is for accumulates only. Leave it out.");
    else if (stray)
        error_describe("%#x is not a flag of transfers. Zero the yd_attr_t before filling it in.",
                       stray);
    else
        error_describe("a notice can't have the tag YD_ANY_TAG. Use a smaller one.");
}

yd_status_t describe_operation(operation_t *operation, yd_type_t type, yd_op_t op)
{
    if (LIKELY(!user_op_is_one(op)))
        return operation_builtin(operation, type, op);
    engine_lock();
    yd_status_t status = user_op_get(op, operation);
    engine_unlock();
    if (status == YD_OK && !operation->identity)
        return ERROR(
            YD_ERR_ARG,
            "operation %d has no name, so it serves collectives only. Register it with one.",
            (int)op);
    return status;
}

static yd_status_t check_as_atomics(const transfer_t *transfer)
{
    const operation_t *operation = transfer->operation;

    if (operation->fn)
        return ERROR(YD_ERR_ARG,
                     "the flag YD_AS_ATOMICS needs a built-in operation. Leave it out.");
    if (transfer->total &&
        !layout_is_aligned(transfer->remote_layout, transfer->remote.bits, operation->element))
        return ERROR(YD_ERR_ARG,
                     "with YD_AS_ATOMICS, the elements from offset %#zx are misaligned. Align each "
                     "to %zu bytes.",
                     (size_t)ptr_offset(transfer->remote), operation->element);
    return YD_OK;
}

yd_status_t describe_run_data(transfer_t *transfer, yd_req_t *req)
{
    yd_xfer_kind_t kind = transfer->kind;
    bool reads_only =
        transfer->operation ? transfer->operation->op == YD_NO_OP : kind == YD_XFER_GET;
    yd_status_t status = YD_OK;

    if (reads_only)
        transfer->source = transfer->scale = NULL;
    else
        status = entry_check_buffer(transfer->source, transfer->total, "src");
    if (status == YD_OK && (kind == YD_XFER_GET || kind == YD_XFER_GET_ACC))
        status = entry_check_buffer(transfer->result, transfer->total, "dst");
    if (UNLIKELY(transfer->flags & YD_AS_ATOMICS) && transfer->operation && status == YD_OK)
        status = check_as_atomics(transfer);
    return status == YD_OK ? transfer_start(transfer, req) : status;
}

static yd_status_t check_atomic(const transfer_t *transfer, const operation_t *operation)
{
    yd_status_t status = YD_OK;

    if (transfer->total && transfer->total != operation->element)
        return ERROR(YD_ERR_ARG,
                     "an atomic takes one element, of %zu bytes, and not %zu bytes. For more, use "
                     "an accumulate with YD_AS_ATOMICS.",
                     operation->element, transfer->total);
    if (transfer->kind == YD_XFER_CAS)
        status = entry_check_given(transfer->expected, "expected");
    if (status == YD_OK && operation->op != YD_NO_OP)
        status = entry_check_given(transfer->source,
                                   transfer->kind == YD_XFER_CAS ? "desired" : "operand");
    if (status == YD_OK && transfer->remote.bits & (operation->element - 1))
        return ERROR(YD_ERR_ARG, "the %s at offset %#zx is misaligned. Align it to %zu bytes.",
                     type_name(operation->type), (size_t)ptr_offset(transfer->remote),
                     operation->element);
    return status;
}

yd_status_t describe_run_atomic(transfer_t *transfer, yd_type_t type, yd_op_t op, yd_req_t *req)
{
    operation_t operation;
    yd_status_t status = operation_builtin(&operation, type, op);

    if (status == YD_OK)
        status = check_atomic(transfer, &operation);
    if (status != YD_OK)
        return status;
    if (op == YD_NO_OP)
        transfer->source = NULL;
    transfer->total = operation.element;
    transfer->operation = &operation;
    status = transfer_start(transfer, req);
    transfer->operation = NULL;
    return status;
}

yd_status_t describe_run_method(transfer_t *transfer, yd_method_t handle, yd_req_t *req)
{
    yd_status_t status = job_check_rank(transfer->rank);

    if (status == YD_OK)
        status = entry_check_buffer(transfer->source, transfer->total, "args");
    if (status == YD_OK)
        status = entry_check_buffer(transfer->result, transfer->reply_room, "reply");
    if (status != YD_OK)
        return status;
    engine_lock();
    const method_t *method = handle_find(&method_handles, (uintptr_t)handle);

    if (method) {
        transfer->method = method->identity;
        transfer->polled = method->polled;
    }
    engine_unlock();
    if (!method)
        return ERROR(YD_ERR_ARG, "%p is not a method. Pass one that yd_method_register gave.",
                     (void *)handle);
    return transfer_start_method(transfer, req);
}
