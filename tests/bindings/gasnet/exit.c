/* The ways to end a job, for exit.sh. Every rank's output is still in its buffer at the time. */
#define GASNET_PAR 1
#include "tests/bindings/gasnet/client.h"

#include <signal.h>
#include <sys/wait.h>

static void on_request(gex_Token_t token, gex_AM_Arg_t status)
{
    (void)token;
    gasnet_exit(status);
}

static void on_quit(int number)
{
    static const char text[] = "heard SIGQUIT\n";

    CHECK(number == SIGQUIT && write(STDOUT_FILENO, text, sizeof text - 1) > 0);
    gasnet_exit(99);
}

static void *poll_for_ever(void *unused)
{
    for (;;) {
        gasnet_AMPoll();
        gex_RMA_PutBlockingVal(world, next, theirs, 1, 1, 0);
    }
    return unused;
}

static void exit_alone(void)
{
    if (is_variant("handler") && me == 0)
        gex_AM_RequestShort1(world, ranks - 1, GEX_AM_INDEX_BASE, 0, 7);
    if (is_variant("alone") && next == 0)
        gasnet_exit(6);
    if (is_variant("alone-zero") && next == 0)
        gasnet_exit(0);
    if (is_variant("alone-return") && next == 0)
        exit(8);
    if ((is_variant("signal") || is_variant("signal-unheard")) && me == 1)
        raise(SIGTERM);
    /* One of the others is in a barrier that can't end, and the rest compute. */
    if (me == 0 || next == 0)
        barrier();
    for (;;)
        pause();
}

void test_exit(void)
{
    gex_AM_Entry_t handler = {GEX_AM_INDEX_BASE, (gex_AM_Fn_t)on_request,
                              GEX_FLAG_AM_REQUEST | GEX_FLAG_AM_SHORT, 1};
    pthread_t thread;
    int status;

    join(&handler, 1);
    if (is_variant("fork")) {
        pid_t child = fork();
        if (child == 0)
            exit(9);
        CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 9);
    }
    if (is_variant("threads"))
        CHECK_OK(pthread_create(&thread, NULL, poll_for_ever, NULL));
    if ((is_variant("alone") || is_variant("signal")) && me == 1)
        gasnett_reghandler(SIGQUIT, on_quit);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    printf("output of rank %u\n", me);
    barrier();

    if (is_variant("late") && me == 0) {
        gasnett_nsleep(100000000);
        printf("the last word\n");
    }
    if (is_variant("late") || is_variant("fork") || is_variant("threads"))
        gasnet_exit(0);
    if (is_variant("together"))
        gasnet_exit(3);
    if (is_variant("return"))
        exit(0);
    exit_alone();
}
