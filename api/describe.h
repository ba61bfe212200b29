/* Turning a call's arguments into a transfer_t: the checks that the short forms and yd_xfer share.
 */
#ifndef API_DESCRIBE_H
#define API_DESCRIBE_H

#include "api/entry.h"
#include "runtime/settings/settings.h"
#include "runtime/transfer/express.h"

COLD void describe_bad_attr(const yd_attr_t *attr, yd_xfer_kind_t kind);

static inline bool kind_accumulates(yd_xfer_kind_t kind)
{
    return kind == YD_XFER_ACC || kind == YD_XFER_GET_ACC;
}

static inline uint32_t flags_of(const yd_attr_t *attr) { return attr ? attr->flags : 0; }

static inline uint32_t flags_allowed(yd_xfer_kind_t kind)
{
    return YD_REMOTE | YD_DEFER | YD_UNORDERED | YD_NOTIFY | YD_RETURN_ERRORS | YD_DEVICE_BUFFER |
           (kind_accumulates(kind) ? YD_AS_ATOMICS : 0);
}

/* The first step of every transfer. */
static inline yd_status_t describe_begin(transfer_t *transfer, const char *call,
                                         yd_xfer_kind_t kind, const yd_attr_t *attr, yd_req_t *req)
{
    yd_status_t status = entry_begin(req);

    *transfer = (transfer_t){.call = call, .kind = kind};
    if (status != YD_OK || !attr)
        return status;
    transfer->flags = attr->flags;
    transfer->tag = attr->tag;
    if (UNLIKELY(attr->flags & ~flags_allowed(kind) ||
                 (attr->flags & YD_NOTIFY && attr->tag == YD_ANY_TAG))) {
        describe_bad_attr(attr, kind);
        return YD_ERR_ARG;
    }
    return YD_OK;
}

/* The last step, in place of error_finish. */
static inline yd_status_t describe_finish(const char *call, const yd_attr_t *attr,
                                          yd_status_t status)
{
    if (UNLIKELY(status != YD_OK))
        error_report(call, status, flags_of(attr) & YD_RETURN_ERRORS);
    return status;
}

/* Whether a small transfer that needs no answer may try a short cut. */
static inline bool describe_is_plain(const void *source, size_t bytes, uint32_t flags)
{
    return bytes <= EXPRESS_BYTES && (source || !bytes) && job_is_running() &&
           !(flags & ~(uint32_t)(YD_DEFER | YD_UNORDERED | YD_RETURN_ERRORS)) && !settings.check &&
           !settings.stats;
}

/* The operation of an accumulate. */
yd_status_t describe_operation(operation_t *operation, yd_type_t type, yd_op_t op);

/* Checks `given`, which may be NULL, into `room`. `*layout` is NULL if it is contiguous. */
static inline yd_status_t describe_layout(const layout_t **layout, layout_t *room,
                                          const yd_layout_t *given, size_t element)
{
    yd_status_t status = layout_init(room, given, element);

    *layout = status == YD_OK && room->kind != YD_LAYOUT_CONTIGUOUS ? room : NULL;
    return status;
}

/* Each makes the last checks of its kinds, and starts the transfer. */
yd_status_t describe_run_data(transfer_t *transfer, yd_req_t *req);
yd_status_t describe_run_atomic(transfer_t *transfer, yd_type_t type, yd_op_t op, yd_req_t *req);
yd_status_t describe_run_method(transfer_t *transfer, yd_method_t handle, yd_req_t *req);

#endif
