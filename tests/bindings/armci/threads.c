/* One group frees while another allocates. Rank 0 takes turns, and so reuses the address at once;
 * the others do both at the same time, on two threads. */
#include "tests/bindings/armci/common.h"

#include <pthread.h>

enum { ROUNDS = 150, BYTES = 1 << 20 };

int me, ranks, next, previous;
static ARMCI_Group freeing, allocating;

static void *allocate(void *bases)
{
    CHECK_OK(ARMCI_Malloc_group(bases, BYTES, &allocating));
    return NULL;
}

static void overlap(int round)
{
    void *old[MOST_RANKS], *fresh[MOST_RANKS];
    pthread_t thread;

    CHECK_OK(ARMCI_Malloc_group(old, BYTES, &freeing));
    if (me == 0) {
        usleep(300);
        CHECK_OK(ARMCI_Free_group(old[me], &freeing));
        allocate(fresh);
    } else {
        CHECK_OK(pthread_create(&thread, NULL, allocate, fresh));
        CHECK_OK(ARMCI_Free_group(old[me], &freeing));
        CHECK_OK(pthread_join(thread, NULL));
    }
    ARMCI_PutValueInt(round, fresh[next], next);
    CHECK_EQ(ARMCI_GetValueInt(fresh[next], next), round);
    CHECK_OK(ARMCI_Free_group(fresh[me], &allocating));
}

int main(int argc, char **argv)
{
    int level, members[MOST_RANKS];

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (level != MPI_THREAD_MULTIPLE)
        check_skip("this MPI has no MPI_THREAD_MULTIPLE");
    CHECK_OK(ARMCI_Init_thread(level));
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks <= MOST_RANKS);
    next = (me + 1) % ranks;
    for (int rank = 0; rank < ranks; rank++)
        members[rank] = rank;
    ARMCI_Group_create(ranks, members, &freeing);
    ARMCI_Group_create(ranks, members, &allocating);
    for (int round = 0; round < ROUNDS; round++)
        overlap(round);
    CHECK_OK(ARMCI_Finalize());
    return MPI_Finalize();
}
