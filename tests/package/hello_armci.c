/* hello.c, for the ARMCI binding. */
#include <armci.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *box[2];
    int rank, ranks;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != 2)
        MPI_Abort(MPI_COMM_WORLD, 1);
    ARMCI_Init();
    ARMCI_Malloc(box, sizeof rank);
    ARMCI_PutValueInt(rank, box[1 - rank], 1 - rank);
    ARMCI_Barrier();
    int seen = *(int *)box[rank];
    printf("rank %d of %d is %s\n", rank, ranks, seen == 1 - rank ? "right" : "wrong");
    ARMCI_Free(box[rank]);
    ARMCI_Finalize();
    MPI_Finalize();
    return seen != 1 - rank;
}
