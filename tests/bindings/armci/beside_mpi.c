/* Yonder and MPI in one process. Each case hangs, or reads stale data, if one holds up the other.
 */
#include "tests/bindings/armci/common.h"

#include <yonder.h>

int me, ranks, next, previous;

typedef struct {
    long counter;
    double sum, value;
    int released;
} target_t;

static void work_on(target_t *target)
{
    double one = 1;
    long old;

    CHECK(ARMCI_GetValueDouble(&target->value, 0) == 42);
    ARMCI_Acc(ARMCI_ACC_DBL, &one, &one, &target->sum, sizeof one, 0);
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, &target->counter, 1, 0);
    ARMCI_Fence(0);
}

/* Rank 0 is in MPI_Recv, and then in a loop with no calls, until the others' work is done. */
static void test_busy_target(void)
{
    shared_t shared = shared_new(sizeof(target_t));
    target_t *target = shared.base[0];
    int old;

    if (me == 0)
        target->value = 42;
    ARMCI_Barrier();
    if (me == 0) {
        for (int rank = 1; rank < ranks; rank++)
            MPI_Recv(NULL, 0, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
        while (__atomic_load_n(&target->released, __ATOMIC_ACQUIRE) < ranks - 1)
            continue;
        CHECK(target->counter == 2L * (ranks - 1) && target->sum == 2.0 * (ranks - 1));
    } else {
        work_on(target);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        usleep(2000);
        work_on(target);
        ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &old, &target->released, 1, 0);
    }
    shared_free(&shared);
}

/* Rank 1 can't reach ARMCI's collective until rank 0's MPI library has pushed a message out. */
static void test_mpi_progress(void)
{
    enum { BYTES = 1 << 20 };

    for (int way = 0; way < 3; way++) {
        shared_t shared = shared_new(BYTES), other;
        MPI_Request request = MPI_REQUEST_NULL;
        char *mine = shared.base[me];
        mine[BYTES - 1] = (char)(me + 1);
        if (me == 0)
            MPI_Isend(mine, BYTES, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
        if (me == 1) {
            MPI_Recv(mine, BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            armci_notify(0);
        }
        if (way == 1)
            ARMCI_Barrier();
        if (way == 2) {
            other = shared_new(8);
            shared_free(&other);
        }
        if (me == 0)
            armci_notify_wait(1, NULL);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        ARMCI_Barrier();
        ARMCI_Get((char *)shared.base[1] + BYTES - 1, mine, 1, 1);
        CHECK_EQ(mine[0], 1);
        shared_free(&shared);
    }
}

/* The two libraries take turns to add 1 to the next rank's word. */
static void take_turns(MPI_Win window, yd_ptr_t there, const int64_t *mine)
{
    int64_t one = 1, old;

    MPI_Win_lock_all(0, window);
    for (int64_t turn = 0; turn < 6; turn += 2) {
        CHECK_OK(yd_atomic(there, &one, &old, YD_INT64, YD_SUM, NULL, NULL));
        CHECK_EQ(old, turn);
        CHECK_OK(yd_flush_all());
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_sync(window);
        yd_membar(); /* ThreadSanitizer can't follow MPI's synchronisation */
        MPI_Barrier(MPI_COMM_WORLD);

        MPI_Fetch_and_op(&one, &old, MPI_INT64_T, next, 0, MPI_SUM, window);
        MPI_Win_flush_all(window);
        CHECK_EQ(old, turn + 1);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_sync(window);
        yd_membar();
        CHECK_EQ(*mine, turn + 2);
        CHECK_OK(yd_barrier(YD_WORLD, NULL));
    }
    MPI_Win_unlock_all(window);
}

static yd_ptr_t pointer_of_next(yd_ptr_t mine)
{
    yd_ptr_t all[MOST_RANKS];

    MPI_Allgather(&mine.bits, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    return all[next];
}

static void test_shared_windows(void)
{
    shared_t shared = shared_new(sizeof(int64_t));
    int64_t *word = shared.base[me];
    MPI_Win window;
    yd_ptr_t exposed;

    MPI_Win_create(word, sizeof *word, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    take_turns(window, pointer_of_next(yd_ptr_global(word)), word);
    MPI_Win_free(&window);
    shared_free(&shared);

    MPI_Win_allocate(sizeof *word, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &word, &window);
    *word = 0;
    CHECK_OK(yd_expose(word, sizeof *word, NULL, &exposed));
    take_turns(window, pointer_of_next(exposed), word);
    CHECK_OK(yd_unexpose(exposed));
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    CHECK_OK(ARMCI_Init_args(&argc, &argv));
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    next = (me + 1) % ranks;
    CHECK(yd_rank() == me && yd_size() == ranks && ranks >= 2 && ranks <= MOST_RANKS);

    test_busy_target();
    test_mpi_progress();
    test_shared_windows();
    MPI_Finalize(); /* which also ends ARMCI */
    CHECK(!ARMCI_Initialized() && yd_size() == 0);
    return 0;
}
