/* As it loads, libucs puts its own handlers on SIGSEGV, SIGHUP and others, so that a crash prints
 * its backtrace and a hang-up ends nothing. Signals belong to the program. */
#include "runtime/base/base.h"
#include "runtime/boot/boot.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucs/debug/debug.h>

static bool is_taken_by_ucx(int number)
{
    struct sigaction action;
    void *handler;
    Dl_info place;

    if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_DFL ||
        action.sa_handler == SIG_IGN)
        return false;
    memcpy((void *)&handler, (const void *)&action.sa_handler, sizeof handler);
    return dladdr(handler, &place) && place.dli_fname && strstr(place.dli_fname, "libucs.");
}

/* A user who sets one of UCX's variables for this has asked for its handlers. */
__attribute__((constructor)) void boot_reclaim_signals(void)
{
    static const int fatal[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE};
    bool wanted = getenv("UCX_HANDLE_ERRORS") || getenv("UCX_ERROR_SIGNALS");

    for (size_t i = 0; i < COUNT_OF(fatal) && !wanted; i++)
        if (is_taken_by_ucx(fatal[i]))
            ucs_debug_disable_signal(fatal[i]);
    if (!getenv("UCX_DEBUG_SIGNO") && is_taken_by_ucx(SIGHUP))
        ucs_debug_disable_signal(SIGHUP);
}
