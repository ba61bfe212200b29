/* Handles, fences and the order of blocking calls. */
#include "tests/bindings/armci/common.h"

#include <sched.h>

enum { MANY = 3000 }; /* more than the binding keeps in flight */

static long got[MANY];

static void start_gets(const shared_t *shared, int count, armci_hdl_t *handle)
{
    memset(got, 0, sizeof got);
    for (int i = 0; i < count; i++)
        CHECK_OK(ARMCI_NbGet((long *)shared->base[i % ranks] + i, &got[i], sizeof(long), i % ranks,
                             handle));
}

static void check_gets(int count)
{
    for (int i = 0; i < count; i++)
        CHECK_EQ(got[i], 1 + i % ranks + 100L * i);
}

static void test_ways_to_complete(void)
{
    shared_t shared = shared_new(sizeof got);
    armci_hdl_t handle;

    for (int i = 0; i < MANY; i++)
        ((long *)shared.base[me])[i] = 1 + me + 100L * i;
    ARMCI_Barrier();

    ARMCI_SET_AGGREGATE_HANDLE(&handle);
    CHECK_EQ(ARMCI_Test(&handle), 0);
    start_gets(&shared, MANY, &handle);
    ARMCI_UNSET_AGGREGATE_HANDLE(&handle);
    check_gets(MANY);

    start_gets(&shared, 20, &handle);
    while (ARMCI_Test(&handle) != 0)
        sched_yield();
    check_gets(20);

    for (int way = 0; way < 8; way++) {
        memset(&handle, 0x5a, sizeof handle); /* as if never initialized */
        start_gets(&shared, 20, way % 2 ? &handle : NULL);
        for (int proc = 0; proc < ranks; proc++) {
            if (way / 2 == 0)
                ARMCI_WaitProc(proc);
            else if (way / 2 == 1)
                ARMCI_Fence(proc);
            else if (way / 2 == 2)
                ARMCI_WaitAll();
            else
                ARMCI_AllFence();
        }
        check_gets(20);
        CHECK_OK(ARMCI_Wait(&handle));
    }
    shared_free(&shared);
}

static void spin_until(const int *flag, int value)
{
    while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != value)
        sched_yield();
}

/* The target spins on plain memory, and a flag must never overtake a large transfer. */
static void test_flags(void)
{
    enum { INTS = 1 << 17, ROUNDS = 12 };
    static int data[INTS];
    shared_t shared = shared_new(sizeof data), flags = shared_new(sizeof(int));
    int *flag = flags.base[next], *mine = shared.base[me];

    for (int round = 1; round <= ROUNDS; round++) {
        int ints = round % 2 ? INTS : 8, bytes = ints * (int)sizeof(int), old;
        int stride[] = {bytes / 2}, count[] = {bytes / 2, 2};
        for (int i = 0; i < ints; i++)
            data[i] = round;
        if (round % 3 == 0) {
            ARMCI_Put_flag(data, shared.base[next], bytes, flag, round, next);
        } else if (round % 3 == 1) {
            (round < ROUNDS / 2 ? ARMCI_PutS_flag : ARMCI_PutS_flag_dir)(
                data, stride, shared.base[next], stride, count, 1, flag, round, next);
        } else {
            ARMCI_Put(data, shared.base[next], bytes, next);
            ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &old, flag, 1, next);
        }
        spin_until(flags.base[me], round);
        for (int i = ints - 1; i >= 0; i--)
            CHECK_EQ(mine[i], round);
        armci_msg_barrier();
    }
    shared_free(&flags);
    shared_free(&shared);
}

/* A small put shares its flag's message. It keeps its shape, and its place among other transfers.
 */
static void test_small_flagged_puts(void)
{
    shared_t shared = shared_new(64), flags = shared_new(sizeof(int));
    char *there = shared.base[next], text[] = "ab.cd.__ef.gh.", seen[20] = "";

    ARMCI_Put((char[]){"-------------------"}, there, sizeof seen, next);
    ARMCI_PutS_flag(text, (int[]){3, 8}, there, (int[]){4, 10}, (int[]){2, 2, 2}, 2,
                    flags.base[next], 1, next);
    ARMCI_NbGet(there, seen, sizeof seen, next, NULL);
    ARMCI_WaitProc(next);
    CHECK(strcmp(seen, "ab--cd----ef--gh---") == 0);
    spin_until(flags.base[me], 1);
    CHECK(strcmp(shared.base[me], seen) == 0);
    armci_msg_barrier();
    ARMCI_Put_flag(NULL, NULL, 0, flags.base[next], 2, next);
    spin_until(flags.base[me], 2);
    shared_free(&flags);
    shared_free(&shared);
}

/* After a fence the data is there, whatever tells the target so. */
static void test_fence(void)
{
    shared_t shared = shared_new(sizeof(int));
    ARMCI_Group world;

    ARMCI_Group_get_world(&world);
    for (int round = 1; round <= 6; round++) {
        ARMCI_NbPut(&round, shared.base[next], sizeof round, next, NULL);
        if (round % 3 == 0)
            ARMCI_Fence(next);
        else if (round % 3 == 1)
            ARMCI_GroupFence(&world);
        else
            ARMCI_AllFence();
        MPI_Barrier(MPI_COMM_WORLD);
        ARMCI_Access_begin(shared.base[me]);
        CHECK_EQ(*(int *)shared.base[me], round);
        ARMCI_Access_end(shared.base[me]);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    shared_free(&shared);
}

void test_completion(void)
{
    test_ways_to_complete();
    test_flags();
    test_small_flagged_puts();
    test_fence();
}
