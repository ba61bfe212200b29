/* Ranks that all call gasnet_exit meet in a barrier, and leave in good order. One that waits in
 * vain, or can't wait, tells the others to save their output, and then aborts the job. */
#include "bindings/gasnet/job/exit.h"

#include "bindings/gasnet/base/context.h"

#include <signal.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_SECONDS 2.0
#define TELLING_NANOSECONDS ((uint64_t)1e9)
#define LAST_WORDS_NANOSECONDS ((uint64_t)200e6)

static yd_team_t exit_team; /* apart, because the client may be in the middle of a collective */
static yd_method_t quit_method;
static double timeout_seconds;
static pid_t process;
static atomic_bool told_to_quit, signalled;

static void linger(uint64_t nanoseconds)
{
    for (gasnett_tick_t end = gasnett_ticks_now() + nanoseconds; gasnett_ticks_now() < end;)
        gasnett_nsleep(nanoseconds / 8);
}

/* GASNet tells a client by SIGQUIT that the job is ending, if it has a handler. */
static bool client_hears_quit(void)
{
    struct sigaction action;
    return sigaction(SIGQUIT, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

static void raise_quit(void)
{
    sigset_t quit;

    /* This thread may have it blocked, and won't live to unblock it. */
    sigemptyset(&quit);
    sigaddset(&quit, SIGQUIT);
    pthread_sigmask(SIG_UNBLOCK, &quit, NULL);
    raise(SIGQUIT);
}

static void on_signal(int number)
{
    signalled = true;
    if (getpid() == process && !atomic_exchange(&told_to_quit, true) && !exiting &&
        client_hears_quit())
        raise_quit();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_if_unclaimed(int number)
{
    struct sigaction action;

    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        signal(number, on_signal);
}

static void on_quit(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
    if (atomic_exchange(&told_to_quit, true) || exiting)
        return;
    gasnett_flush_streams();
    if (client_hears_quit())
        kill(process, SIGQUIT);
}

/* It only tests, because this may be a handler. */
static void await_quit(int rank, gasnett_tick_t end)
{
    yd_req_t request;
    bool done = false;
    yd_status_t status =
        TRY(yd_send(rank, quit_method, NULL, 0, &(yd_attr_t){.flags = YD_REMOTE}, &request));

    while (status == YD_OK && !done && gasnett_ticks_now() < end) {
        gasnett_sched_yield();
        status = TRY(yd_test(&request, &done));
    }
}

/* All are told before any is waited for, so that one that is stuck holds up no other. */
static void tell_the_others(void)
{
    for (int rank = 0; rank < yd_size(); rank++)
        if (rank != yd_rank())
            (void)TRY(yd_send(rank, quit_method, NULL, 0, NULL, NULL));
    gasnett_tick_t end = gasnett_ticks_now() + TELLING_NANOSECONDS;

    for (int rank = 0; rank < yd_size() && gasnett_ticks_now() < end; rank++)
        if (rank != yd_rank())
            await_quit(rank, end);
}

static _Noreturn void end_the_others(int status)
{
    if (told_to_quit) {
        /* The rank that told this one has the job's status, so let it abort first. This may also be
         * a signal handler that has interrupted Yonder. */
        linger(10 * LAST_WORDS_NANOSECONDS);
    } else {
        tell_the_others();
        linger(LAST_WORDS_NANOSECONDS);
    }
    yd_abort(status, NULL);
}

static bool all_are_exiting(void)
{
    yd_req_t barrier;

    return !context.token && !told_to_quit && TRY(yd_barrier(exit_team, &barrier)) == YD_OK &&
           TRY(yd_wait_for(&barrier, timeout_seconds)) == YD_OK;
}

/* GASNet runs no exit handlers here, and lets the client's other threads go on to the end. */
void gasnet_exit(int status)
{
    static THREAD_LOCAL bool leaving;

    /* From a signal handler that has interrupted this very call. */
    if (leaving)
        _exit(status);
    leaving = true;
    if (atomic_exchange(&exiting, true))
        await_the_end();
    gasnett_flush_streams();
    /* The signal may have interrupted Yonder, so it is left to the launcher to end the others. */
    if (signalled)
        _exit(status);
    if (exit_team && !all_are_exiting())
        end_the_others(status);
    yd_exit(status);
}

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    if (getpid() == process)
        gasnet_exit(status);
}

void exit_start(const char *call)
{
    timeout_seconds = gasnett_getenv_dbl_withdefault("GASNET_EXITTIMEOUT", DEFAULT_TIMEOUT_SECONDS);
    if (!(timeout_seconds >= 0))
        fail(call, "GASNET_EXITTIMEOUT is %g. Give 0 or more seconds.", timeout_seconds);
    process = getpid();
    CHECK(call, yd_method_register("gasnet.quit", on_quit, NULL, NULL, &quit_method));
    CHECK(call, yd_team_split(YD_WORLD, 0, 0, &exit_team));
    on_exit(on_process_exit, NULL);
    catch_if_unclaimed(SIGHUP);
    catch_if_unclaimed(SIGINT);
    catch_if_unclaimed(SIGTERM);
}
