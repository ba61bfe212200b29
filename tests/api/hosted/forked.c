/* The smallest host: TEST_RANKS forked processes, whose allgather is a shared page. Given "doctor",
 * the last rank's card says that it is another kind of machine, and every rank must refuse it. */
#include "tests/api/hosted/exercise.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

typedef struct {
    pthread_barrier_t barrier;
    char cards[MIB];
} board_t;

static board_t *board;
static yd_host_t host;

static void barrier(void) { pthread_barrier_wait(&board->barrier); }

static int allgather(void *all, const void *mine, size_t bytes, void *user)
{
    CHECK(user == &host && bytes * (size_t)host.size <= sizeof board->cards);
    memcpy(board->cards + (size_t)host.rank * bytes, mine, bytes);
    barrier();
    memcpy(all, board->cards, bytes * (size_t)host.size);
    barrier();
    return 0;
}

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
    const char *size = getenv("TEST_RANKS");
    pthread_barrierattr_t shared;
    int status;

    host = (yd_host_t){
        .size = size ? (int)strtol(size, NULL, 10) : 2, .allgather = allgather, .user = &host};
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(board != MAP_FAILED);
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&board->barrier, &shared, (unsigned)host.size);
    for (host.rank = 0; host.rank < host.size; host.rank++) {
        pid_t child = fork();

        CHECK(child >= 0);
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            return rank_main(argc > 1 ? argv[1] : "");
        }
    }
    while (wait(&status) > 0)
        CHECK_EQ(status, 0);
    return EXIT_SUCCESS;
}
