#include "bindings/caf/accessors/guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static _Thread_local __attribute__((tls_model("initial-exec"))) sigjmp_buf *escape;
static struct sigaction previous;

/* Returning repeats the fault, now under the previous handler. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (escape && info->si_code > 0)
        siglongjmp(*escape, 1);
    sigaction(number, &previous, NULL);
    if (info->si_code <= 0)
        (void)raise(number);
}

/* SA_NODEFER leaves the signal mask alone, so that no system call has to save it. */
static void install(void)
{
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};

    sigemptyset(&action.sa_mask);
    sigaction(SIGSEGV, &action, &previous);
}

/* Not at the start, after which libgfortran installs its own handler. */
bool caf_guarded(void (*function)(void *), void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    sigjmp_buf here;

    pthread_once(&once, install);
    if (sigsetjmp(here, 0) != 0) {
        escape = NULL;
        return false;
    }
    escape = &here;
    function(argument);
    escape = NULL;
    return true;
}
