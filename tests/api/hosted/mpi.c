/* MPI as the host. Given "pmix", Yonder starts by itself beside MPI. */
#include "tests/api/hosted/exercise.h"

#include <mpi.h>

static MPI_Comm ranks_reversed;

static int allgather(void *all, const void *mine, size_t bytes, void *user)
{
    return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, *(MPI_Comm *)user);
}

static void barrier(void) { CHECK_EQ(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS); }

int main(int argc, char **argv)
{
    yd_host_t host = {.allgather = allgather, .user = &ranks_reversed};
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &ranks_reversed);
    MPI_Comm_rank(ranks_reversed, &host.rank);
    MPI_Comm_size(ranks_reversed, &host.size);
    if (argc > 1 && strcmp(argv[1], "pmix") == 0) {
        job_start();
        CHECK(me == rank && ranks == host.size);
    } else {
        start_hosted(&host);
    }
    work_while_host_blocks(barrier);
    job_end();
    MPI_Comm_free(&ranks_reversed);
    return MPI_Finalize();
}
