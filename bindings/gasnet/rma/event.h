/* An event is some of Yonder's requests, and what must last until they are complete. */
#ifndef BINDINGS_GASNET_EVENT_H
#define BINDINGS_GASNET_EVENT_H

#include "bindings/gasnet/base/context.h"

#include <stdalign.h>

struct gexy_event {
    uint32_t magic;
    bool borrows;     /* the client's source buffer is in use until the event is complete */
    const char *call; /* that started it */
    size_t count;
    yd_req_t *requests; /* `only`, or from malloc */
    yd_req_t only;
    void (*release)(void *data);
    alignas(max_align_t) char data[];
};

/* An event with `data_bytes` of room, whose one request the caller then starts in `only`. */
gex_Event_t event_new(const char *call, size_t data_bytes);

/* The event, or GEX_EVENT_INVALID in its place if its one request needed no time. */
gex_Event_t event_if_pending(gex_Event_t event);

/* The event of a request that needs nothing kept. */
gex_Event_t event_of(const char *call, yd_req_t request, bool borrows);

#endif
