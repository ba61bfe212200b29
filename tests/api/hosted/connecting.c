/* Rank 1 dies after its kernel has taken rank 0's connection, and before anything is written to it.
 * Rank 0 gets an error, and lives. */
#include "tests/api/hosted/forks.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { VICTIM = 1 };
enum { STEP_STOPPED = 1, STEP_CONNECTED, STEP_DEAD };

/* UCX calls this in place of the C library's. */
int hold_connect(int fd, const struct sockaddr *address, socklen_t bytes) __asm__("connect");

__attribute__((visibility("default"))) int hold_connect(int fd, const struct sockaddr *address,
                                                        socklen_t bytes)
{
    int result = (int)syscall(SYS_connect, fd, address, bytes), error = errno;

    if (board && __atomic_load_n(&board->step, __ATOMIC_ACQUIRE) == STEP_STOPPED) {
        announce(STEP_CONNECTED);
        await_word(&board->step, STEP_DEAD);
    }
    errno = error;
    return result;
}

static void do_nothing(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
}

static int rank_main(void)
{
    yd_method_t method;

    CHECK_OK(yd_init_hosted(&host));
    job_started();
    CHECK_OK(yd_method_register("method", do_nothing, NULL, NULL, &method));
    barrier();
    if (me == VICTIM)
        raise(SIGSTOP);
    await_word(&board->step, STEP_STOPPED);
    CHECK_STATUS(yd_call(VICTIM, method, NULL, 0, NULL, NULL, NULL, NULL), YD_ERR_PEER);
    CHECK_EQ(board->step, STEP_DEAD);
    return job_end();
}

int main(void)
{
    pid_t victim = fork_ranks();
    int status;

    if (victim == 0)
        return rank_main();
    CHECK_EQ(waitpid(victim, &status, WUNTRACED), victim);
    announce(STEP_STOPPED);
    await_word(&board->step, STEP_CONNECTED);
    CHECK_EQ(kill(victim, SIGKILL), 0);
    CHECK_EQ(waitpid(victim, &status, 0), victim);
    announce(STEP_DEAD);
    CHECK(wait(&status) > 0);
    CHECK_EQ(status, 0);
    return EXIT_SUCCESS;
}
