/* Questions to other ranks: a hang report's, which may go unanswered, and the program's. */
#ifndef RUNTIME_INQUIRY_H
#define RUNTIME_INQUIRY_H

#include "runtime/stream/peer.h"

typedef enum {
    INQUIRY_COLLECTIVES,
    INQUIRY_LOCK_HOLDER,
    INQUIRY_SPACE,
    INQUIRY_DEVICE,
    INQUIRY_TOPICS
} inquiry_topic_t;
#define INQUIRY_UNANSWERED UINT64_MAX

void inquiry_set_answerer(inquiry_topic_t topic, uint64_t (*answer)(uint64_t subject));

/* Waits at most half a second, during which it polls and drops the engine's lock. */
void inquiry_ask(inquiry_topic_t topic, uint64_t subject, const int *ranks, size_t count,
                 uint64_t *answers);

/* An answer of `bytes`, at most INQUIRY_MAX_BYTES, or an error. */
enum { INQUIRY_MAX_BYTES = 256 };
typedef yd_status_t inquiry_find_fn(uint64_t subject, void *answer);
void inquiry_set_finder(inquiry_topic_t topic, inquiry_find_fn *find, size_t bytes);

/* Without the engine's lock. It waits for the answer, unless `rank` is this one. */
yd_status_t inquiry_find(const char *call, inquiry_topic_t topic, uint64_t subject, int rank,
                         void *answer);

#endif
