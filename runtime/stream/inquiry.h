/* Questions that a hang report puts to other ranks. */
#ifndef RUNTIME_INQUIRY_H
#define RUNTIME_INQUIRY_H

#include "runtime/stream/peer.h"

typedef enum { INQUIRY_COLLECTIVES, INQUIRY_LOCK_HOLDER, INQUIRY_TOPICS } inquiry_topic_t;
#define INQUIRY_UNANSWERED UINT64_MAX

void inquiry_set_answerer(inquiry_topic_t topic, uint64_t (*answer)(uint64_t subject));

/* Waits at most half a second, during which it polls and drops the engine's lock. */
void inquiry_ask(inquiry_topic_t topic, uint64_t subject, const int *ranks, size_t count,
                 uint64_t *answers);

#endif
