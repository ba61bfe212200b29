/* Read-modify-write, contended accumulates, mutexes and notifications. */
#include "tests/bindings/armci/common.h"

#include <armcix.h>

enum { TURNS = 40 };

typedef struct {
    long wide, wide_swapped;
    int narrow, narrow_swapped;
    double sums[64];
} words_t;

static void test_contention(void)
{
    shared_t shared = shared_new(sizeof(words_t));
    words_t *words = shared.base[0];
    long seen[4] = {0}, total = (long)TURNS * ranks;
    double ones[64], two = 2;

    for (int i = 0; i < 64; i++)
        ones[i] = 1;
    for (int turn = 0; turn < TURNS; turn++) {
        long wide;
        int narrow;
        ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &wide, &words->wide, -3, 0);
        ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &narrow, &words->narrow, 1, 0);
        seen[0] += wide;
        seen[1] += narrow;
        wide = 1L << 33;
        narrow = 5;
        ARMCI_Rmw(ARMCI_SWAP_LONG, &wide, &words->wide_swapped, 0, 0);
        ARMCI_Rmw(ARMCI_SWAP, &narrow, &words->narrow_swapped, 0, 0);
        seen[2] += wide;
        seen[3] += narrow;
        ARMCI_Acc(ARMCI_ACC_DBL, &two, ones, words->sums, sizeof ones, 0);
    }
    ARMCI_Barrier();
    armci_msg_lgop(seen, 4, (char[]){"+"});
    CHECK_EQ(seen[0], -3 * total * (total - 1) / 2);
    CHECK_EQ(seen[1], total * (total - 1) / 2);
    CHECK_EQ(seen[2], (total - 1) << 33);
    CHECK_EQ(seen[3], (total - 1) * 5);
    for (int i = 0; me == 0 && i < 64; i++)
        CHECK(words->sums[i] == 2.0 * (double)total);
    shared_free(&shared);
}

/* The counter is on another rank than the mutex, and nobody fences it. */
static void test_mutexes(void)
{
    shared_t shared = shared_new(sizeof(int));
    int last = ranks - 1;

    CHECK_OK(ARMCI_Create_mutexes(me == last ? 2 : 0));
    for (int turn = 0; turn < TURNS; turn++) {
        ARMCI_Lock(1, last);
        ARMCI_Lock(0, last);
        ARMCI_PutValueInt(ARMCI_GetValueInt(shared.base[0], 0) + 1, shared.base[0], 0);
        ARMCI_Unlock(1, last);
        ARMCI_Unlock(0, last);
    }
    CHECK_OK(ARMCI_Destroy_mutexes());
    CHECK_EQ(ARMCI_GetValueInt(shared.base[0], 0), TURNS * ranks);
    shared_free(&shared);
}

static void test_mutex_sets(void)
{
    ARMCI_Group world, reversed;

    ARMCI_Group_get_world(&world);
    ARMCIX_Group_split(&world, 0, -me, &reversed);
    armcix_mutex_hdl_t set = ARMCIX_Create_mutexes_hdl(me + 1, &reversed);
    ARMCIX_Lock_hdl(set, me, me);
    armci_msg_barrier();
    CHECK_EQ(ARMCIX_Trylock_hdl(set, next, next), 1);
    armci_msg_barrier();
    ARMCIX_Unlock_hdl(set, me, me);
    ARMCI_Barrier();
    CHECK_EQ(ARMCIX_Trylock_hdl(set, next, next), 0);
    ARMCIX_Unlock_hdl(set, next, next);
    CHECK_OK(ARMCIX_Destroy_mutexes_hdl(set));
    ARMCI_Group_free(&reversed);
}

static void test_notify(void)
{
    shared_t shared = shared_new(TURNS * sizeof(int));

    for (int turn = 1; turn <= TURNS; turn++) {
        int taken;
        ARMCI_PutValueInt(turn, (int *)shared.base[next] + turn - 1, next);
        CHECK_EQ(armci_notify(next), turn);
        ARMCIX_Progress();
        CHECK_EQ(armci_notify_wait(previous, &taken), turn);
        CHECK_EQ(taken, turn);
        CHECK_EQ(((int *)shared.base[me])[turn - 1], turn);
    }
    shared_free(&shared);
}

void test_synchronization(void)
{
    test_contention();
    test_mutexes();
    test_mutex_sets();
    test_notify();
}
