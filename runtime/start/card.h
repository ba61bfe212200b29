/* What each rank tells every other at start-up. */
#ifndef RUNTIME_CARD_H
#define RUNTIME_CARD_H

#include "runtime/node/node.h"
#include "runtime/topology/topology.h"

#define CARD_KEY "yonder.card"

/* The first 16 bytes of a card, in every version. */
typedef struct {
    uint8_t wire_version[4]; /* least significant first */
    uint32_t byte_order;     /* 0x01020304, as the rank stores it */
    uint8_t type_sizes[8];
} card_format_t;

extern const card_format_t card_own_format;

typedef struct {
    card_format_t format;
    uint64_t machine; /* equal on one machine */
    uint64_t circle;  /* equal where processes can open each other's memory */
    uint64_t random;
    node_key_t node_key;
    uint32_t nodes;
    uint8_t status; /* of its start so far */
    bool through_ucx, stats;
    topology_cpus_t cpus;
} card_t;

/* Exchanges cards, and fills in `job`, apart from the rank and the size. It takes part even if
 * `status` is an error, so that all ranks fail together. Gives the key of this rank's node. */
yd_status_t cards_exchange(yd_status_t status, node_key_t *key, bool *needs_network);

/* Another rank's error during start-up. */
yd_status_t card_report_failure(int rank, unsigned status);

#endif
