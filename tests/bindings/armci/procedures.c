/* Global procedure calls. */
#include "tests/bindings/armci/common.h"

#include <gpc.h>
#include <sched.h>

enum { TURNS = 20, LARGE = 300000 };

/* Adds the data to the counter that the header points at. Replies with the old count. */
static int add(int to, int from, void *hdr, int hlen, void *data, int dlen, void *rhdr, int rhlen,
               int *rhsize, void *rdata, int rdlen, int *rdsize, int stage)
{
    int *counter = ARMCI_Gpc_translate(*(void **)hdr, to, from);

    CHECK(to == me && hlen == sizeof counter && dlen == sizeof(int) && stage == GPC_INIT);
    CHECK(rhlen == sizeof(int) && rdlen == 2 * sizeof(int));
    ARMCI_Gpc_lock(to);
    *(int *)rdata = *counter;
    *counter += *(int *)data;
    ARMCI_Gpc_unlock(to);
    *(int *)rhdr = from;
    *rhsize = *rdsize = sizeof(int);
    return GPC_DONE;
}

/* Reverses the data, but only once the flag that the header points at is set. */
static int reverse(int to, int from, void *hdr, int hlen, void *data, int dlen, void *rhdr,
                   int rhlen, int *rhsize, void *rdata, int rdlen, int *rdsize, int stage)
{
    (void)to, (void)from, (void)hlen, (void)rhlen, (void)rhsize, (void)rdlen, (void)rdsize;
    CHECK_EQ(stage, ++*(int *)rhdr == 1 ? GPC_INIT : GPC_PROBE);
    if (!__atomic_load_n(*(int **)hdr, __ATOMIC_ACQUIRE))
        return GPC_PENDING;
    for (int i = 0; i < dlen; i++)
        ((char *)rdata)[i] = ((char *)data)[dlen - 1 - i];
    return GPC_DONE;
}

/* Rank 0 makes no call that could serve the others. */
static void test_counter(int procedure)
{
    shared_t shared = shared_new(sizeof(int));
    int one = 1, sum = 0, total = TURNS * ranks, count = 0;

    for (int turn = 0; turn < TURNS; turn++) {
        int from, reply[] = {-1, -1};
        CHECK_OK(ARMCI_Gpc_exec(procedure, 0, &shared.base[0], sizeof(void *), &one, sizeof one,
                                &from, sizeof from, reply, sizeof reply, NULL));
        CHECK(from == me && reply[1] == -1);
        sum += reply[0];
    }
    for (; me == 0 && count < total; sched_yield()) {
        if (ARMCI_Gpc_trylock(me)) {
            CHECK(!ARMCI_Gpc_trylock(me));
            count = *(int *)shared.base[me];
            ARMCI_Gpc_unlock(me);
        }
    }
    armci_msg_igop(&sum, 1, (char[]){"+"});
    CHECK_EQ(sum, total * (total - 1) / 2);
    shared_free(&shared);
}

static void test_pending(int procedure)
{
    static char text[LARGE], reversed[LARGE];
    shared_t flags = shared_new(sizeof(int));
    gpc_hdl_t handle;
    int runs = 0;

    for (int i = 0; i < LARGE; i++)
        text[i] = (char)(i % 101);
    ARMCI_Gpc_init_handle(&handle);
    CHECK_EQ(ARMCI_Gpc_test(&handle), 0);
    CHECK_OK(ARMCI_Gpc_exec(procedure, next, &flags.base[next], sizeof(void *), text, LARGE, &runs,
                            sizeof runs, reversed, LARGE, &handle));
    memset(text, 0, LARGE);
    ARMCI_Fence(next);
    CHECK_EQ(ARMCI_Gpc_test(&handle), 1);
    ARMCI_PutValueInt(1, flags.base[next], next);
    ARMCI_Gpc_wait(&handle);
    CHECK_EQ(ARMCI_Gpc_test(&handle), 0);
    CHECK(runs >= 2);
    for (int i = 0; i < LARGE; i++)
        CHECK_EQ(reversed[LARGE - 1 - i], i % 101);
    shared_free(&flags);
}

void test_procedures(void)
{
    int adding = ARMCI_Gpc_register(add), reversing = ARMCI_Gpc_register(reverse);

    test_counter(adding);
    ARMCI_Gpc_release(adding);
    test_pending(reversing);
    ARMCI_Gpc_release(reversing);
}
