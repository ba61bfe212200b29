/* Every rank's card in one value. A PMIx lookup is a round trip to the server, so if each rank
 * fetched each card, a machine would make as many as its ranks times the job's. */
#ifndef RUNTIME_BOOT_DECK_H
#define RUNTIME_BOOT_DECK_H

#include "runtime/boot/source.h"

/* Collective: rank 0 collects what was exchanged under `key`, and each rank fetches all of it. */
yd_status_t boot_deck_deal(const boot_source_t *source, const char *key, int rank, int size);

/* As boot_lookup, if `key` was dealt. */
bool boot_deck_lookup(const char *key, int rank, void **data, size_t *bytes);

void boot_deck_drop_all(void);

#endif
