/* Every collective begins with a reduction of ballots, which compares the members' arguments. Small
 * data rides in the ballot, so that a barrier or a short reduction needs nothing more. */
#ifndef RUNTIME_BALLOT_H
#define RUNTIME_BALLOT_H

#include "runtime/apply/apply.h"
#include "runtime/base/base.h"

typedef enum {
    COLLECTIVE_BARRIER,
    COLLECTIVE_COMPLETE,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_REDUCE,
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_SCAN,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLTOALL,
    COLLECTIVE_ALLOC,
    COLLECTIVE_FREE,
    COLLECTIVE_TEAM_SPLIT,
    COLLECTIVE_TEAM_CREATE,
    COLLECTIVE_TEAM_FREE,
    COLLECTIVE_FINALIZE,
    COLLECTIVE_KINDS
} collective_kind_t;

/* What a member is doing. */
typedef struct {
    uint64_t count;
    int32_t root;
    uint32_t operation;
    int32_t rank; /* in the world */
    uint8_t kind;
    uint8_t verdict; /* its own error, if it has one; the data is then the error's text */
    bool clash;      /* the data is the intent of a member that differs */
} intent_t;

enum { BALLOT_BYTES = 256, BALLOT_HEAD_BYTES = 32 };
enum { BALLOT_DATA_BYTES = BALLOT_BYTES - BALLOT_HEAD_BYTES };

typedef struct {
    uint32_t sequence; /* the collective's number in its team */
    intent_t intent;
    alignas(16) char data[BALLOT_DATA_BYTES];
} ballot_t;

_Static_assert(sizeof(ballot_t) == BALLOT_BYTES, "32 bytes of data share the head's cache line");

/* How ballots' data combine. */
typedef struct {
    const operation_t *operation;
    size_t bytes;
} tally_rule_t;

#define BALLOT_USER_OPERATION ((uint32_t)1 << 31)

static inline uint32_t ballot_name_operation(const operation_t *operation)
{
    if (operation->fn)
        return BALLOT_USER_OPERATION | (uint32_t)(operation->identity + operation->element);
    return (uint32_t)operation->type << 8 | (uint32_t)operation->op;
}

/* A barrier matches yd_complete, since it only waits for less. */
static inline bool ballot_agree(const intent_t *a, const intent_t *b)
{
    return (a->kind == b->kind || (a->kind | b->kind) == COLLECTIVE_COMPLETE) &&
           a->count == b->count && a->root == b->root && a->operation == b->operation;
}

/* Folds a higher rank's ballot into `ballot`. */
void ballot_fold(ballot_t *ballot, const ballot_t *higher, const tally_rule_t *rule);

static inline bool ballot_passed(const ballot_t *ballot)
{
    return ballot->intent.verdict == YD_OK && !ballot->intent.clash;
}

/* How much of the data means something, if the collective has `data_bytes` of its own. */
static inline size_t ballot_data_bytes(const ballot_t *ballot, size_t data_bytes)
{
    if (LIKELY(ballot_passed(ballot)))
        return data_bytes;
    return ballot->intent.verdict == YD_OK ? sizeof(intent_t) : BALLOT_DATA_BYTES;
}

/* Makes the ballot carry this member's error, with the detail text. The first member to print may
 * end the job, so each must be able to give the cause. */
COLD void ballot_spoil(ballot_t *ballot, yd_status_t verdict);

/* The error of a ballot that hasn't passed. */
COLD yd_status_t ballot_explain(const ballot_t *ballot);

#endif
