/* Errors, each under the name of the GASNet call that met it. */
#ifndef BINDINGS_GASNET_FAIL_H
#define BINDINGS_GASNET_FAIL_H

#include <gasnetex.h>
#include <stdatomic.h>
#include <yonder.h>

/* Set once this rank has begun to exit. What fails in its other threads after that is not news. */
extern atomic_bool exiting;

/* Ends the job. */
_Noreturn void fail(const char *call, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* For the calls that GASNet defines to return their errors: prints the message, and returns `code`.
 */
int refuse(int code, const char *call, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* For a thread that has nothing left to do but to be ended by another. */
_Noreturn void await_the_end(void);

/* The text of this thread's latest error from Yonder, without the job's name and the rank. */
const char *yonder_reason(void);

/* For a call to Yonder that had YD_RETURN_ERRORS. */
static inline void check(const char *call, yd_status_t status)
{
    if (status != YD_OK)
        fail(call, "%s", yonder_reason());
}

static inline yd_status_t stop_returning_errors(yd_status_t status)
{
    yd_errors_return_end();
    return status;
}

/* For the calls to Yonder that take no flags. */
#define TRY(expression) stop_returning_errors((yd_errors_return_begin(), (expression)))
#define CHECK(call, expression) check(call, TRY(expression))

void *must_have(const char *call, void *allocated);

static inline void check_pointer(const char *call, const void *pointer, const char *what)
{
    if (!pointer)
        fail(call, "%s is NULL.", what);
}

#endif
