/* Moving and updating bytes that the host may be unable to load. Each call has finished when it
 * returns. Any thread may call these, once a device is attached. */
#ifndef RUNTIME_DEVICE_COPY_H
#define RUNTIME_DEVICE_COPY_H

#include "runtime/apply/apply.h"

/* Either side may be the host's memory or a device's. The cursors advance. */
yd_status_t device_copy(void *to, const void *from, size_t bytes);
yd_status_t device_copy_stream(cursor_t *to, cursor_t *from, size_t bytes);
yd_status_t device_pack(void *to, cursor_t *from, size_t bytes);
yd_status_t device_unpack(cursor_t *to, const void *from, size_t bytes);

/* Reads `bytes` of the stream at `to` into `old`, unless that is NULL, and combines `from` into
 * them, unless that is. Both are packed, in the host's memory. The caller keeps other updates out.
 */
yd_status_t device_accumulate(const operation_t *operation, cursor_t *to, const char *from,
                              char *old, size_t bytes);
/* Likewise for one element, which is replaced if its bits are the expected ones. */
yd_status_t device_cas(char *word, const void *expected, const void *desired, void *old,
                       size_t bytes);

#endif
