/* Runs the tests of every ARMCI call in one job, since starting MPI costs more than they do. */
#include "tests/bindings/armci/common.h"

int me, ranks, next, previous;
static int intercepted;

/* As a profiling tool would. */
int ARMCI_PutValueInt(int value, void *dst, int proc)
{
    intercepted++;
    return PARMCI_PutValueInt(value, dst, proc);
}

static void test_profiling(void)
{
    shared_t shared = shared_new(sizeof(int));

    intercepted = 0;
    ARMCI_PutValueInt(7, shared.base[next], next);
    CHECK_EQ(intercepted, 1);
    CHECK_EQ(PARMCI_GetValueInt(shared.base[next], next), 7);
    shared_free(&shared);
}

/* The first run leaves a bit of everything behind, and the second must not meet it. */
static void start_twice(void)
{
    ARMCI_Group group;

    CHECK(!ARMCI_Initialized());
    CHECK_OK(ARMCI_Init());
    CHECK_OK(ARMCI_Init_thread(MPI_THREAD_SINGLE));
    shared_new(100);
    ARMCI_Group_create(1, &me, &group);
    CHECK_OK(ARMCI_Create_mutexes(1));
    armci_notify(next);
    void *local = ARMCI_Malloc_local(8);
    CHECK_OK(ARMCI_Finalize());
    CHECK(ARMCI_Initialized());
    CHECK_OK(ARMCI_Finalize());
    CHECK(!ARMCI_Initialized());
    CHECK_OK(ARMCI_Finalize());
    CHECK_OK(ARMCI_Free_local(local));
    armci_msg_barrier();
    CHECK_OK(ARMCI_Init_thread_comm(MPI_THREAD_MULTIPLE, MPI_COMM_WORLD));
}

int main(int argc, char **argv)
{
    armci_msg_init(&argc, &argv);
    me = armci_msg_me();
    ranks = armci_msg_nproc();
    next = (me + 1) % ranks;
    previous = (me + ranks - 1) % ranks;
    CHECK(ranks <= MOST_RANKS);

    start_twice();
    test_profiling();
    test_memory();
    test_transfers();
    test_completion();
    test_synchronization();
    test_groups();
    test_messages();
    test_procedures();
    CHECK_OK(ARMCI_Finalize());
    armci_msg_finalize();
    return 0;
}
