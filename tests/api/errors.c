/* Error modes and scopes. With an argument, the last rank then makes a fatal mistake of that name
 * while the others wait, and the job must end. */
#include "tests/api/support/support.h"

static const yd_ptr_t null;
static char byte;

static yd_status_t mistake(const yd_attr_t *attr) { return yd_put(null, &byte, 1, attr, NULL); }

static void own_message(int thread, void *user)
{
    (void)thread, (void)user;
    CHECK(yd_last_error()[0] == '\0');
    CHECK_REFUSED(yd_get(&byte, null, 1, FLAGS(YD_RETURN_ERRORS), NULL), YD_ERR_ARG, "yd_get");
}

static void test_scopes(void)
{
    CHECK_EQ(yd_set_error_mode(YD_ERRORS_ABORT), YD_ERRORS_RETURN);
    CHECK_STATUS(mistake(FLAGS(YD_RETURN_ERRORS)), YD_ERR_ARG);
    threads_run(1, own_message, NULL);
    CHECK_CONTAINS(yd_last_error(), "yd_put");
    yd_errors_return_begin();
    yd_errors_return_begin();
    CHECK_STATUS(mistake(NULL), YD_ERR_ARG);
    yd_errors_return_end();
    CHECK_STATUS(yd_flush(-7), YD_ERR_ARG);
    CHECK_CONTAINS(yd_last_error(), "-7");
    CHECK_EQ(yd_set_error_mode(YD_ERRORS_ABORT), YD_ERRORS_ABORT);
    yd_errors_return_end();
    CHECK(strcmp(yd_status_name(YD_ERR_TIMEOUT), "YD_ERR_TIMEOUT") == 0);
    CHECK(yd_status_name((yd_status_t)99) != NULL);
}

static void thread_mistake(int thread, void *user)
{
    (void)thread, (void)user;
    mistake(NULL);
}

static void method_mistake(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
    mistake(NULL);
}

static void make_fatal_mistake(const char *name)
{
    printf("printed before the end\n");
    if (strcmp(name, "plain") == 0) {
        mistake(NULL);
    } else if (strcmp(name, "at-target") == 0) {
        yd_send(0, method_define("absent", NULL, NULL, 0), NULL, 0, NULL, NULL);
        yd_flush(0);
    } else if (strcmp(name, "abort") == 0) {
        yd_abort(42, "the program gave up");
    }
    yd_errors_return_begin();
    if (strcmp(name, "other-thread") == 0)
        threads_run(1, thread_mistake, NULL);
    else
        yd_call(me, method_define("mistake", method_mistake, NULL, 0), NULL, 0, NULL, NULL, NULL,
                NULL);
    printf("the job went on\n");
    fflush(stdout);
    _exit(3);
}

int main(int argc, char **argv)
{
    job_start();
    test_scopes();
    settle();
    if (argc > 1 && me == ranks - 1)
        make_fatal_mistake(argv[1]);
    settle();
    return job_end();
}
