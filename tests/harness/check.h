/* Checks for test programs. One that fails prints its place and ends the process with status 1. */
#ifndef TESTS_HARNESS_CHECK_H
#define TESTS_HARNESS_CHECK_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FAIL(...) check_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) check_true(__FILE__, __LINE__, #condition, (condition))
/* For integers and enumerations. */
#define CHECK_EQ(actual, wanted)                                                                   \
    check_equal(__FILE__, __LINE__, #actual, (intmax_t)(actual), (intmax_t)(wanted))
/* For a call that returns 0, such as YD_OK, when it succeeds. */
#define CHECK_OK(call) check_equal(__FILE__, __LINE__, #call, (intmax_t)(call), 0)
#define CHECK_CONTAINS(text, part) check_contains(__FILE__, __LINE__, (text), (part))

/* Exit handlers are skipped: they might wait for the other ranks. */
__attribute__((format(printf, 3, 4))) static inline _Noreturn void
check_fail(const char *file, int line, const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *rank = getenv("PMIX_RANK");
    fflush(stdout);
    fprintf(stderr, "%s:%d: FAILED%s%s: %s\n", file, line, rank ? " on rank " : "",
            rank ? rank : "", text);
    _exit(EXIT_FAILURE);
}

static inline void check_true(const char *file, int line, const char *what, bool holds)
{
    if (!holds)
        check_fail(file, line, "%s", what);
}

static inline void check_equal(const char *file, int line, const char *what, intmax_t actual,
                               intmax_t wanted)
{
    if (actual != wanted)
        check_fail(file, line, "%s is %jd, and should be %jd", what, actual, wanted);
}

static inline void check_contains(const char *file, int line, const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        check_fail(file, line, "\"%s\" should contain \"%s\"", text ? text : "(null)", part);
}

/* In a job every rank calls this, and not between yd_init and yd_finalize. */
static inline _Noreturn void check_skip(const char *reason)
{
    printf("skipped: %s\n", reason);
    exit(77);
}

#endif
