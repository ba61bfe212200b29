/* Messages between the members of a collective, matched by source and key. With the engine's lock.
 */
#ifndef RUNTIME_MAIL_H
#define RUNTIME_MAIL_H

#include "runtime/base/base.h"

void mail_start(void);
void mail_stop(void);

/* Each adds 1 to `*outstanding`, and takes it off when it has finished with its memory. */
void mail_send(int rank, uint64_t key, const void *data, size_t bytes, size_t *outstanding);
void mail_receive(int rank, uint64_t key, void *buffer, size_t bytes, size_t *outstanding);

/* Gives up a receive, if it is still posted and no data is landing in it just now. */
void mail_cancel(int rank, uint64_t key);

#endif
