/* Remote methods. Include <yonder.h>.
 *
 * A rank runs its methods one at a time, even while its own code computes: on Yonder's progress
 * thread, or on a thread of the program that is inside a call that waits, tests or polls. So never
 * make such a call while holding a lock that a method takes. One thread's methods to one rank run
 * in order, after that thread's earlier transfers to that rank.
 *
 * A method may allocate local memory, and start transfers, calls, takes, locks and collectives that
 * don't block. Up to YD_MAX_QUEUED_BYTES of them wait for a slow target; more are YD_ERR_NOMEM.
 */
#ifndef YONDER_METHOD_H
#define YONDER_METHOD_H

#include <yonder/types.h>

YD_BEGIN_DECLS

#define YD_MAX_NAME_BYTES 255
#define YD_MAX_QUEUED_BYTES ((size_t)1 << 30)

typedef struct yd_call yd_call_t;

/** `args` is aligned to 8 bytes. It and `call` are valid until the method returns. */
typedef void yd_method_fn(yd_call_t *call, const void *args, size_t bytes, void *user);

enum {
    /**
     * The method runs only on the program's own threads, inside yd_poll or a call that waits or
     * tests. For flushes it is complete once queued at its target, and it holds nothing else back;
     * polled methods keep their order among themselves. Give the flag on the calling ranks too, so
     * that they slow down when the target's queue is long, well before YD_MAX_QUEUED_BYTES.
     * Between polled methods a rank pauses for what they have sent, as long as that keeps leaving.
     */
    YD_METHOD_POLLED = 1 << 0
};

typedef struct yd_method_attr {
    uint32_t flags;
    uint64_t reserved[3];
} yd_method_attr_t;

/**
 * Defines a method on this rank, by name, so that ranks may run different programs. It must come
 * before the first call arrives. fn == NULL names a method that this rank only calls. Registering a
 * name again gives the same handle, and is YD_ERR_ARG if it would replace a function.
 */
yd_status_t yd_method_register(const char *name, yd_method_fn *fn, void *user,
                               const yd_method_attr_t *attr, yd_method_t *out);

/**
 * Runs a method at `rank`, one way. It has taken effect there once the method has returned.
 * @return YD_ERR_ARG, here or from the next flush, if `rank` lacks the method.
 */
yd_status_t yd_send(int rank, yd_method_t method, const void *args, size_t bytes,
                    const yd_attr_t *attr, yd_req_t *req);

/**
 * Runs a method at `rank`, and completes when its reply has arrived. `*reply_bytes` is the room in
 * `reply` going in, and the size of the reply coming out; NULL means no room.
 * @return YD_ERR_BOUNDS if the reply is larger: `reply` is untouched, and `*reply_bytes` its size.
 */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow" /* in C++, of struct yd_call */
yd_status_t yd_call(int rank, yd_method_t method, const void *args, size_t bytes, void *reply,
                    size_t *reply_bytes, const yd_attr_t *attr, yd_req_t *req);
#pragma GCC diagnostic pop

/**
 * Answers a call, once. It never blocks, and `data` can be reused at once. A method that returns
 * without it, and hasn't kept the call, sends an empty reply. A reply to yd_send goes nowhere.
 */
yd_status_t yd_reply(yd_call_t *call, const void *data, size_t bytes);

/** Keeps `call` valid after its method returns, until any thread or method answers it. */
yd_status_t yd_call_keep(yd_call_t *call);

/** The rank that made the call, or -1 if `call` isn't valid. */
int yd_call_source(const yd_call_t *call);

YD_END_DECLS

#endif
