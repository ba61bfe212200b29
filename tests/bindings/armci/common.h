/* What the tests of the ARMCI calls share. */
#ifndef TESTS_ARMCI_COMMON_H
#define TESTS_ARMCI_COMMON_H

#include "tests/harness/check.h"

#include <armci.h>

enum { MOST_RANKS = 16 };

extern int me, ranks, next, previous;

/* Zeroed memory on every rank. */
typedef struct {
    void *base[MOST_RANKS];
} shared_t;

static inline shared_t shared_new(size_t bytes)
{
    shared_t shared;

    CHECK_OK(ARMCI_Malloc(shared.base, (armci_size_t)bytes));
    memset(shared.base[me], 0, bytes);
    ARMCI_Barrier();
    return shared;
}

static inline void shared_free(const shared_t *shared) { CHECK_OK(ARMCI_Free(shared->base[me])); }

void test_transfers(void);
void test_completion(void);
void test_synchronization(void);
void test_memory(void);
void test_groups(void);
void test_messages(void);
void test_procedures(void);

#endif
