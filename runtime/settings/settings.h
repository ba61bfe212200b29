/* The YONDER_* settings. One table in settings.c drives parsing, help and docs. */
#ifndef RUNTIME_SETTINGS_H
#define RUNTIME_SETTINGS_H

#include <yonder/types.h>

enum { TRANSPORT_AUTO, TRANSPORT_UCX };

typedef struct {
    int transport;     /* YONDER_TRANSPORT: auto, ucx */
    size_t nodes;      /* YONDER_NODES: split each machine's ranks into this many nodes; 1 */
    size_t heap_limit; /* YONDER_HEAP_LIMIT: bytes a rank may allocate; 0 = what the machine has */
    bool bind;         /* YONDER_BIND: bind ranks to cores when they fit; on */
    double spin_seconds; /* YONDER_SPIN_SECONDS: how long a waiter polls before it sleeps; 0.001 */
    double
        peer_seconds; /* YONDER_PEER_SECONDS: silence that counts as a cut link; 120, 0 = never */
    double hang_seconds; /* YONDER_HANG_SECONDS: report a wait this long; 0 = never */
    bool check;          /* YONDER_CHECK */
    bool stats;          /* YONDER_STATS */
} settings_t;

/* Written by settings_load, before any other thread exists. */
extern settings_t settings;

/* Reads the environment. `warn` asks for a warning about each unknown YONDER_* name. */
yd_status_t settings_load(bool warn);

#endif
