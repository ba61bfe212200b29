/* beside_mpi pmix|hosted|abort: MPI and Yonder in one process, which agree on the job. */
#include "tests/harness/check.h"

#include <mpi.h>
#include <yonder.h>

static int allgather(void *all, const void *mine, size_t bytes, void *user)
{
    (void)user;
    return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    yd_host_t host = {.allgather = allgather};
    yd_ptr_t word;
    int sum;

    CHECK_OK(MPI_Init(&argc, &argv));
    CHECK(argc == 2);
    MPI_Comm_rank(MPI_COMM_WORLD, &host.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &host.size);
    CHECK_OK(strcmp(argv[1], "hosted") == 0 ? yd_init_hosted(&host) : yd_init());
    CHECK(yd_rank() == host.rank && yd_size() == host.size);
    CHECK_OK(yd_alloc(YD_WORLD, sizeof sum, NULL, &word));
    if (strcmp(argv[1], "abort") == 0 && host.rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 6);

    /* The target may already be blocked inside MPI. */
    CHECK_OK(yd_put(yd_ptr_on(word, (host.rank + 1) % host.size), &host.rank, sizeof sum,
                    &(yd_attr_t){.flags = YD_REMOTE}, NULL));
    MPI_Barrier(MPI_COMM_WORLD);
    yd_membar();
    MPI_Allreduce(yd_ptr_local(word), &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_OK(yd_finalize());
    MPI_Barrier(MPI_COMM_WORLD);
    if (host.rank == 0)
        printf("ranks=%d sum=%d\n", host.size, sum);
    return MPI_Finalize();
}
