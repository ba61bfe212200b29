#include "bindings/caf/base/report.h"

#include "bindings/caf/base/entries.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FLUSH_PATIENCE_SECONDS = 1 };

static void *flush_all_units(CAF_UNUSED void *nothing)
{
    _gfortran_flush_i4(NULL);
    return NULL;
}

/* On another thread, since this one may be inside an I/O statement and hold a unit's lock. */
void caf_flush_units(void)
{
    pthread_t flusher;
    struct timespec deadline;

    if (clock_gettime(CLOCK_REALTIME, &deadline) != 0 ||
        pthread_create(&flusher, NULL, flush_all_units, NULL) != 0)
        return;
    deadline.tv_sec += FLUSH_PATIENCE_SECONDS;
    if (pthread_timedjoin_np(flusher, NULL, &deadline) != 0)
        pthread_detach(flusher);
}

static _Noreturn void end_job(int image, const char *message)
{
    (void)fprintf(stderr, "yonder: image %d: %s\n", image, message);
    caf_flush_units();
    yd_abort(EXIT_FAILURE, NULL);
}

static void assign_text(char *variable, size_t length, const char *text)
{
    size_t used = strnlen(text, length);

    memcpy(variable, text, used);
    memset(variable + used, ' ', length - used);
}

bool caf_fail(const caf_report_t *report, caf_stat_t code, const char *format, ...)
{
    char message[CAF_MESSAGE_BYTES];
    int used = report->statement ? snprintf(message, sizeof message, "%s: ", report->statement) : 0;
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
    va_end(arguments);
    if (!report->stat)
        end_job(report->origin ? report->origin : yd_rank() + 1, message);
    *report->stat = (int)code;
    if (report->errmsg)
        assign_text(report->errmsg, report->errmsg_length, message);
    return false;
}

bool caf_fail_status(const caf_report_t *report, yd_status_t status, int rank)
{
    if (status == YD_ERR_PEER && rank != YD_NO_RANK)
        return caf_fail(report, CAF_STAT_FAILED_IMAGE,
                        "image %d has failed. Give STAT= to go on without it.", rank + 1);
    return caf_fail(report, status == YD_ERR_NOMEM ? CAF_STAT_NO_MEMORY : CAF_STAT_ERROR,
                    "%s (Rank 0 is image 1.)", yd_last_error());
}

bool caf_fail_access(const caf_report_t *report, yd_status_t status, int rank)
{
    if (status == YD_ERR_PEER && !report->stat)
        return false;
    return caf_fail_status(report, status, rank);
}

void *caf_allocate(size_t bytes) { return caf_reallocate(NULL, bytes); }

void *caf_reallocate(void *memory, size_t bytes)
{
    void *moved = realloc(memory, bytes ? bytes : 1);
    char message[CAF_MESSAGE_BYTES];

    if (moved)
        return moved;
    (void)snprintf(message, sizeof message,
                   "no memory for a temporary of %zu bytes. Move the data in smaller pieces.",
                   bytes);
    end_job(yd_rank() + 1, message);
}
