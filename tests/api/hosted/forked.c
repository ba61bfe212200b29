/* A job that forked processes host. Given "bad", hosts that Yonder must refuse. */
#include "tests/api/hosted/exercise.h"
#include "tests/api/hosted/forks.h"

#include <sys/wait.h>

static int failing_allgather(void *all, const void *mine, size_t bytes, void *user)
{
    (void)all, (void)mine, (void)bytes, (void)user;
    return 1;
}

static void test_bad_hosts(void)
{
    yd_errors_return_begin();
    CHECK_STATUS(yd_init_hosted(NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_init_hosted(&(yd_host_t){.rank = 0, .size = 1}), YD_ERR_ARG);
    CHECK_STATUS(yd_init_hosted(&(yd_host_t){.rank = 2, .size = 2, .allgather = allgather}),
                 YD_ERR_ARG);
    CHECK_REFUSED(yd_init_hosted(&(yd_host_t){.size = 2, .allgather = failing_allgather}),
                  YD_ERR_SYSTEM, "allgather");
    CHECK_EQ(yd_rank(), -1);
    yd_errors_return_end();
}

static int rank_main(const char *mode)
{
    if (strcmp(mode, "bad") == 0) {
        test_bad_hosts();
        return EXIT_SUCCESS;
    }
    start_hosted(&host);
    work_while_host_blocks(barrier);
    return job_end();
}

int main(int argc, char **argv)
{
    int status;

    if (fork_ranks() == 0)
        return rank_main(argc > 1 ? argv[1] : "");
    while (wait(&status) > 0)
        CHECK_EQ(status, 0);
    return EXIT_SUCCESS;
}
