/* Short cuts for the commonest small transfers that send a message. Each does nothing, and says
 * false, if the transfer needs the general path, which also reports bad arguments. */
#ifndef API_FAR_H
#define API_FAR_H

#include "api/describe.h"

static inline bool far_put(yd_ptr_t dst, const void *src, size_t bytes, const yd_attr_t *attr)
{
    uint32_t flags = flags_of(attr);

    if (!bytes || !describe_is_plain(src, bytes, flags & ~(uint32_t)YD_NOTIFY))
        return false;
    engine_lock();
    bool taken = flags & YD_NOTIFY
                     ? attr->tag != YD_ANY_TAG && express_put_notify(dst, src, bytes, attr->tag)
                     : express_put(dst, src, bytes);

    engine_unlock();
    return taken;
}

static inline bool far_get(void *dst, yd_ptr_t src, size_t bytes, const yd_attr_t *attr,
                           const yd_req_t *req, yd_status_t *status)
{
    if (!bytes || req || flags_of(attr) & YD_DEFER ||
        !describe_is_plain(dst, bytes, flags_of(attr)))
        return false;
    engine_lock();
    bool taken = express_get(dst, src, bytes, status);
    engine_unlock();
    return taken;
}

static inline bool far_atomic(yd_ptr_t dst, const void *operand, void *old, yd_type_t type,
                              yd_op_t op, const yd_attr_t *attr, const yd_req_t *req,
                              yd_status_t *status)
{
    operation_t operation;

    if (req || (old && flags_of(attr) & YD_DEFER) || op == YD_NO_OP ||
        !describe_is_plain(operand, 1, flags_of(attr)) ||
        operation_builtin(&operation, type, op) != YD_OK || dst.bits & (operation.element - 1))
        return false;
    engine_lock();
    bool taken = express_atomic(dst, &operation, operand, old, status);
    engine_unlock();
    return taken;
}

#endif
