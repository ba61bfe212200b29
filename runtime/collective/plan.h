/* A plan is one member's part in a collective that works by mail: a list of steps, made in full
 * beforehand, that any thread can advance. A zeroed one is empty. With the engine's lock. */
#ifndef RUNTIME_PLAN_H
#define RUNTIME_PLAN_H

#include "runtime/apply/apply.h"
#include "runtime/base/text.h"

typedef enum { STEP_SEND, STEP_RECEIVE, STEP_WAIT, STEP_COMBINE, STEP_COPY } step_kind_t;

typedef struct {
    step_kind_t kind;
    int rank;
    uint64_t key;
    void *to;
    const void *from;
    size_t bytes;
} step_t;

/* Who takes part. */
typedef struct {
    const int *ranks;
    int size, me;
    uint64_t key; /* the same for all, and never used again */
} party_t;

typedef struct {
    party_t party;
    const operation_t *operation;
    step_t *steps;
    size_t count, room, next, outstanding;
    char *scratch;
} plan_t;

/* `member` is a place in the party. `round` tells apart the messages between two members. */
void plan_send(plan_t *plan, int member, unsigned round, const void *from, size_t bytes);
void plan_receive(plan_t *plan, int member, unsigned round, void *to, size_t bytes);
/* Until all that came before has finished. */
void plan_wait(plan_t *plan);
/* inout = inout op in. */
void plan_combine(plan_t *plan, void *inout, const void *in, size_t bytes);
void plan_copy(plan_t *plan, void *to, const void *from, size_t bytes);
/* Once for a plan. NULL, with the detail text set, if there is no memory. */
char *plan_scratch(plan_t *plan, size_t bytes);

/* Says whether the plan has finished. */
bool plan_advance(plan_t *plan);
/* Gives up, and says whether nothing uses the plan's memory any longer. */
bool plan_abandon(plan_t *plan);
void plan_describe(const plan_t *plan, text_t *text);
void plan_free(plan_t *plan);

/* The algorithms. `bytes` is above 0. Each says false if there is no memory. */
bool plan_broadcast(plan_t *plan, void *data, size_t bytes, int root);
bool plan_reduce(plan_t *plan, void *dst, const void *src, size_t bytes, int root);
bool plan_allreduce(plan_t *plan, void *dst, const void *src, size_t bytes);
bool plan_scan(plan_t *plan, void *dst, const void *src, size_t bytes);
bool plan_allgather(plan_t *plan, char *dst, const void *src, size_t bytes);
bool plan_alltoall(plan_t *plan, char *dst, const char *src, size_t bytes);

#endif
