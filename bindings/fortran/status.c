/* Errors, both the library's and the module's own. */
#include "bindings/fortran/binding.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char refusal[512];
static _Thread_local bool refusing, refused_last;

void status_describe(const char *call, const char *format, ...)
{
    char detail[400];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    snprintf(refusal, sizeof refusal, "yonder: rank %d: %s: %s", yd_rank(), call, detail);
    refusing = true;
}

const char *yd_fortran_last_error(void) { return refused_last ? refusal : yd_last_error(); }

void status_deliver(int *stat, yd_status_t status)
{
    if (status != YD_OK) {
        refused_last = refusing;
        refusing = false;
    }
    if (stat) {
        yd_errors_return_end();
        *stat = (int)status;
    } else {
        fprintf(stderr, "%s\n", yd_fortran_last_error());
        yd_abort(1, NULL);
    }
}
