/* Transfers at their origin: directly on memory within reach, and otherwise by message. */
#ifndef RUNTIME_TRANSFER_H
#define RUNTIME_TRANSFER_H

#include "runtime/apply/apply.h"
#include "runtime/stream/errand.h"

enum { SOURCE_ON_DEVICE = 1, RESULT_ON_DEVICE = 2, REMOTE_ON_DEVICE = 4 };

/* A transfer whose arguments have been checked, apart from the global pointer. A NULL layout is
 * contiguous. For a method, `rank` and `method` stand in for `remote`. */
typedef struct {
    const char *call;
    yd_xfer_kind_t kind;
    uint32_t flags;
    uint64_t tag;
    size_t total;
    yd_ptr_t remote;
    const void *source; /* NULL for a get, and with YD_NO_OP */
    void *result;
    const layout_t *remote_layout, *source_layout, *result_layout;
    const operation_t *operation;
    const void *scale, *expected;
    int rank;
    uint64_t method;
    bool polled;
    bool source_lasts; /* until completion, even though a method starts it */
    uint8_t on_device; /* the sides that the host can't load; found by transfer_start */
    size_t reply_room, *reply_bytes;
} transfer_t;

/* Above 0 inside the calling thread's unordered epoch. */
extern THREAD_LOCAL unsigned transfer_unordered_depth;

/* None of these is called with the engine's lock. */
yd_status_t transfer_start(const transfer_t *transfer, yd_req_t *req);
yd_status_t transfer_start_method(const transfer_t *transfer, yd_req_t *req);
/* Only the notice of a transfer, if it has one: the data has been moved by other means. */
yd_status_t transfer_notify(const transfer_t *transfer, yd_req_t *req);

/* The address of memory within reach, or NULL where a message must be used. */
yd_status_t transfer_route(yd_ptr_t ptr, ptrdiff_t low, ptrdiff_t high, char **address);

#define TRANSFER_NO_OPERATION(name)                                                                \
    "rank %d has no operation \"" name "\" with this element size. Register it there first."

#endif
