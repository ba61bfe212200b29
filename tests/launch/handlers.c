/* Neither Yonder nor what it loads takes the program's signals, apart from an unused SIGUSR2. */
#include "tests/harness/check.h"

#include <signal.h>
#include <yonder.h>

static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,
                              SIGUSR1, SIGSEGV, SIGPIPE, SIGALRM, SIGTERM, SIGCHLD, SIGXFSZ};
enum { COUNT = sizeof numbers / sizeof *numbers };

static void handle(int number) { FAIL("signal %d arrived", number); }

static void check_dispositions(bool own)
{
    for (int i = 0; i < COUNT; i++) {
        struct sigaction action;
        CHECK_OK(sigaction(numbers[i], NULL, &action));
        if (own ? action.sa_handler != handle
                : action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            FAIL("signal %d has somebody else's handler", numbers[i]);
    }
}

/* A thread of the library that left the signal unblocked would be given it. */
static void check_sigwait_works(void)
{
    sigset_t only;
    int got;

    sigemptyset(&only);
    sigaddset(&only, SIGUSR1);
    CHECK_OK(pthread_sigmask(SIG_BLOCK, &only, NULL));
    CHECK_OK(kill(getpid(), SIGUSR1));
    usleep(20000);
    CHECK_OK(sigwait(&only, &got));
}

int main(int argc, char **argv)
{
    bool own = argc > 1 && strcmp(argv[1], "own") == 0;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    if (!own)
        check_skip("the sanitizer has handlers of its own");
#endif
    for (int i = 0; own && i < COUNT; i++)
        CHECK_OK(sigaction(numbers[i], &(struct sigaction){.sa_handler = handle}, NULL));
    check_dispositions(own);
    CHECK_OK(yd_init());
    CHECK_OK(yd_barrier(YD_WORLD, NULL));
    check_dispositions(own);
    check_sigwait_works();
    CHECK_OK(yd_finalize());
    check_dispositions(own);
    return 0;
}
