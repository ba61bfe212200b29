/* Each reduction keeps lower ranks on the left, in a grouping that only the party's size decides.
 */
#include "runtime/collective/plan.h"

enum { ALLTOALL_SENDS_AT_ONCE = 16, LAST_ROUND = 1 << 30 };

/* The value so far, and room for another member's. */
typedef struct {
    char *value, *other;
    size_t bytes;
} partial_t;

static bool begin_partial(plan_t *plan, partial_t *partial, const void *src, size_t bytes)
{
    size_t apart = round_up(bytes, 64);
    char *scratch = plan_scratch(plan, 2 * apart);

    if (!scratch)
        return false;
    *partial = (partial_t){scratch, scratch + apart, bytes};
    plan_copy(plan, scratch, src, bytes);
    return true;
}

static void merge_from(plan_t *plan, partial_t *partial, int member, unsigned round)
{
    plan_receive(plan, member, round, partial->other, partial->bytes);
    plan_wait(plan);
    if (member < plan->party.me)
        *partial = (partial_t){partial->other, partial->value, partial->bytes};
    plan_combine(plan, partial->value, partial->other, partial->bytes);
}

/* A binomial tree. */
bool plan_broadcast(plan_t *plan, void *data, size_t bytes, int root)
{
    int size = plan->party.size, me = (plan->party.me - root + size) % size, span = 1;

    while (span < size && !(me & span))
        span *= 2;
    if (me) {
        plan_receive(plan, (me - span + root) % size, 0, data, bytes);
        plan_wait(plan);
    }
    for (span /= 2; span; span /= 2)
        if (me + span < size)
            plan_send(plan, (me + span + root) % size, 0, data, bytes);
    return true;
}

/* A binomial tree to member 0, whatever the root, so that the order holds. */
bool plan_reduce(plan_t *plan, void *dst, const void *src, size_t bytes, int root)
{
    int size = plan->party.size, me = plan->party.me, span = 1;
    partial_t partial;

    if (!begin_partial(plan, &partial, src, bytes))
        return false;
    for (; span < size && !(me & span); span *= 2)
        if (me + span < size)
            merge_from(plan, &partial, me + span, 0);
    if (me)
        plan_send(plan, me - span, 0, partial.value, bytes);
    else if (root)
        plan_send(plan, root, LAST_ROUND, partial.value, bytes);
    else
        plan_copy(plan, dst, partial.value, bytes);
    if (me && me == root)
        plan_receive(plan, 0, LAST_ROUND, dst, bytes);
    return true;
}

/* Recursive doubling. The first members pair up until a power of two is left. */
bool plan_allreduce(plan_t *plan, void *dst, const void *src, size_t bytes)
{
    int me = plan->party.me, players = 1;
    partial_t partial;

    while (2 * players <= plan->party.size)
        players *= 2;
    int pairs = plan->party.size - players, seat = me < 2 * pairs ? me / 2 : me - pairs;

    if (me < 2 * pairs && me % 2 == 0) {
        plan_send(plan, me + 1, 0, src, bytes);
        plan_wait(plan);
        plan_receive(plan, me + 1, LAST_ROUND, dst, bytes);
        return true;
    }
    if (!begin_partial(plan, &partial, src, bytes))
        return false;
    if (me < 2 * pairs)
        merge_from(plan, &partial, me - 1, 0);
    for (int span = 1; span < players; span *= 2) {
        int facing = seat ^ span, member = facing < pairs ? 2 * facing + 1 : facing + pairs;

        plan_send(plan, member, (unsigned)span, partial.value, bytes);
        merge_from(plan, &partial, member, (unsigned)span);
    }
    if (me < 2 * pairs)
        plan_send(plan, me - 1, LAST_ROUND, partial.value, bytes);
    plan_copy(plan, dst, partial.value, bytes);
    return true;
}

/* Each round doubles the run of members that a value covers. */
bool plan_scan(plan_t *plan, void *dst, const void *src, size_t bytes)
{
    int me = plan->party.me;
    partial_t partial;

    if (!begin_partial(plan, &partial, src, bytes))
        return false;
    for (int span = 1; span < plan->party.size; span *= 2) {
        if (me + span < plan->party.size)
            plan_send(plan, me + span, 0, partial.value, bytes);
        if (me >= span)
            merge_from(plan, &partial, me - span, 0);
    }
    plan_copy(plan, dst, partial.value, bytes);
    return true;
}

/* Bruck's algorithm, in place: a run of blocks that wraps around travels as two messages. */
bool plan_allgather(plan_t *plan, char *dst, const void *src, size_t bytes)
{
    size_t size = (size_t)plan->party.size, me = (size_t)plan->party.me;

    plan_copy(plan, dst + me * bytes, src, bytes);
    for (size_t span = 1; span < size; span *= 2) {
        size_t blocks = min_size(span, size - span), ahead = (me + span) % size;
        size_t sent = min_size(blocks, size - me), received = min_size(blocks, size - ahead);
        int behind = (int)((me + size - span) % size);

        plan_receive(plan, (int)ahead, 0, dst + ahead * bytes, received * bytes);
        if (received < blocks)
            plan_receive(plan, (int)ahead, 1, dst, (blocks - received) * bytes);
        plan_send(plan, behind, 0, dst + me * bytes, sent * bytes);
        if (sent < blocks)
            plan_send(plan, behind, 1, dst, (blocks - sent) * bytes);
        plan_wait(plan);
    }
    return true;
}

bool plan_alltoall(plan_t *plan, char *dst, const char *src, size_t bytes)
{
    size_t size = (size_t)plan->party.size, me = (size_t)plan->party.me;

    if (dst == src) {
        char *copy = plan_scratch(plan, size * bytes);

        if (!copy)
            return false;
        plan_copy(plan, copy, src, size * bytes);
        src = copy;
    }
    plan_copy(plan, dst + me * bytes, src + me * bytes, bytes);
    for (size_t shift = 1; shift < size; shift++) {
        size_t from = (me + size - shift) % size, to = (me + shift) % size;

        plan_receive(plan, (int)from, 0, dst + from * bytes, bytes);
        plan_send(plan, (int)to, 0, src + to * bytes, bytes);
        if (shift % ALLTOALL_SENDS_AT_ONCE == 0)
            plan_wait(plan);
    }
    return true;
}
