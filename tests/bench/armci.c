/* ARMCI.  MPI only starts and stops the job, so any implementation links. */
#include <mpi.h>

#include <armci.h>
#include <message.h>

#define HAVE_ACC
#define HAVE_ALLOC
#include "bench.h"

static void **bases, **scratch;
static int peer;
static double one = 1;
static int stride[] = {PITCH * 8}, shape[] = {COLS * 8, ROWS};

static void *remote(size_t at) { return (char *)bases[peer] + at; }

/* ARMCI_Barrier includes a fence to every rank, as GA_Sync needs. */
static void barrier(void) { ARMCI_Barrier(); }
static void sync_all(void) { ARMCI_Barrier(); }

/* Operations with implicit handles are the only ones that need the wait. */
static bool implicit_pending;

static void flush(void)
{
    if (implicit_pending)
        ARMCI_WaitProc(peer);
    implicit_pending = false;
    ARMCI_Fence(peer);
}

static double allreduce(double x)
{
    armci_msg_dgop(&x, 1, "+");
    return x;
}

static void put(size_t at, const void *from, size_t bytes)
{
    ARMCI_NbPut((void *)from, remote(at), (int)bytes, peer, NULL);
    implicit_pending = true;
}

static void put_2d(size_t at, const double *from)
{
    ARMCI_PutS((void *)from, stride, remote(at), stride, shape, 1, peer);
}

static void get(void *to, size_t at, size_t bytes) { ARMCI_Get(remote(at), to, (int)bytes, peer); }

static int64_t fetch_add(size_t at, int64_t n)
{
    long old;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, remote(at), (int)n, peer);
    return old;
}

static void acc(size_t at, const double *from, int count)
{
    ARMCI_Acc(ARMCI_ACC_DBL, &one, (void *)from, remote(at), count * 8, peer);
}

static void acc_2d(size_t at, const double *from)
{
    ARMCI_AccS(ARMCI_ACC_DBL, &one, (void *)from, stride, remote(at), stride, shape, 1, peer);
}

/* ARMCI's flag is an int: the first half of the signal word. */
static void put_signal(int64_t n)
{
    ARMCI_Put_flag(&n, remote(AT(word)), 8, remote(AT(signal)), (int)n, peer);
}

/* ARMCI has no progress call; a fence now and then stands in for one. */
static void wait_signal(int64_t n)
{
    for (unsigned i = 1; __atomic_load_n((int *)&mine->signal, __ATOMIC_ACQUIRE) != n; i++)
        if (i % 256 == 0)
            ARMCI_Fence(peer);
}

static void alloc_free(size_t bytes)
{
    check(ARMCI_Malloc(scratch, (armci_size_t)bytes) == 0);
    ARMCI_Free(scratch[rank]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    ARMCI_Init();
    rank = armci_msg_me();
    nranks = armci_msg_nproc();
    peer = rank ^ 1;
    bases = calloc(nranks, sizeof *bases);
    scratch = calloc(nranks, sizeof *scratch);
    ARMCI_Malloc(bases, sizeof *mine);
    mine = bases[rank];

    int status = bench_run(argv);

    ARMCI_Free(mine);
    free(scratch);
    free(bases);
    ARMCI_Finalize();
    MPI_Finalize();
    return status;
}
